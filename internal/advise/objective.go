package advise

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
)

// An objective is what a candidate must meet: the file's expectations, and guards against passing by a trick.
type objective struct {
	// all has the file's own first; numbers gives their places in the file.
	all     []*experiment.Expectation
	numbers []int
	// baselines names the strategies that candidates are compared with.
	baselines []string
	// owner is the strategy that expectations name, if the file has no other.
	owner string
	// oldest is the tightest bound on staleness, or negative if there is none.
	// tail is the loosest: so long after the last request, no outdated entry may be left.
	oldest, tail time.Duration
}

// Faults that no strategy may have, unless the file allows some.
var harms = []struct{ metric, claim string }{
	{"lost_writes", "By default, no acknowledged write may be lost."},
	{"dirty_reads", "By default, no read may see a value that was never committed."},
	{"wrong_not_found", `By default, no row that exists may be "not found".`},
}

const (
	entryAge    = "stale_entry_age_ms"
	longestTail = 24 * time.Hour
)

var errNoObjective = errors.New(`advise needs an objective: an [[expect]] table with no ` + "`strategy`" + `, such as

[[expect]]
metric = "stale_age_max_ms"
max = 2000

To hold every candidate to one strategy's expectations, pick it with --strategy`)

func newObjective(plan *experiment.Experiment) (o objective, notes []string, err error) {
	baselines := experiment.Baselines(plan.Expectations)
	judged := slices.DeleteFunc(plan.Points[0].StrategyNames(), func(name string) bool { return slices.Contains(baselines, name) })
	for i, x := range plan.Expectations {
		if x.Strategy == "" || slices.Equal(judged, []string{x.Strategy}) {
			general := *x
			if general.Strategy = ""; x.Strategy != "" {
				o.owner = x.Strategy
			}
			o.all, o.numbers = append(o.all, &general), append(o.numbers, i+1)
		}
	}
	if len(o.all) == 0 {
		return o, nil, errNoObjective
	}
	if left := len(plan.Expectations) - len(o.all); left > 0 {
		notes = append(notes, fmt.Sprintf("Expectations that name a strategy are no part of the objective; there are %d.", left))
	}
	own := slices.Clip(o.all)
	o.baselines, o.all = experiment.Baselines(own), append(o.all, plan.ServiceCaps(own)...)
	for _, harm := range harms {
		if !o.allows(harm.metric) {
			o.all = append(o.all, new(experiment.Expectation).Guard(harm.claim, harm.metric, 0))
		}
	}
	o.oldest = -1
	for _, x := range own {
		if most, ok := oldestAllowed(x, plan); ok {
			o.all = append(o.all, x.Guard("An entry that is outdated for longer would be read in a longer run.", entryAge, most))
			age := time.Duration(max(0, min(most, float64(longestTail.Milliseconds()))) * float64(time.Millisecond))
			if o.tail = max(o.tail, age); o.oldest < 0 || age < o.oldest {
				o.oldest = age
			}
		}
	}
	return o, notes, nil
}

// allows reports whether the file accepts some of a harm.
func (o *objective) allows(metric string) bool {
	return slices.ContainsFunc(o.all, func(x *experiment.Expectation) bool { return x.Bounds(metric) && *x.Max > 0 })
}

// oldestAllowed returns the milliseconds for which an expectation lets an entry be outdated.
func oldestAllowed(x *experiment.Expectation, plan *experiment.Experiment) (float64, bool) {
	isAge := metrics.Catalog[metrics.Find(x.Metric)].Is(metrics.OfStale)
	if isAge && x.Bounds(x.Metric) || x.Bounds("stale_reads", "stale_ratio") && *x.Max == 0 {
		return *x.Max, seesLastEntries(x, plan)
	}
	return 0, false
}

// seesLastEntries reports whether the reads that an expectation judges could be given what is cached at the end.
func seesLastEntries(x *experiment.Expectation, plan *experiment.Experiment) bool {
	p := plan.Points[0]
	scope := x.Scope(p)
	return scope.Until >= p.Config.Duration && (scope.Workload == metrics.AllWorkloads || !p.Config.Workloads[scope.Workload].Base().Bypass)
}
