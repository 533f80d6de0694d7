package results

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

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

// A scatter is how far one metric's seeds differ among themselves, over all rows of both sides.
type scatter struct {
	// widest is the greatest ratio of a row's highest seed to its lowest, and fitful counts the rows that are zero in some seeds only.
	widest float64
	fitful int
	// faultWent means that some row had the fault, and has it no more.
	faultWent bool
}

// extremes returns the lowest and highest seeds, as misses for a hit ratio.
func (c *Change) extremes(s sample) (low, high float64) {
	if c.metric.Unit == metrics.Ratio && HigherIsBetter(c.metric.Name) {
		return 1 - s.Max, 1 - s.Min
	}
	return s.Min, s.Max
}

func (s scatter) with(c *Change) scatter {
	fitful := false
	for _, side := range []sample{c.from, c.to} {
		if low, high := c.extremes(side); low > 0 {
			s.widest = max(s.widest, high/low)
		} else if high > 0 {
			fitful = true
		}
	}
	if fitful {
		s.fitful++
	}
	s.faultWent = s.faultWent || c.from.Max > 0 && c.to.Max == 0
	return s
}

// chanceOfAppearing returns how often, at most, a fault that strikes seeds at random spares n of them
// and then strikes at least k of m. This is Barnard's test.
func chanceOfAppearing(n, m, k float64) (most float64) {
	for p := 0.005; p < 1; p += 0.005 {
		most = max(most, math.Pow(1-p, n)*distuv.Binomial{N: m, P: p}.Survival(k-1))
	}
	return most
}

// isNewFault reports whether no old seed had a fault that some new seed has.
func (c *Change) isNewFault() bool {
	_, isFault := faults[c.metric.Name]
	return (isFault || c.metric.Is(metrics.OfStale)) && c.from.Max == 0 && c.to.Max > 0
}

// isPlain reports whether a gulf lies between all the seeds of one side and all of the other. Student's
// test can see little with a few seeds, and least where a fault comes in bursts of very different sizes.
func (c *Change) isPlain(s scatter) bool {
	if c.from.Seeds > 0 || c.to.Seeds > 0 {
		return false // the seeds that gave no value could be anywhere
	}
	if a, b := c.from.of.FirstSeed, c.to.of.FirstSeed; c.Difference.Low == nil && (c.metric.Is(metrics.Peak) || a != nil && b != nil && *a != *b) {
		return false // a lone seed's peak, or its traffic, is luck
	}
	if s.fitful > 0 {
		// Each other fitful row was another chance for this.
		chances := s.fitful + 1 - scatter{}.with(c).fitful
		return c.isNewFault() && float64(chances)*chanceOfAppearing(c.from.count(), c.to.count(), c.to.countAboveZero()) <= falseAlarms
	}
	fromLow, fromHigh := c.extremes(c.from)
	toLow, toHigh := c.extremes(c.to)
	return max(fromLow, toLow) > max(2, s.widest)*min(fromHigh, toHigh)
}

func (c *Change) direction() Outcome {
	if c.Difference.Mean > 0 == HigherIsBetter(c.metric.Name) {
		return Better
	}
	return Worse
}

// leastError keeps a peak from looking exact: it moves in whole steps, so a few seeds often agree by chance.
func (c *Change) leastError() float64 {
	if c.metric.Is(metrics.Peak) {
		return 0.02 * *c.Old
	}
	return 0
}

const falseAlarms = 0.05

// judge asks more of each change the more there are that noise could carry past the tolerance: among a
// hundred 95% intervals, five miss. This is Benjamini and Hochberg's rule, under which changes that come
// together, as real ones do, support each other.
func (c *Comparison) judge(changes []*Change) {
	changes = slices.DeleteFunc(changes, func(change *Change) bool { return change.Difference == nil })
	scatters := map[string]scatter{}
	for _, change := range changes {
		if change.Difference.Mean != 0 { // a row that hasn't moved can raise no false alarm
			scatters[change.metric.Name] = scatters[change.metric.Name].with(change)
		}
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
			change.chance, suspects = d.chance(change.leastError()), append(suspects, change)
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
