package advise

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

// An outcome is how a candidate did at one stage.
type outcome struct {
	verdicts []results.Verdict
	// misses has, for each expectation, how far off its worst sweep point is: zero if it holds, and otherwise from 1 up.
	// After those comes the explorer's verdict.
	misses []float64
	// strain is the greatest share of a maximum that is used. Less leaves more room.
	strain float64
	gauges map[string]*float64
}

func (o *outcome) score() (sum float64) {
	for _, miss := range o.misses {
		sum += miss
	}
	return sum
}

func (o *outcome) ok() bool { return o.score() == 0 }

// collapsed reports whether the candidate failed, leaving a large share of its requests unserved.
func (o *outcome) collapsed() bool {
	unserved := o.gauges["unserved_ratio"]
	return !o.ok() && unserved != nil && *unserved > 0.25
}

// judge picks a candidate's verdicts from those of a stagePlan, which has a run of them for each sweep point.
func (s *Search) judge(c *candidate, stage results.Stage, all []results.Verdict, name string) *outcome {
	goals := s.objective.all
	o := &outcome{misses: make([]float64, len(goals)+1), gauges: map[string]*float64{}}
	own := slices.DeleteFunc(slices.Clone(all), func(v results.Verdict) bool { return v.Strategy != name })
	for at, p := range s.plan.Points {
		verdicts := own[at*(len(goals)+len(gauges)):][:len(goals)+len(gauges)]
		for _, v := range verdicts[len(goals):] {
			if worst := o.gauges[v.Metric]; worst == nil || v.Value != nil && *v.Value > *worst {
				o.gauges[v.Metric] = v.Value
			}
		}
		for i, x := range goals {
			if !x.Covers(p) {
				continue
			}
			v := verdicts[i]
			if v.Strategy, v.Expectation, v.From, v.Until = c.name(), 0, spanText(x.From), spanText(x.Until); i < len(s.objective.numbers) {
				v.Expectation = s.objective.numbers[i]
			}
			miss := distance(v)
			if miss == 0 && x.Bounds("stale_ratio", "stale_reads") && seesLastEntries(x, s.plan) {
				miss = s.project(&v, c, stage, at, *verdicts[len(verdicts)-1].Value)
			}
			if v.Value != nil && v.Max != nil && *v.Max > 0 && v.Metric != entryAge {
				o.strain = max(o.strain, *v.Value / *v.Max)
			}
			o.verdicts, o.misses[i] = append(o.verdicts, v), max(o.misses[i], miss)
		}
	}
	return o
}

func spanText(at *time.Duration) string {
	if at == nil {
		return ""
	}
	return schema.FormatDuration(*at)
}

// project fails a share of stale reads that is low only because the run is short. An entry that has been
// outdated for long stays so until its TTL ends, and more join it: at worst the share grows
// in a line until then. It returns the miss.
func (s *Search) project(v *results.Verdict, c *candidate, stage results.Stage, point int, entryAgeMillis float64) float64 {
	p := s.plan.Points[point]
	run, ttl := p.Config.Duration, cmp.Or(c.TTL, longestTail)
	clock, tail := s.timing(stage)
	// Staleness may begin with any event or workload.
	var lastStart time.Duration
	for _, e := range p.Config.Events {
		lastStart = max(lastStart, e.Base().At)
	}
	for _, w := range p.Config.Workloads {
		lastStart = max(lastStart, w.Base().From)
	}
	end := clock(p, run)
	long := max(end-clock(p, lastStart), min(end, 2*time.Second))/2 + tail
	if ttl <= run || entryAgeMillis < float64(long.Milliseconds()) {
		return 0
	}
	// The run's figure is the line's value half way through it.
	grown := *v.Value * ttl.Seconds() / (run / 2).Seconds()
	if grown <= *v.Max {
		return 0
	}
	v.OK, v.Reason = false, fmt.Sprintf("outdated entries outlast the run, so this may yet grow to %.2g; lengthen `duration` to find out", grown)
	return 1 + math.Log(grown / *v.Max)
}

// A verdict without a value counts as this far off.
const farOff = 6

// distance is zero for a verdict that holds, and otherwise 1 and the logarithm of the factor by which it misses.
func distance(v results.Verdict) float64 {
	switch {
	case v.OK:
		return 0
	case v.Value == nil:
		return farOff
	}
	isRatio := metrics.Catalog[metrics.Find(v.Metric)].Unit == metrics.Ratio && v.RelativeTo == ""
	value, bound := *v.Value, 0.0
	switch {
	case v.Max != nil && value > *v.Max:
		bound = *v.Max
	case isRatio:
		value, bound = 1-value, 1-*v.Min
	case value == 0:
		return farOff
	default:
		value, bound = *v.Min, value
	}
	if bound > 0 {
		return 1 + math.Log(value/bound)
	}
	// Against zero there is no factor, so count from one event, or one in a million, and weigh it far less:
	// a rarer fault is seldom any nearer to none.
	if isRatio {
		value *= 1e6
	}
	return 1 + math.Log1p(value)/10
}
