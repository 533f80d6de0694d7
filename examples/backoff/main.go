// Command backoff is cachelab with one more mechanism.
package main

import (
	"time"

	"example.com/cachelab/cli"
	"example.com/cachelab/strategies"
)

var loadRetry = strategies.Mechanism{
	Name:    "load-retry",
	Summary: "A load that fails is tried again after a wait",
	Help:    "It rides out a short outage of the database, and adds to the load in a long one.",
	Layer:   strategies.LayerLoad,
	New: func(strategies.Setup) strategies.Settings {
		return &settings{Attempts: 3, Wait: 100 * time.Millisecond}
	},
}

type settings struct {
	Attempts int           `key:"attempts" min:"1" max:"100" help:"in all"`
	Wait     time.Duration `key:"wait" help:"between them"`
}

func (r *settings) Install(s *strategies.Stack) {
	load := s.Load
	s.Load = func(c *strategies.Call) error {
		err := load(c)
		for attempt := 1; err != nil && attempt < r.Attempts; attempt++ {
			// Wait only through the ports: time.Sleep would stop the whole simulation.
			if err := c.Sleep(r.Wait); err != nil {
				return err
			}
			err = load(c)
		}
		return err
	}
}

func main() { cli.Main(loadRetry) }
