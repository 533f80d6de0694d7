package traces_test

import (
	"context"
	"fmt"
	"log"

	"example.com/cachelab/workloads/traces"
)

// A delete at the cache follows a write to the database, and so is replayed as one.
func ExampleScan() {
	var keys traces.Keys
	recording, err := traces.Scan(context.Background(), "testdata/example.csv", traces.DefaultOptions(), &keys)
	if err != nil {
		log.Fatal(err)
	}
	c := recording.Cursor()
	for c.Next() {
		fmt.Println(c.At, c.Action, keys.Name(c.ID))
	}
	if err := c.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0s read apple
	// 1s write apple
	// 3s read pear
}
