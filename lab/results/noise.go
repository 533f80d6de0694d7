package results

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"example.com/cachelab/internal/metrics"
)

// This file tells a change from noise.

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

// peers is how many rows on each side of one, by value, lend it their noise.
const peers = 10

// shareErrors sets the usualError of one metric's changes, if they are many. In a large sweep some rows'
// few seeds agree by chance, above all in small counts, and those rows alone would look exact.
func shareErrors(changes []*Change) {
	size := func(c *Change, value float64) float64 { return allowance(c.metric, value, 1) }
	changes = slices.DeleteFunc(changes, func(c *Change) bool { return size(c, *c.Old) <= 0 })
	if len(changes) <= 2*peers {
		return
	}
	slices.SortStableFunc(changes, func(a, b *Change) int { return cmp.Compare(*a.Old, *b.Old) })
	shares := make([]float64, len(changes))
	for i, c := range changes {
		shares[i] = c.Difference.stdErr / size(c, (*c.Old+*c.New)/2)
	}
	for i, c := range changes {
		near := slices.Sorted(slices.Values(shares[max(0, i-peers):min(len(shares), i+peers+1)]))
		c.usualError = near[len(near)/2] * size(c, *c.Old)
	}
}

// chanceOfNoise returns how often noise alone makes a difference so large, either way.
func (c *Change) chanceOfNoise() float64 {
	d := c.Difference
	stdErr, freedom := max(d.stdErr, c.usualError), d.freedom
	if c.usualError > 0 {
		// Rows share their seeds, so all the peers together are worth little more than one more sample.
		freedom += min(2, c.from.count()-1, c.to.count()-1)
	}
	if c.metric.Is(metrics.Peak) {
		// A peak moves in whole steps, so a few seeds often agree.
		stdErr = max(stdErr, 0.02**c.Old)
	}
	switch {
	case d.Mean == 0:
		return 1
	case stdErr == 0:
		return 0
	}
	return 2 * distuv.StudentsT{Sigma: stdErr, Nu: freedom}.Survival(math.Abs(d.Mean))
}
