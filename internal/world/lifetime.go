package world

import (
	"math"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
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

func (l lifetime) under(put *strategies.Put) lifetime {
	l.ttl, l.fresh = forever, forever
	if put.TTL > 0 {
		l.ttl = put.TTL.Seconds()
	}
	if put.Entry.FreshUntil > 0 {
		l.fresh = put.Entry.FreshUntil.Seconds()
	}
	return l
}

func (l lifetime) at(reads, changes float32, sharedBy int) lifetime {
	l.reads, l.removals = float64(reads)/float64(sharedBy), float64(changes)
	return l
}

// mostPresence is a bound on the presence at those rates: the fills a second, times the longest
// mean life. Most keys of a large table are all but surely absent, and it settles them cheaply.
func (l *lifetime) mostPresence(reads, removals float64) float64 {
	const rounding = 1 + 1e-9
	life := l.ttl
	if x := reads * l.evictAfter; x < 0.5 && l.evictAfter*(1+2*x) < life {
		life = l.evictAfter * (1 + 2*x)
	}
	if l.refills {
		reads += removals
	}
	return reads * life * rounding
}

// A stage is a range of ages with one hazard.
type stage struct {
	from, length, hazard float64
	ends                 float64 // the chance that an entry which reaches it ends in it
	time                 float64 // that an entry is expected to spend in it
}

// A fate is a lifetime, worked out.
type fate struct {
	lifetime
	stages [3]stage
	// life is an entry's expected life, and freshLife how much of that it is fresh.
	life, freshLife float64
}

// of makes it the fate of l, which often it already is.
func (f *fate) of(l lifetime) *fate {
	if l == f.lifetime {
		return f
	}
	*f = fate{lifetime: l}
	edges := [...]float64{0, min(l.fresh, l.evictAfter, l.ttl), min(max(l.fresh, l.evictAfter), l.ttl), l.ttl}
	alive := 1.0
	for i := range f.stages {
		s := &f.stages[i]
		if s.from, s.length, s.hazard = edges[i], edges[i+1]-edges[i], l.removals; s.length <= 0 {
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
			s.ends = -math.Expm1(-s.hazard * s.length)
			s.time, alive = alive*s.ends/s.hazard, alive*(1-s.ends)
		}
		if f.life += s.time; s.from < l.fresh {
			f.freshLife += s.time
		}
	}
	return f
}

// presence returns the share of time that the key holds an entry. From one
// fill to the next is the fresh life and then the wait for whatever fills it.
func (f *fate) presence() float64 {
	switch {
	case f.refills && f.removals > 0:
		return f.life / (f.freshLife + max(0, 1-f.removals*f.freshLife)/(f.reads+f.removals))
	case f.reads == 0:
		return 0
	}
	return min(1, f.life/(f.freshLife+1/f.reads))
}

// drawAge returns the age of an entry that is found present.
func (f *fate) drawAge(stream *sim.Stream) float64 {
	pick := stream.Float64() * f.life
	for i := range f.stages {
		s := &f.stages[i]
		if pick -= s.time; pick < 0 {
			return s.from + s.draw(stream)
		}
	}
	return 0
}

// drawIdle returns the time since the last read of an entry of that age.
func (l *lifetime) drawIdle(stream *sim.Stream, age float64) float64 {
	switch {
	case age > l.fresh: // a read since would have refreshed it
		return min(age, age-l.fresh+stream.ExpFloat64()/l.reads)
	case age > l.evictAfter:
		unread := stage{length: l.evictAfter, hazard: l.reads, ends: -math.Expm1(-l.reads * l.evictAfter)}
		return unread.draw(stream)
	}
	return min(age, stream.ExpFloat64()/l.reads)
}

// draw returns a time within the stage, from an exponential distribution that is cut off at its end.
func (s *stage) draw(stream *sim.Stream) float64 {
	if s.hazard == 0 {
		return stream.Float64() * s.length
	}
	return -math.Log1p(stream.Float64()*-s.ends) / s.hazard
}
