package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/cachelab/internal/metrics"
)

// MostUnserved is the share of requests that a search lets fail or get a default answer,
// unless the file says otherwise. Without it, refusing to answer would meet most objectives.
const MostUnserved = 0.001

// Bounds reports whether the expectation sets an absolute maximum on one of the metrics.
func (x *Expectation) Bounds(names ...string) bool {
	return x.Max != nil && x.RelativeTo == "" && slices.Contains(names, x.Metric)
}

// Guard returns another expectation that judges the same sweep points.
func (x *Expectation) Guard(claim, metric string, most float64) *Expectation {
	return &Expectation{Claim: claim, Metric: metric, Max: &most, where: x.where}
}

// ServiceCaps returns the default caps on failed and degraded requests, for whatever the objective leaves open.
func (e *Experiment) ServiceCaps(objective []*Expectation) (caps []*Expectation) {
	points := e.Points
	if !slices.ContainsFunc(objective, func(x *Expectation) bool { return x.where != nil }) {
		points = points[:1]
	}
	for _, p := range points {
		lifts := func(metric string) []*Expectation {
			return slices.DeleteFunc(slices.Clone(objective), func(x *Expectation) bool {
				return !x.Covers(p) || !x.Bounds(metric, "unserved_ratio") || *x.Max <= MostUnserved
			})
		}
		names := []string{"error_ratio", "degraded_ratio"}
		if slices.Equal(lifts(names[0]), lifts(names[1])) {
			names = []string{"unserved_ratio"}
		}
		for _, metric := range names {
			for _, x := range p.outside(lifts(metric)) {
				x.Claim, x.Metric, x.Max = fmt.Sprintf("By default, at most %g%% of requests may fail or get a default answer.", 100*MostUnserved), metric, new(MostUnserved)
				if len(points) > 1 {
					x.where = p.Values
				}
				caps = append(caps, x)
			}
		}
	}
	return caps
}

// outside returns expectations, with nothing but a scope, that cover what the others don't.
func (p *Point) outside(others []*Expectation) (rest []*Expectation) {
	workloads := []int{metrics.AllWorkloads}
	if slices.ContainsFunc(others, func(x *Expectation) bool { return x.Workload != "" }) {
		workloads = nil
		for i, w := range p.Config.Workloads {
			if !w.Kind.Hostile {
				workloads = append(workloads, i)
			}
		}
	}
	for _, w := range workloads {
		open, name := p.Scope(), ""
		if w != metrics.AllWorkloads {
			base := p.Config.Workloads[w].Base()
			open.From, open.Until, name = max(open.From, base.From), base.End(open.Until), base.Name
		}
		covered := []metrics.Scope{{From: open.Until, Until: open.Until}}
		for _, x := range others {
			if x.Workload == "" || x.Workload == name {
				covered = append(covered, x.Scope(p))
			}
		}
		slices.SortFunc(covered, func(a, b metrics.Scope) int { return cmp.Compare(a.From, b.From) })
		for _, span := range covered {
			if from, until := open.From, min(span.From, open.Until); from < until {
				x := &Expectation{Workload: name}
				if from > p.Config.Warmup {
					x.From = &from
				}
				if until < p.Config.Duration {
					x.Until = &until
				}
				rest = append(rest, x)
			}
			open.From = max(open.From, span.Until)
		}
	}
	return rest
}

// Baselines names the strategies that the expectations compare others with.
func Baselines(expectations []*Expectation) (names []string) {
	for _, x := range expectations {
		if x.RelativeTo != "" && !slices.Contains(names, x.RelativeTo) {
			names = append(names, x.RelativeTo)
		}
	}
	return names
}

// At returns the expectation for one sweep point alone, once that has been through Retime. It leaves out the tail.
func (x *Expectation) At(p *Point, clock Clock) *Expectation {
	at, scope := *x, x.Scope(p)
	at.where, at.From, at.Until = p.Values, new(clock(p, scope.From)), new(clock(p, scope.Until))
	return &at
}
