package experiment

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/schema"
)

// An Expectation is one [[expect]] table.
type Expectation struct {
	Claim      string         `key:"claim" help:"what it shows, in words, for the verdict"`
	Strategy   string         `key:"strategy" help:"the one to judge; by default all"`
	Metric     string         `key:"metric" help:"judged at every sweep point, on the mean over seeds; maxima and peaks on the highest seed"`
	Min        *float64       `key:"min" help:"the least that passes"`
	Max        *float64       `key:"max" help:"the most that passes"`
	RelativeTo string         `key:"relative_to" help:"judge the ratio to this strategy's value"`
	From       *time.Duration `key:"from" help:"judge the requests that arrive from then; by default from warmup"`
	Until      *time.Duration `key:"until" help:"and before then; by default the end"`
	Workload   string         `key:"workload" help:"judge this workload alone"`

	// where holds, by axis, the value that a point must have, or nil for any.
	where []*schema.Node
}

// Covers reports whether the expectation judges this point.
func (x *Expectation) Covers(p *Point) bool {
	for a, value := range x.where {
		if value != nil && !schema.Same(value, p.Values[a]) {
			return false
		}
	}
	return true
}

// Judges reports whether the expectation judges the strategy of that name.
func (x *Expectation) Judges(strategy string) bool {
	return x.Strategy == strategy || x.Strategy == "" && x.RelativeTo != strategy
}

// Scope returns the requests that the expectation judges at a point.
func (x *Expectation) Scope(p *Point) metrics.Scope {
	scope := p.Scope()
	if x.From != nil {
		scope.From = *x.From
	}
	if x.Until != nil {
		scope.Until = *x.Until
	}
	if x.Workload != "" {
		scope.Workload = slices.Index(p.WorkloadNames(), x.Workload)
	}
	return scope
}

// Scope returns the requests that the summary describes.
func (p *Point) Scope() metrics.Scope {
	return metrics.Scope{From: p.Config.Warmup, Until: p.Config.Duration, Workload: metrics.AllWorkloads}
}

func (l *loader) readExpectations(root *schema.Node, e *Experiment) (kept []*Expectation) {
	var left []string
	for _, table := range root.Get("expect").Items {
		x, known := new(Expectation), l.problems.Len()
		schema.FieldsOf(x).Decode(table, "expect", l.problems, "where")
		x.Metric = strings.ToLower(x.Metric)
		l.checkBounds(x, table, l.problems.Len() == known)
		l.checkMetric(x, table, e.Points[0])
		hasStrategies, hasPoints := l.checkStrategies(x, table, e.Points[0]), l.readWhere(x, table, e.Axes)
		if !hasStrategies || !hasPoints {
			left = append(left, fmt.Sprintf("%s: the expectation on %s is about runs that the command line left out", table.Pos, x.Metric))
			continue
		}
		for _, p := range e.Points {
			if x.Covers(p) {
				l.checkScope(x, table, p)
			}
		}
		kept = append(kept, x)
	}
	if len(left) > 1 {
		left = []string{fmt.Sprintf("%d expectations about runs that the command line left out", len(left))}
	}
	l.skipped = append(l.skipped, left...)
	return kept
}

func (l *loader) checkBounds(x *Expectation, table *schema.Node, wellFormed bool) {
	switch {
	case x.Min == nil && x.Max == nil && wellFormed:
		l.problems.Addf(table.Pos, "expect", "give a `min`, a `max` or both")
	case x.Min != nil && x.Max != nil && *x.Min > *x.Max:
		l.problems.Addf(table.PosOf("min"), "expect.min", "%g is above `max`, which is %g", *x.Min, *x.Max)
	}
}

