package profile_test

import (
	"context"
	"fmt"
	"log"

	"example.com/cachelab/lab"
)

// The trace goes round three keys, so LRU needs room for all of them to have any hit.
func Example() {
	p, err := lab.Inspect(context.Background(), "testdata/cycle.txt", lab.InspectOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Reads, "reads of", p.Keys, "keys")
	for _, point := range p.Curve {
		fmt.Println("room for", point.Keys, "misses", point.Misses)
	}
	// Output:
	// 9 reads of 3 keys
	// room for 1 misses 9
	// room for 2 misses 9
	// room for 3 misses 3
}
