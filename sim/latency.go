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

// PutBack makes the next Draw repeat the one just before.
func (s *Sampler) PutBack() { s.left++ }

// For returns the sample for a uniformly random number that the caller has, and draws nothing.
func (s *Sampler) For(random uint64) time.Duration {
	if cell := random >> (64 - cellBits); cell-exactCells < cells-2*exactCells && s.table != nil {
		return interpolate(s.table, cell, random)
	}
	return s.exactly(random)
}

func interpolate(table *[cells + 1]time.Duration, cell, random uint64) time.Duration {
	within, _ := bits.Mul64(random<<cellBits, uint64(table[cell+1]-table[cell]+1))
	return table[cell] + time.Duration(within)
}

func (s *Sampler) exactly(random uint64) time.Duration {
	if s.table == nil {
		pick, _ := bits.Mul64(random, uint64(len(s.values)))
		return s.values[pick]
	}
	return bounded(s.quantile((float64(random>>12) + 0.5) / (1 << 52)))
}

func (s *Sampler) refill() {
	if s.left = uint(len(s.ahead)); len(s.values) == 1 && s.ahead[0] == s.values[0] {
		return
	}
	// The loop calls nothing, which keeps it in registers, and leaves the tails for later.
	stream, table, rough := Stream{state: s.stream.state}, s.table, uint32(0)
	for i := range s.ahead {
		random := stream.Uint64()
		if cell := random >> (64 - cellBits); cell-exactCells < cells-2*exactCells && table != nil {
			s.ahead[i] = interpolate(table, cell, random)
		} else {
			s.ahead[i], rough = time.Duration(random), rough|1<<i
		}
	}
	for s.stream.state = stream.state; rough != 0; rough &= rough - 1 {
		sample := &s.ahead[bits.TrailingZeros32(rough)]
		*sample = s.exactly(uint64(*sample))
	}
}
