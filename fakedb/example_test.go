package fakedb_test

import (
	"fmt"
	"log"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/strategies"
)

// Rows are the database without its workers and their time.
func ExampleRows() {
	rows := fakedb.NewRows(fakedb.Schema{Rows: 10, Size: func(strategies.Key) uint32 { return 1024 }})
	if _, err := rows.Write(strategies.Write{ID: 7, Op: strategies.OpDelete}); err != nil {
		log.Fatal(err)
	}
	for _, id := range []int64{6, 7, 11} {
		fmt.Println("row", id, "exists:", !rows.Read(strategies.Key{ID: id}, true).Null)
	}
	// Output:
	// row 6 exists: true
	// row 7 exists: false
	// row 11 exists: false
}
