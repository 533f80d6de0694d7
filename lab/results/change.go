package results

import (
	"cmp"
	"math"
	"slices"

	"example.com/cachelab/internal/metrics"
)

// An Outcome is the judgement of one Change.
type Outcome string

// The outcomes. Only Worse is a regression.
const (
	Same    Outcome = "same"
	Noise   Outcome = "noise"
	Small   Outcome = "small"  // within the tolerance
	Unsure  Outcome = "unsure" // beyond the tolerance, but it takes more seeds to rule out noise
	Better  Outcome = "better"
	Worse   Outcome = "worse"
	Lacking Outcome = "lacking" // one side has no value
)

// A Change is one metric of one row, on both sides.
type Change struct {
	// Old and New are means over seeds, of peaks too, or nil if there is no value.
	Old *float64 `json:"old"`
	New *float64 `json:"new"`
	// Difference is New less Old.
	Difference *Difference `json:"difference"`
	Outcome    Outcome     `json:"outcome"`

	metric   metrics.Metric
	from, to sample
	chance   float64
}

// HigherIsBetter tells which way is up for a metric.
func HigherIsBetter(metric string) bool {
	return slices.Contains([]string{"goodput", "hit_ratio", "local_hit_ratio", "redis_hit_ratio"}, metric)
}

func newChange(metric metrics.Metric, old, latest *Summary, was, is *Row) *Change {
	c := &Change{metric: metric, from: sample{was.Metrics[metric.Name], old}, to: sample{is.Metrics[metric.Name], latest}}
	if c.from.Stat != nil {
		c.Old = new(c.from.Mean)
	}
	if c.to.Stat != nil {
		c.New = new(c.to.Mean)
	}
	switch recovery := metric.Is(metrics.AfterEvent); {
	case c.Old != nil && c.New != nil:
		c.Difference = new(differ(metric, c.from, c.to))
	case c.Old == nil && c.New == nil:
		return nil
	case recovery && is.NeverRecovers:
		c.Outcome = Worse
	case recovery && was.NeverRecovers:
		c.Outcome = Better
	default:
		c.Outcome = Lacking
	}
	return c
}

// allowance is how far a value may move and still be within the tolerance.
// A hit ratio is held to its misses: from 99.9% to 99% is ten times the load.
func allowance(metric metrics.Metric, value, tolerance float64) float64 {
	if metric.Unit == metrics.Ratio {
		value = min(value, 1-value)
	}
	return tolerance * value
}

// Student's test can see little with a few seeds, nothing with one, and least where a fault comes in
// bursts. So a change also stands if every seed on one side is over this many times every seed on the other.
const plainFactor = 2

func (c *Change) isPlain() bool {
	low, high := c.from, c.to
	if c.Difference.Mean < 0 {
		low, high = high, low
	}
	if c.metric.Unit == metrics.Ratio && low.Min > 0.5 {
		return 1-low.Max > plainFactor*(1-high.Min)
	}
	return high.Min > plainFactor*low.Max
}

func (c *Change) direction() Outcome {
	if c.Difference.Mean > 0 == HigherIsBetter(c.metric.Name) {
		return Better
	}
	return Worse
}

const falseAlarms = 0.05

// judge asks more of each change the more there are that noise could carry past the tolerance: among a
// hundred 95% intervals, five miss. This is Benjamini and Hochberg's rule, under which changes that come
// together, as real ones do, support each other.
func (c *Comparison) judge(changes []*Change) {
	var suspects []*Change
	for _, change := range changes {
		d := change.Difference
		if d == nil {
			continue
		}
		allowed := allowance(change.metric, *change.Old, c.Tolerance)
		switch beyond := math.Abs(d.Mean) > allowed; {
		case d.Mean == 0:
			change.Outcome = Same
		case beyond && change.isPlain():
			change.Outcome = change.direction()
		case d.Noise:
			change.Outcome = Noise
		case beyond:
			change.Outcome = Unsure
		default:
			change.Outcome = Small
		}
		if d.Low != nil && max(-*d.Low, *d.High) > allowed {
			change.chance, suspects = d.chance(), append(suspects, change)
		}
	}
	slices.SortFunc(suspects, func(a, b *Change) int { return cmp.Compare(a.chance, b.chance) })
	stand := len(suspects)
	for stand > 0 && suspects[stand-1].chance > falseAlarms*float64(stand)/float64(len(suspects)) {
		stand--
	}
	for _, change := range suspects[:stand] {
		if change.Outcome == Unsure {
			change.Outcome = change.direction()
		}
	}
}
