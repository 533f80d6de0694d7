package capacity

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

const (
	usualProbes = 12
	// The search goes no further than cells this big, or so many times the file's.
	mostRequests, mostRows, mostGrowth = 50e6, 10e6, 8
	// Nor to cells so small that anything passes by luck.
	leastRequests = 1000
)

// A prober runs one row's values. After an error it runs nothing, and every value fails.
type prober struct {
	*Search
	row  *row
	ctx  context.Context
	run  func(context.Context, *experiment.Experiment) (*results.Results, error)
	ran  func(probes int)
	seen map[float64]probe
	err  error
}

// A probe is what one value's run showed.
type probe struct {
	failed, unsure []results.Verdict
	resources      []results.Resource
}

func (p *prober) node(x float64) *schema.Node {
	if start, _ := p.row.key.Value.Float(); x == start {
		return p.row.key.Value
	}
	return p.row.key.Value.Like(x)
}

func (p *prober) planAt(x float64) (*experiment.Experiment, error) {
	p.planning.Lock()
	defer p.planning.Unlock()
	return p.row.plan.With(p.ctx, nil, p.row.key.Scale(p.node(x)))
}

func (p *prober) allows(x float64) bool {
	plan, err := p.planAt(x)
	if x <= 0 || err != nil {
		return false
	}
	c, start := plan.Points[0].Config, p.row.plan.Points[0].Config
	return c.Requests() >= min(leastRequests, start.Requests()/mostGrowth) && c.Requests() <= max(mostRequests, mostGrowth*start.Requests()) &&
		c.Data.Rows <= max(mostRows, mostGrowth*start.Data.Rows)
}

func (p *prober) passes(x float64) bool {
	if p.err != nil {
		return false
	}
	var r *results.Results
	plan, err := p.planAt(x)
	if err == nil {
		r, err = p.run(p.ctx, plan)
	}
	if p.err = err; err != nil {
		return false
	}
	point, seen := plan.Points[0], probe{failed: []results.Verdict{}}
	for _, v := range r.Expectations {
		v.Expectation = 1 + slices.Index(p.plan.Expectations, plan.Expectations[v.Expectation-1])
		switch {
		case v.Strategy != r.Rows[0].Strategy:
		case !v.OK:
			seen.failed = append(seen.failed, v)
		case v.AtLeast && v.Max != nil:
			seen.unsure = append(seen.unsure, v)
		}
	}
	if len(seen.failed) == 0 && !p.row.boundsErrors && point.Steady() {
		seen.failed = append(seen.failed, climbing(point.Config, &r.Rows[0], &r.Details[0])...)
	}
	seen.resources = resources(point, &r.Rows[0], &r.Details[0])
	p.seen[x] = seen
	p.ran(len(p.seen))
	return len(seen.failed) == 0
}

func (p *prober) search() results.Capacity {
	l := &line{allows: p.allows, run: p.passes, passed: map[float64]bool{}}
	l.start, _ = p.row.key.Value.Float()
	l.round = func(x float64) float64 {
		x, _ = p.node(x).Float()
		return x
	}
	l.wantsMore = func() bool {
		return slices.ContainsFunc(p.seen[l.start].failed, func(v results.Verdict) bool { return v.Min != nil })
	}
	if l.least = 1; l.round(0.001) > 0 {
		l.least = 0.001
	}
	e, point := l.search(p.find, p.mayTurn), p.row.plan.Points[0]

	value := func(x float64) json.RawMessage {
		if math.IsNaN(x) {
			return nil
		}
		return p.node(x).JSON()
	}
	c := results.Capacity{
		Strategy: point.Strategies[0].Name, Params: results.Params{}, Find: e.find, Start: value(l.start), Holds: l.passed[l.start],
		Value: value(e.pass), FailsAt: value(e.fail), Monotonic: l.monotonic(e.find),
		Failed: append([]results.Verdict{}, p.seen[e.fail].failed...), Resources: append([]results.Resource{}, p.seen[e.fail].resources...),
		Unsure: p.seen[e.pass].unsure,
	}
	for a, axis := range p.plan.Axes {
		c.Params[axis.Path] = point.Values[a].JSON()
	}
	if l.start > 0 && e.pass > 0 {
		if c.Headroom = new(e.pass / l.start); e.find == results.Lowest {
			c.Headroom = new(l.start / e.pass)
		}
	}
	for _, x := range l.values(results.Highest) {
		c.Probes = append(c.Probes, results.Probe{Value: value(x), OK: l.passed[x], Failed: p.seen[x].failed})
	}
	return c
}
