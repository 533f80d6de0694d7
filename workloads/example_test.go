package workloads_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"example.com/cachelab/workloads"
)

func Example() {
	zipf := workloads.Kinds()[0].New().(*workloads.Zipf)
	zipf.Rate, zipf.Skew = 5000, 1.5
	scene := &workloads.Scene{Seed: 1, Rows: 1000, Duration: time.Second}
	source, err := zipf.Open(scene)
	if err != nil {
		log.Fatal(err)
	}
	batch := make([]workloads.Request, 1000)
	n, err := source.Fill(batch)
	if err := errors.Join(err, source.Close()); err != nil {
		log.Fatal(err)
	}
	counts := map[int64]int{}
	for _, r := range batch[:n] {
		counts[r.ID]++
	}
	fmt.Println("requests:", n)
	fmt.Println("the hottest row has over a quarter:", counts[scene.Hottest(1)[0]] > n/4)
	// Output:
	// requests: 1000
	// the hottest row has over a quarter: true
}
