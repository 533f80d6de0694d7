package lab

import (
	"fmt"
	"slices"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

func judgeAll(plan *experiment.Experiment, rows []*row) []results.Verdict {
	verdicts := []results.Verdict{}
	for i, x := range plan.Expectations {
		for peers := range slices.Chunk(rows, len(plan.Points[0].Strategies)) {
			for _, r := range peers {
				if x.Covers(r.point) && x.Judges(r.strategy.Name) {
					verdicts = append(verdicts, describe(i+1, x, r))
					judge(&verdicts[len(verdicts)-1], x, r, peers)
				}
			}
		}
	}
	return verdicts
}

func describe(number int, x *experiment.Expectation, r *row) results.Verdict {
	v := results.Verdict{
		Expectation: number, Claim: x.Claim, Strategy: r.strategy.Name, Params: r.params,
		Metric: x.Metric, RelativeTo: x.RelativeTo, Workload: x.Workload, Min: x.Min, Max: x.Max,
	}
	if x.From != nil {
		v.From = schema.FormatDuration(*x.From)
	}
	if x.Until != nil {
		v.Until = schema.FormatDuration(*x.Until)
	}
	return v
}

func judge(v *results.Verdict, x *experiment.Expectation, r *row, peers []*row) {
	m, scope := metrics.Find(x.Metric), x.Scope(r.point)
	metric := metrics.Catalog[m]
	stat, never := r.stat(scope, m)
	switch {
	case never:
		v.Reason = "it never recovers"
		return
	case stat == nil && metric.Is(metrics.OfStale):
		v.Reason = "the stale reads were of rows that no write had changed, so they have no age"
		if stale, _ := r.stat(scope, metrics.Find("stale_reads")); stale.Max == 0 {
			v.Reason, v.OK = "no read was stale", x.Min == nil
		}
		return
	case stat == nil:
		v.Reason = "there was nothing to measure"
		return
	}
	value := stat.Value(metric)
	if x.RelativeTo != "" {
		base, _ := peers[slices.Index(r.point.StrategyNames(), x.RelativeTo)].stat(scope, m)
		if base == nil {
			v.Reason = fmt.Sprintf("%s has no value to compare with", x.RelativeTo)
			return
		}
		if base.Value(metric) == 0 {
			v.Reason = fmt.Sprintf("%s has zero, so there is no ratio", x.RelativeTo)
			return
		}
		value /= base.Value(metric)
	}
	v.Value, v.AtLeast = &value, stat.AtLeast
	v.OK = (x.Min == nil || value >= *x.Min) && (x.Max == nil || value <= *x.Max)
}
