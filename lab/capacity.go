package lab

import (
	"cmp"
	"context"

	"example.com/cachelab/internal/capacity"
	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/lab/results"
)

// CapacityOptions ask how far a key can go.
type CapacityOptions struct {
	RunOptions
	// Vary is the key's path, as for Options.Set.
	Vary string
	// Find, if empty, is the lowest of a supply such as db.workers, and otherwise the highest.
	Find results.Direction
}

// FindCapacity bisects, for each strategy at each sweep point, for the furthest value of a key that
// meets the expectations. Unless they say otherwise, at most 0.1% of requests may go unserved.
func (e *Experiment) FindCapacity(ctx context.Context, options CapacityOptions) (*results.Capacities, error) {
	search, err := capacity.New(ctx, e.plan, options.Vary, options.Find)
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), InputError{err})
	}
	// One value of one strategy has a cell for each seed, which may leave jobs for other strategies.
	jobs := cmp.Or(max(options.Jobs, 0), e.defaultJobs())
	lanes := max(1, jobs/e.plan.Seeds)
	run := func(ctx context.Context, plan *experiment.Experiment) (*results.Results, error) {
		v := &Experiment{plan}
		// The varied key may be one that makes cells take more memory.
		return v.Run(ctx, RunOptions{Jobs: min(jobs/lanes, cmp.Or(max(options.Jobs, 0), v.defaultJobs()))})
	}
	if options.Progress == nil {
		options.Progress = func(float64) {}
	}
	return search.Run(ctx, lanes, run, options.Progress)
}
