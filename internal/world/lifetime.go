package world

import (
	"math"

	"example.com/cachelab/sim"
)

// A lifetime is the theory of one cache key under Poisson traffic, in seconds.
//
// The key is filled by a read, and the entry lives until a write removes it, it
// is evicted, its TTL ends or, once it is no longer fresh, a read replaces it.
// Each of these has a constant hazard over a range of ages, so the chance of
// reaching an age is piecewise exponential.
type lifetime struct {
	reads    float64 // a second
	removals float64 // a second, by writes
	refills  bool    // a write puts a new entry in place of the one it removes
	fresh    float64 // the age at which reads start to refresh the entry
	ttl      float64
	// evictAfter is the idle time at which LRU evicts, taken to be the same for
	// every key (Che, Tung and Wang, 2002).
	evictAfter float64
}

// forever stands in for "no limit", and keeps the arithmetic finite.
const forever = 1e18

// A stage is a range of ages with one hazard.
type stage struct {
	from, length, hazard float64
	time                 float64 // that an entry is expected to spend in it
}

func (l lifetime) stages() (stages [3]stage) {
	edges := [...]float64{0, min(l.fresh, l.evictAfter, l.ttl), min(max(l.fresh, l.evictAfter), l.ttl), l.ttl}
	alive := 1.0
	for i := range stages {
		s := stage{from: edges[i], length: edges[i+1] - edges[i], hazard: l.removals}
		if s.length <= 0 {
			continue
		}
		if s.from >= l.fresh {
			s.hazard += l.reads
		}
		if s.from >= l.evictAfter && l.reads == 0 {
			break
		} else if s.from >= l.evictAfter {
			// The hazard that gives LRU its exact mean life of (e^x - 1)/reads.
			x := l.reads * l.evictAfter
			s.hazard += l.reads / max(math.Expm1(x)-x, x*x/2)
		}
		if s.time = alive * s.length; s.hazard > 0 {
			ends := -math.Expm1(-s.hazard * s.length)
			s.time, alive = alive*ends/s.hazard, alive*(1-ends)
		}
		stages[i] = s
	}
	return stages
}

// mean returns an entry's expected life, and how much of that it is fresh.
func (l lifetime) mean() (life, fresh float64) {
	for _, s := range l.stages() {
		if life += s.time; s.from < l.fresh {
			fresh += s.time
		}
	}
	return life, fresh
}

// presence returns the share of time that the key holds an entry. From one
// fill to the next is the fresh life and then the wait for whatever fills it.
func (l lifetime) presence() float64 {
	if l.refills && l.removals > 0 {
		life, fresh := l.mean()
		return life / (fresh + max(0, 1-l.removals*fresh)/(l.reads+l.removals))
	}
	if l.reads == 0 {
		return 0
	}
	life, fresh := l.mean()
	return min(1, life/(fresh+1/l.reads))
}

// drawAge returns the age of an entry that is found present.
func (l lifetime) drawAge(stream *sim.Stream) float64 {
	stages := l.stages()
	pick := stream.Float64() * (stages[0].time + stages[1].time + stages[2].time)
	for _, s := range stages {
		if pick -= s.time; pick < 0 {
			return s.from + drawBelow(stream, s.hazard, s.length)
		}
	}
	return 0
}

// drawIdle returns the time since the last read of an entry of that age.
func (l lifetime) drawIdle(stream *sim.Stream, age float64) float64 {
	switch {
	case age > l.fresh: // a read since would have refreshed it
		return min(age, age-l.fresh+stream.ExpFloat64()/l.reads)
	case age > l.evictAfter:
		return drawBelow(stream, l.reads, l.evictAfter)
	}
	return min(age, stream.ExpFloat64()/l.reads)
}

// drawBelow draws from an exponential distribution cut off at limit.
func drawBelow(stream *sim.Stream, rate, limit float64) float64 {
	if rate == 0 {
		return stream.Float64() * limit
	}
	return -math.Log1p(stream.Float64()*math.Expm1(-rate*limit)) / rate
}
