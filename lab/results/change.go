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
	// usualError, unless zero, is the standard error that rows like this one have.
	usualError float64
}

// HigherIsBetter tells which way is up for a metric.
func HigherIsBetter(metric string) bool {
	return slices.Contains([]string{"goodput", "hit_ratio", "local_hit_ratio", "redis_hit_ratio"}, metric)
}

func newChange(metric metrics.Metric, old, latest *Summary, was, is *Row) *Change {
	c := &Change{metric: metric, from: sample{was.Metrics[metric.Name], old}, to: sample{is.Metrics[metric.Name], latest}}
	if metric.Is(metrics.OfStale) && (c.from.Stat != nil || c.to.Stat != nil) {
		c.from, c.to = c.from.withZeros(metric, was), c.to.withZeros(metric, is)
	}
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
	changes = slices.DeleteFunc(changes, func(change *Change) bool { return change.Difference == nil })
	scatters, moved := map[string]scatter{}, map[string][]*Change{}
	for _, change := range changes {
		if change.Difference.Mean != 0 { // a row that hasn't moved can raise no false alarm
			scatters[change.metric.Name] = scatters[change.metric.Name].with(change)
			moved[change.metric.Name] = append(moved[change.metric.Name], change)
		}
	}
	for _, rows := range moved {
		shareErrors(rows)
	}
	var suspects []*Change
	for _, change := range changes {
		d := change.Difference
		allowed := allowance(change.metric, *change.Old, c.Tolerance)
		switch beyond := math.Abs(d.Mean) > allowed; {
		case d.Mean == 0:
			change.Outcome = Same
		case beyond && change.isPlain(scatters[change.metric.Name]):
			change.Outcome = change.direction()
		case change.isNewFault():
			change.Outcome = Unsure
		case d.Noise && *change.New <= 2**change.Old: // one that has doubled is worth a look even so
			change.Outcome = Noise
		case beyond:
			change.Outcome = Unsure
		default:
			change.Outcome = Small
		}
		if d.Low != nil && max(-*d.Low, *d.High) > allowed {
			change.chance, suspects = change.chanceOfNoise(), append(suspects, change)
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
	c.Undecided = slices.ContainsFunc(changes, func(change *Change) bool {
		if change.Outcome != Unsure || change.direction() != Worse {
			return false
		}
		// Noise makes faults go as often as it makes them come.
		return c.Old.Seeds+c.New.Seeds == 2 || change.isNewFault() && !scatters[change.metric.Name].faultWent
	})
}
