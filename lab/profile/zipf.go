package profile

import (
	"math"

	"example.com/cachelab/workloads"
)

// A line through the ranked counts misjudges skew: sorting turns chance into
// rank, and keys that were never read are missing. So this file asks which Zipf
// law would show, in as many reads, the same number of keys and the same sum of
// c·ln c over their counts c. Each row's count is taken to be Poisson.

// A band is neighbouring ranks, each of which expects about the same count.
type band struct{ ranks, mean float64 }

func bandsOf(rows, skew, total float64) (bands []band) {
	var sum float64
	for first := 1.0; first <= rows; {
		width := min(max(1, math.Floor(first/24)), rows+1-first)
		bands = append(bands, band{width, math.Pow(first+(width-1)/2, -skew)})
		sum, first = sum+width*bands[len(bands)-1].mean, first+width
	}
	for i := range bands {
		bands[i].mean *= total / sum
	}
	return bands
}

// solve finds where a condition stops holding, given that it holds up to some point.
func solve(low, high float64, holds func(float64) bool) float64 {
	for range 20 {
		if middle := (low + high) / 2; holds(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return (low + high) / 2
}

// A sample is what a trace shows of its keys' popularity.
type sample struct{ keys, total, concentration float64 }

func xLogX(x float64) float64 { return x * math.Log(max(x, 1)) }

func sampleOf(counts tally) (s sample) {
	for _, group := range counts {
		keys, count := float64(group.keys), float64(group.value)
		s = sample{s.keys + keys, s.total + keys*count, s.concentration + keys*xLogX(count)}
	}
	return s
}

// rows returns how many it takes to show the sample's keys. At a high skew no number
// may be enough, and it stops at one that still runs quickly.
func (s sample) rows(skew float64) float64 {
	most := min(1000*s.keys, max(1e7, 10*s.keys), workloads.MaxRows)
	return s.keys * math.Exp(solve(0, math.Log(most/s.keys), func(growth float64) bool {
		seen := 0.5 // so that a trace which shows every row is given no more
		for _, b := range bandsOf(s.keys*math.Exp(growth), skew, s.total) {
			seen -= b.ranks * math.Expm1(-b.mean)
		}
		return seen < s.keys
	}))
}

// poisson returns, for a count c of that mean, the mean and variance of c·ln c, and its covariance with c.
func poisson(mean float64) (expected, variance, covariance float64) {
	if mean > 30 {
		slope := math.Log(mean) + 1
		return xLogX(mean) + 0.5 + 1/(12*mean), slope*slope*mean + 0.5, slope * mean
	}
	for c, chance := 1.0, math.Exp(-mean)*mean; c <= mean || chance > 1e-14*min(1, mean*mean); c, chance = c+1, chance*mean/(c+1) {
		y := xLogX(c)
		expected, variance, covariance = expected+chance*y, variance+chance*y*y, covariance+chance*y*(c-mean)
	}
	return expected, variance - expected*expected, covariance
}

// expect returns the concentration that a skew would give, and its deviation among samples with the same total and keys.
func (s sample) expect(skew float64) (concentration, deviation float64) {
	// Sums of covariances between y, which is c·ln c; c; and k, which is whether c > 0.
	var yy, yc, yk, ck, kk float64
	for _, b := range bandsOf(s.rows(skew), skew, s.total) {
		expected, variance, covariance := poisson(b.mean)
		unseen := b.ranks * math.Exp(-b.mean)
		concentration, yy, yc = concentration+b.ranks*expected, yy+b.ranks*variance, yc+b.ranks*covariance
		yk, ck, kk = yk+unseen*expected, ck+unseen*b.mean, kk-unseen*math.Expm1(-b.mean)
	}
	yy, yk, kk = yy-yc*yc/s.total, yk-yc*ck/s.total, kk-ck*ck/s.total
	if kk > 1 {
		yy -= yk * yk / kk
	}
	return concentration, math.Sqrt(max(yy, 0))
}

const highestSkew = 8

// skew returns the estimate, and an interval of about 95%. If that reaches zero, the simpler answer stands: uniform.
func (s sample) skew() (estimate, low, high float64) {
	at := func(deviations float64) float64 {
		return solve(0, highestSkew, func(skew float64) bool {
			concentration, deviation := s.expect(skew)
			return concentration+deviations*deviation < s.concentration
		})
	}
	if low, high = at(2), at(-2); low < 1e-3 {
		return 0, 0, high
	}
	return at(0), low, high
}
