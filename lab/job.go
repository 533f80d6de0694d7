package lab

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"example.com/cachelab/internal/world"
)

// A job is one goroutine that runs cells, as the monitor sees it.
type job struct {
	cell   atomic.Pointer[cell]
	now    atomic.Int64 // simulated
	pulses atomic.Int64
	// The monitor's own notes.
	lastPulses int64
	silence    time.Duration
}

const monitorPeriod = 100 * time.Millisecond

// patience is how long a cell may go without an event before it counts as blocked.
var patience = 10 * time.Second

func (j *job) run(ctx context.Context, c *cell) (world.Measurements, error) {
	j.now.Store(0)
	j.pulses.Add(1)
	j.cell.Store(c)
	defer j.cell.Store(nil)
	run := world.Cell{
		Config: c.row.point.Config, Strategy: c.row.strategy.Strategy, Seed: c.worldSeed(), Scopes: c.row.scopes,
		Pulse: func(now time.Duration) error {
			j.now.Store(int64(now))
			j.pulses.Add(1)
			return ctx.Err()
		},
	}
	if c.adjust != nil {
		c.adjust(&run)
	}
	measured, err := world.Run(run)
	// What an interrupted run keeps must not depend on how soon it is closed.
	return measured, cmp.Or(err, ctx.Err())
}

// watch returns the share of its cell that the job has done, or an error if it is stuck.
// It counts ticks and not time, so that a machine that slept doesn't look stuck.
func (j *job) watch(jobs int) (float64, error) {
	c := j.cell.Load()
	if pulses := j.pulses.Load(); c == nil || pulses != j.lastPulses {
		j.lastPulses, j.silence = pulses, 0
	}
	if c == nil {
		return 0, nil
	}
	config := c.row.point.Config
	// Setting up many rows fires no events, and jobs may have to share a core.
	setUp := time.Duration(config.Data.Rows) * time.Duration(config.App.Instances+c.row.strategy.KeysPerRow()) * time.Microsecond
	if j.silence += monitorPeriod; j.silence > (patience+setUp)*time.Duration(1+jobs/(1+runtime.GOMAXPROCS(0))) {
		return 0, fmt.Errorf("%s: nothing has happened for %s; a mechanism must wait only through its ports, and must not loop without them", c, j.silence)
	}
	return float64(j.now.Load()) / float64(config.Duration), nil
}
