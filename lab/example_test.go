package lab_test

import (
	"context"
	"fmt"
	"log"

	"example.com/cachelab/lab"
)

// Slow loads on a few busy rows, so that a fill often lands after a write's delete.
const racy = `
duration = "2s"
seeds = 2
data.rows = 20
db = { query = { p50 = "10ms", p99 = "50ms" }, write = "1ms" }
workload = [{ rate = 1000, writes = 0.1 }]
expect = [{ metric = "stale_reads", max = 0 }]
`

func Example() {
	ctx := context.Background()
	e, err := lab.Parse(ctx, "racy.toml", []byte(racy), lab.Options{Strategies: []string{"write-then-delete", "lease"}})
	if err != nil {
		log.Fatal(err)
	}
	r, err := e.Run(ctx, lab.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range r.Rows {
		fmt.Println(row.Strategy, "has stale reads:", row.Metrics["stale_reads"].Mean > 0)
	}
	fmt.Println("failed expectations:", r.Failed())
	// Output:
	// write-then-delete has stale reads: true
	// lease has stale reads: false
	// failed expectations: 1
}

func ExampleExperiment_Explain() {
	ctx := context.Background()
	e, err := lab.Parse(ctx, "racy.toml", []byte(racy), lab.Options{Strategies: []string{"write-then-delete"}})
	if err != nil {
		log.Fatal(err)
	}
	x, err := e.Explain(ctx, lab.ExplainOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Causes[0].Cause) // and x.Read.Diagram draws one
	// Output: late fill
}

func ExampleExperiment_Explore() {
	ctx := context.Background()
	e, err := lab.Strategies(ctx, lab.Options{Strategies: []string{"write-then-delete", "lease"}})
	if err != nil {
		log.Fatal(err)
	}
	x, err := e.Explore(ctx, lab.ExploreOptions{Scenes: []lab.Scene{{Readers: 2, Writers: 1}}})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range x.Rows {
		fmt.Println(row.Strategy, row.Verdicts["converges"])
	}
	// Output:
	// write-then-delete violated
	// lease holds
}

// 1,000 queries a second, of 4 ms each, keep four workers busy.
func ExampleExperiment_FindCapacity() {
	const text = `
duration = "2s"
data.rows = 20
db = { workers = 16, query = "4ms" }
strategy = [{ use = ["no-cache"] }]
expect = [{ metric = "db_utilization", max = 0.62 }]
`
	ctx := context.Background()
	e, err := lab.Parse(ctx, "uncached.toml", []byte(text), lab.Options{})
	if err != nil {
		log.Fatal(err)
	}
	found, err := e.FindCapacity(ctx, lab.CapacityOptions{Vary: "db.workers"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s workers pass, and %s fail\n", found.Rows[0].Value, found.Rows[0].FailsAt)
	// Output: 7 workers pass, and 6 fail
}
