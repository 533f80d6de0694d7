package lab

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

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
	defer runtime.KeepAlive(ballast(cells))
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
