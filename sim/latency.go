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

// A Sampler draws from a Latency.
type Sampler struct {
	stream    *Stream
	quantiles *quantiles
	values    []time.Duration // when there are no quantiles

	// Samples are drawn ahead in batches, which lets Draw be inlined.
	ahead [64]time.Duration
	left  uint
}

// Sampler returns a sampler that draws from the stream.
func (l Latency) Sampler(stream *Stream) Sampler {
	s := Sampler{stream: stream}
	switch {
	case l.P99 > l.P50 || l.Mean > 0:
		s.quantiles = quantilesOf(l)
	case len(l.Samples) > 0:
		s.values = l.Samples
	default:
		s.values = []time.Duration{max(l.Fixed, l.P50)}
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
	switch {
	case s.quantiles == nil:
		pick, _ := bits.Mul64(random, uint64(len(s.values)))
		return s.values[pick]
	case inBody(random):
		return interpolate(&s.quantiles.body, random)
	}
	return s.quantiles.inTail(random)
}

func (s *Sampler) refill() {
	s.left = uint(len(s.ahead))
	switch {
	case s.quantiles != nil:
		s.refillFromTable()
	case len(s.values) > 1 || s.ahead[0] != s.values[0]:
		for i := range s.ahead {
			s.ahead[i] = s.For(s.stream.Uint64())
		}
	}
}

// The first loop calls nothing, which keeps it in registers.
func (s *Sampler) refillFromTable() {
	stream, body, inTails := Stream{state: s.stream.state}, &s.quantiles.body, uint64(0)
	for i := range s.ahead {
		if random := stream.Uint64(); inBody(random) {
			s.ahead[i] = interpolate(body, random)
		} else {
			s.ahead[i], inTails = time.Duration(random), inTails|1<<i
		}
	}
	for s.stream.state = stream.state; inTails != 0; inTails &= inTails - 1 {
		sample := &s.ahead[bits.TrailingZeros64(inTails)]
		*sample = s.quantiles.inTail(uint64(*sample))
	}
}
