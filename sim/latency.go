package sim

import (
	"math"
	"math/bits"
	"time"
)

// A Latency describes how long something takes. At most one of its forms is
// set; the zero value takes no time.
type Latency struct {
	Fixed    time.Duration
	P50, P99 time.Duration   // lognormal
	Mean     time.Duration   // exponential
	Samples  []time.Duration // each equally likely
}

// z99 is the 99th percentile of the standard normal distribution.
const z99 = 2.3263478740408408

func (l Latency) sigma() float64 { return math.Log(float64(l.P99)/float64(l.P50)) / z99 }

// Average returns the mean of the distribution.
func (l Latency) Average() time.Duration {
	switch {
	case l.P50 > 0:
		return bounded(float64(l.P50) * math.Exp(l.sigma()*l.sigma()/2))
	case len(l.Samples) > 0:
		sum := 0.0
		for _, s := range l.Samples {
			sum += float64(s)
		}
		return time.Duration(sum / float64(len(l.Samples)))
	}
	return max(l.Fixed, l.Mean)
}

// longestDraw keeps sums of draws from overflowing the clock.
const longestDraw = float64(365 * 24 * time.Hour)

func bounded(ns float64) time.Duration { return time.Duration(min(ns, longestDraw) + 0.5) }

const (
	cellBits = 10
	cells    = 1 << cellBits
	// In the outer cells the quantile function bends too much to interpolate.
	exactCells = 8
)

// A Sampler draws from a Latency. It interpolates in a table of quantiles,
// except in the tails, which it computes exactly.
type Sampler struct {
	stream   *Stream
	table    *[cells + 1]time.Duration
	quantile func(u float64) float64
	values   []time.Duration // when there is no table

	// Samples are drawn ahead in batches, which lets Draw be inlined.
	ahead [32]time.Duration
	left  uint
}

// Sampler returns a sampler that draws from the stream.
func (l Latency) Sampler(stream *Stream) Sampler {
	s := Sampler{stream: stream}
	switch {
	case l.P99 > l.P50:
		median, spread := float64(l.P50), l.sigma()*math.Sqrt2
		s.quantile = func(u float64) float64 { return median * math.Exp(spread*math.Erfinv(2*u-1)) }
	case l.Mean > 0:
		s.quantile = func(u float64) float64 { return -float64(l.Mean) * math.Log1p(-u) }
	case len(l.Samples) > 0:
		s.values = l.Samples
		return s
	default:
		s.values = []time.Duration{max(l.Fixed, l.P50)}
		return s
	}
	s.table = new([cells + 1]time.Duration)
	for i := exactCells; i <= cells-exactCells; i++ {
		s.table[i] = bounded(s.quantile(float64(i) / cells))
	}
	return s
}

// Draw returns one sample.
func (s *Sampler) Draw() time.Duration {
	if s.left == 0 {
		s.refill()
	}
	s.left--
	return s.ahead[s.left%uint(len(s.ahead))]
}

func (s *Sampler) refill() {
	s.left = uint(len(s.ahead))
	stream, table := s.stream, s.table
	if table == nil {
		for i := range s.ahead {
			pick, _ := bits.Mul64(stream.Uint64(), uint64(len(s.values)))
			s.ahead[i] = s.values[pick]
		}
		return
	}
	for i := range s.ahead {
		x := stream.Uint64()
		if cell := x >> (64 - cellBits); cell-exactCells < cells-2*exactCells {
			within, _ := bits.Mul64(x<<cellBits, uint64(table[cell+1]-table[cell]+1))
			s.ahead[i] = table[cell] + time.Duration(within)
		} else {
			s.ahead[i] = bounded(s.quantile((float64(x>>12) + 0.5) / (1 << 52)))
		}
	}
}
