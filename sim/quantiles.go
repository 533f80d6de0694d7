package sim

import (
	"math"
	"math/bits"
	"sync/atomic"
	"time"
)

const (
	cellBits = 10
	cells    = 1 << cellBits
	// In the outer cells the quantile function bends too much to interpolate.
	outerCells = 8
	// The tails' table covers both ends' outer cells, so its own are this many bits finer.
	tailBits = 6
)

type table [cells + 1]time.Duration

// quantiles turn uniform random numbers into samples, from tables but for one in 4,000 at the very ends.
type quantiles struct {
	of   Latency
	body table
	// tails has the lower tail in its first half, and the upper in its second.
	tails table
}

// Building the tables takes longer than a small run, and a sweep's cells have few latencies between them.
var recentQuantiles [61]atomic.Pointer[quantiles]

func quantilesOf(l Latency) *quantiles {
	recent := &recentQuantiles[uint64(l.P50+31*l.P99+l.Mean)%uint64(len(recentQuantiles))]
	if q := recent.Load(); q != nil && q.of.P50 == l.P50 && q.of.P99 == l.P99 && q.of.Mean == l.Mean {
		return q
	}
	q := &quantiles{of: l}
	for i := outerCells; i <= cells-outerCells; i++ {
		q.body[i] = q.exactly(float64(i) / cells)
		if fromEnd := float64(min(i, cells-i)) / (cells << tailBits); i <= cells/2 {
			q.tails[i] = q.exactly(fromEnd)
		} else {
			q.tails[i] = q.exactly(1 - fromEnd)
		}
	}
	recent.Store(q)
	return q
}

func (q *quantiles) exactly(u float64) time.Duration {
	if q.of.P99 > q.of.P50 {
		return bounded(float64(q.of.P50) * math.Exp(q.of.sigma()*math.Sqrt2*math.Erfinv(2*u-1)))
	}
	return bounded(-float64(q.of.Mean) * math.Log1p(-u))
}

func inBody(random uint64) bool { return random>>(64-cellBits)-outerCells < cells-2*outerCells }

func interpolate(t *table, random uint64) time.Duration {
	cell := random >> (64 - cellBits)
	within, _ := bits.Mul64(random<<cellBits, uint64(t[cell+1]-t[cell]+1))
	return t[cell] + time.Duration(within)
}

func (q *quantiles) inTail(random uint64) time.Duration {
	// The halves meet at one entry, which is the lower tail's.
	if finer := random << tailBits; inBody(finer) && finer>>(64-cellBits) != cells/2 {
		return interpolate(&q.tails, finer)
	}
	return q.exactly((float64(random>>12) + 0.5) / (1 << 52))
}
