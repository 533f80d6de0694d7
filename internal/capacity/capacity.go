// Package capacity finds how far one key of an experiment can go before a strategy misses its expectations.
package capacity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/lab/results"
)

// A Search is the question for every strategy at every sweep point, ready to run.
type Search struct {
	plan    *experiment.Experiment
	find    results.Direction
	mayTurn bool
	out     results.Capacities
	rows    []*row
	// planning keeps variants of the plan from being made at once.
	planning sync.Mutex
}

// A row is the question for one strategy at one point.
type row struct {
	// plan has the strategy first, and then those it is compared with.
	plan *experiment.Experiment
	key  experiment.Key
	// boundsErrors means that the file itself says how much overload it will bear.
	boundsErrors bool
}

// Keys of which less is harder, by the end of their path.
var supplies = []string{
	"db.workers", "db.replica_workers", "db.queue", "queue.consumers",
	"redis.shards", "redis.max_keys", "redis.max_memory", "redis.bandwidth",
	"app.db_pool", "app.timeout", "app.redis_timeout", "app.max_in_flight",
}

// New checks the question. An empty direction is worked out from the key. Any error is the input's.
func New(ctx context.Context, plan *experiment.Experiment, path string, find results.Direction) (*Search, error) {
	key, err := plan.Points[0].Key(path)
	if err != nil {
		return nil, err
	}
	s := &Search{plan: plan.Unswept(key.Sweeps), find: find}
	switch isDemand := key.Entries != nil && !key.OfStrategy(); {
	case find == results.Highest || find == results.Lowest:
	case find != "":
		return nil, fmt.Errorf("the search can find the highest or the lowest value, not the %q", find)
	case slices.Contains(supplies, key.Path):
		s.find = results.Lowest
	default:
		s.find, s.mayTurn = results.Highest, !isDemand
	}
	s.out = results.Capacities{Format: results.Format, Experiment: plan.Name, Title: plan.Title, Seeds: plan.Seeds, Vary: key.Path, Sweep: []string{}}
	if !key.OfStrategy() {
		s.out.Entries = key.Entries
	}
	if strings.HasPrefix(key.Path, "seed") {
		return nil, fmt.Errorf("%s says how an experiment is run, and is no part of what it models", key.Path)
	}
	for _, axis := range s.plan.Axes {
		s.out.Sweep = append(s.out.Sweep, axis.Path)
	}
	if left := len(plan.Expectations) - len(s.plan.Expectations); left > 0 {
		s.out.Notes = append(s.out.Notes, fmt.Sprintf("Expectations about single values of the swept key were left out: %d.", left))
	}
	for _, p := range s.plan.Points {
		for _, name := range p.StrategyNames() {
			if key.OfStrategy() && !slices.Contains(key.Entries, name) {
				continue
			}
			if err := s.addRow(ctx, p, name); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func (s *Search) addRow(ctx context.Context, p *experiment.Point, strategy string) error {
	own := slices.DeleteFunc(slices.Clone(s.plan.Expectations), func(x *experiment.Expectation) bool { return !x.Covers(p) || !x.Judges(strategy) })
	plan, err := s.plan.At(p).With(ctx, nil, experiment.UseStrategies(nil, append([]string{strategy}, experiment.Baselines(own)...)...))
	if err != nil {
		return err
	}
	boundsErrors := slices.ContainsFunc(own, func(x *experiment.Expectation) bool { return x.Bounds("error_ratio", "unserved_ratio") })
	plan.Expectations = slices.Concat(own, plan.ServiceCaps(own))
	key, err := plan.Points[0].Key(s.out.Vary)
	if err != nil {
		return err
	}
	if start, ok := key.Value.Float(); start == 0 && key.IsRate() {
		return fmt.Errorf("%s is 0, so there is no rate to scale; vary workload.speed for a trace with times, or workload.clients for a closed loop", key.Path)
	} else if !ok {
		return fmt.Errorf("%s is %s, and the search needs a number, a duration or a size to start from; give one with --set %[1]s=VALUE, or vary a key inside it", key.Path, key.Value)
	}
	s.rows = append(s.rows, &row{plan, key, boundsErrors})
	return nil
}

// Run searches so many rows at once, each through run. It tells progress the share that is done.
func (s *Search) Run(ctx context.Context, lanes int, run func(context.Context, *experiment.Experiment) (*results.Results, error), progress func(float64)) (*results.Capacities, error) {
	out, shares := s.out, make([]float64, len(s.rows))
	out.Rows = make([]results.Capacity, len(s.rows))
	var telling sync.Mutex
	tell := func(i int, share float64) {
		telling.Lock()
		defer telling.Unlock()
		shares[i] = share
		var sum float64
		for _, share := range shares {
			sum += share
		}
		progress(sum / float64(len(shares)))
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(lanes)
	for i, r := range s.rows {
		group.Go(func() error {
			p := &prober{Search: s, row: r, ctx: ctx, run: run, seen: map[float64]probe{}}
			p.ran = func(probes int) { tell(i, min(float64(probes)/usualProbes, 0.95)) }
			out.Rows[i] = p.search()
			tell(i, 1)
			return errors.Join(p.err, context.Cause(ctx))
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return &out, nil
}
