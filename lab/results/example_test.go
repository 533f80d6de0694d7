package results_test

import (
	"context"
	"fmt"
	"log"

	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

func ExampleCompare() {
	ctx := context.Background()
	run := func(ttl string) *results.Summary {
		e, err := lab.Parse(ctx, "small.toml", []byte("duration = '1s'\ndata.rows = 100"), lab.Options{Set: []string{"strategy.ttl=" + ttl}})
		if err != nil {
			log.Fatal(err)
		}
		r, err := e.Run(ctx, lab.RunOptions{})
		if err != nil {
			log.Fatal(err)
		}
		return &r.Summary
	}
	c, err := results.Compare(run("10m"), run("100ms"), results.CompareOptions{Metrics: []string{"db_qps"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("db_qps is", c.Rows[0].Metrics["db_qps"].Outcome)
	fmt.Println("regressed:", c.Regressed)
	// Output:
	// db_qps is worse
	// regressed: true
}
