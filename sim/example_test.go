package sim_test

import (
	"fmt"
	"log"
	"time"

	"example.com/cachelab/sim"
)

// Three customers share two tellers, and no real time passes.
func Example() {
	k, tellers := sim.New(), sim.Semaphore{Free: 2}
	for _, name := range []string{"first", "second", "third"} {
		k.Go(func(p *sim.Proc) {
			if tellers.Acquire(p) != nil {
				return
			}
			defer tellers.Release()
			if p.Sleep(time.Hour) == nil {
				fmt.Println(name, "leaves at", k.Now())
			}
		})
	}
	if err := k.Run(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// first leaves at 1h0m0s
	// second leaves at 1h0m0s
	// third leaves at 2h0m0s
}