func (l *loader) checkMetric(x *Expectation, table *schema.Node, p *Point) {
	i, pos := metrics.Find(x.Metric), table.PosOf("metric")
	if table.Get("metric") == nil {
		l.problems.Addf(pos, "expect", "`metric` is missing; `cachelab list metrics` shows them")
		return
	}
	if i < 0 {
		l.problems.Addf(pos, "expect.metric", "unknown metric %q; %s", x.Metric, schema.Suggest(x.Metric, metrics.Names()))
		return
	}
	switch m := metrics.Catalog[i]; {
	case x.Workload != "" && !slices.Contains(p.WorkloadNames(), x.Workload):
		l.problems.Addf(table.PosOf("workload"), "expect.workload", "no workload is called %q; %s", x.Workload, schema.Suggest(x.Workload, p.WorkloadNames()))
	case x.Workload != "" && m.Is(metrics.Shared):
		l.problems.Addf(table.PosOf("workload"), "expect.workload", "%s has no value for one workload; leave `workload` out", m.Name)
	case m.Is(metrics.AfterEvent) && len(p.Config.Events) == 0:
		l.problems.Addf(pos, "expect.metric", "%s needs an [[event]] to recover from", m.Name)
	case m.Is(metrics.AfterEvent) && (x.From != nil || x.Until != nil):
		l.problems.Addf(pos, "expect.metric", "%s runs from the last event to the end; leave `from` and `until` out", m.Name)
	case m.Unit == metrics.Ratio && x.RelativeTo == "":
		for key, bound := range map[string]*float64{"min": x.Min, "max": x.Max} {
			if bound != nil && *bound > 1 {
				l.problems.Addf(table.PosOf(key), "expect."+key, "%s runs from 0 to 1; for %g%% write %g", m.Name, *bound, *bound/100)
			}
		}
	}
}

// checkStrategies reports false if the options left out a strategy that x needs.
func (l *loader) checkStrategies(x *Expectation, table *schema.Node, p *Point) bool {
	names := p.StrategyNames()
	for _, ref := range [][2]string{{"strategy", x.Strategy}, {"relative_to", x.RelativeTo}} {
		switch key, name := ref[0], ref[1]; {
		case name == "" || slices.Contains(names, name):
		case slices.Contains(l.unpicked, name):
			return false
		default:
			l.problems.Addf(table.PosOf(key), "expect."+key, "no strategy is called %q; %s", name, schema.Suggest(name, names))
			return true
		}
	}
	if x.RelativeTo != "" && (x.Strategy == x.RelativeTo || len(names) == 1) {
		if x.Strategy == "" && len(l.unpicked) > 0 {
			return false
		}
		l.problems.Addf(table.PosOf("relative_to"), "expect.relative_to", "this compares %q with itself alone", x.RelativeTo)
	}
	return true
}

// readWhere reports false if the options left out the points that x is about.
func (l *loader) readWhere(x *Expectation, table *schema.Node, axes []Axis) bool {
	where, swept := table.Get("where"), true
	if where == nil {
		return true
	}
	if where.Kind != schema.Table {
		l.problems.Addf(where.Pos, "expect.where", `expected a table such as { "workload.writes" = 0.2 }`)
	}
	x.where = make([]*schema.Node, len(axes))
	paths := namesOf(axes, func(a Axis) string { return a.Path })
	axisOf := func(key string) int {
		return slices.IndexFunc(paths, func(p string) bool { return strings.EqualFold(p, key) })
	}
	for _, m := range flatten(where, "", func(key string) bool { return axisOf(key) >= 0 }) {
		same := func(n *schema.Node) bool { return schema.Same(n, m.Node) }
		switch a := axisOf(m.Key); {
		case slices.Contains(l.unswept, m.Key):
			swept = false
		case a < 0:
			l.problems.Addf(m.Pos, "expect.where", "`%s` is not a key of [sweep]; %s", m.Key, schema.Suggest(m.Key, paths))
		case !slices.ContainsFunc(axes[a].written, same):
			l.problems.Addf(m.Pos, "expect.where", "this matches no cell: `%s` is swept over %s", m.Key, &schema.Node{Kind: schema.List, Items: axes[a].written})
		default:
			x.where[a], swept = m.Node, swept && slices.ContainsFunc(axes[a].Values, same)
		}
	}
	return swept
}

func (l *loader) checkScope(x *Expectation, table *schema.Node, p *Point) {
	scope, span := x.Scope(p), schema.FormatDuration
	switch {
	case x.From == nil && x.Until == nil:
	case scope.Until > p.Config.Duration:
		l.problems.Addf(table.PosOf("until"), "expect.until", "%s is after the end of the run, at %s", span(scope.Until), span(p.Config.Duration))
	case scope.From >= scope.Until:
		l.problems.Addf(table.PosOf("from"), "expect.from", "the span from %s until %s is empty", span(scope.From), span(scope.Until))
	}
}
