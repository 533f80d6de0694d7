package lab

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"example.com/cachelab/internal/world"
	"example.com/cachelab/lab/results"
)

// RunOptions change how an experiment runs, never what it measures.
type RunOptions struct {
	// Jobs is how many cells run at once. Zero means one for each core, as far as memory allows.
	Jobs int
	// Progress, if set, is told the share of the work that is done, several times a second.
	Progress func(done float64)
	// Checkpoint, if set, keeps each cell as it finishes.
	Checkpoint *Checkpoint
}

// A job is one goroutine that runs cells, as the monitor sees it.
type job struct {
	cell   atomic.Pointer[cell]
	now    atomic.Int64 // simulated
	pulses atomic.Int64
	// The monitor's own notes.
	lastPulses int64
	silence    time.Duration
}

type cell struct {
	row  *row
	seed int // from zero
	// number counts through the rows, and within each through its seeds.
	number int
	// adjust, if set, adds listeners to the run.
	adjust func(*world.Cell)
}

func cellsOf(rows []*row) (cells []*cell) {
	for _, r := range rows {
		for seed := range r.seeds {
			cells = append(cells, &cell{row: r, seed: seed, number: len(cells)})
		}
	}
	return cells
}

const monitorPeriod = 100 * time.Millisecond

// patience is how long a cell may go without an event before it counts as blocked.
var patience = 10 * time.Second

// Run simulates every cell. If ctx ends, it returns ctx's error at once.
func (e *Experiment) Run(ctx context.Context, options RunOptions) (*results.Results, error) {
	rows := newRows(e.plan)
	cells := cellsOf(rows)
	if err := e.runKeeping(ctx, Shard{}, cells, options, func(m *measurement) { cells[m.Cell].record(m) }); err != nil {
		return nil, err
	}
	return collect(e.plan, rows), nil
}

// runCells gives keep each cell's measurement, from several goroutines.
func (e *Experiment) runCells(ctx context.Context, list []*cell, options RunOptions, keep func(*measurement) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cells := len(list)
	if cells == 0 {
		return nil
	}
	if err := e.checkMemory(); err != nil {
		return err
	}
	if options.Jobs <= 0 {
		options.Jobs = e.defaultJobs()
	}
	jobs := make([]job, min(options.Jobs, cells))
	var begun, finished atomic.Int64
	allDone := make(chan struct{})
	for i := range jobs {
		go func() {
			for n := int(begun.Add(1)) - 1; n < cells && ctx.Err() == nil; n = int(begun.Add(1)) - 1 {
				if measured, err := jobs[i].run(ctx, list[n]); err != nil {
					cancel(fmt.Errorf("%s: %w", list[n], err))
				} else if err := keep(list[n].measure(measured)); err != nil {
					cancel(err)
				} else if finished.Add(1) == int64(cells) {
					close(allDone)
				}
			}
		}()
	}

	ticker := time.NewTicker(monitorPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-allDone:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
			done := float64(finished.Load())
			for i := range jobs {
				share, err := jobs[i].watch(len(jobs))
				if err != nil {
					return err
				}
				done += share
			}
			if options.Progress != nil {
				options.Progress(done / float64(cells))
			}
		}
	}
}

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
	return world.Run(run)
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

func (c *cell) worldSeed() int64 { return c.row.detail.FirstSeed + int64(c.seed) }

func (c *cell) String() string {
	return fmt.Sprintf("strategy %q (%s), seed %d", c.row.strategy.Name, c.row.strategy.Mechanisms(), c.worldSeed())
}
