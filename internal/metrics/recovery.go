package metrics

import (
	"math"
	"time"

	"example.com/cachelab/sim"
)

const (
	recoveredShare   = 0.95
	recoveryRequests = 1000
)

// recovery finds the last bad second after the last event. A second is judged
// together with as many later ones as it takes to hold recoveryRequests.
type recovery struct {
	from     time.Duration
	second   outcomes            // the one being counted
	unjudged sim.Queue[outcomes] // earlier ones that had requests
	sum      outcomes            // of those

	judged, lastBad bool
	badUntil        time.Duration // since from
}

type outcomes struct {
	requests, failures int64
	until              time.Duration // since from
}

func (o outcomes) bad() bool {
	return float64(o.requests-o.failures) < recoveredShare*float64(o.requests)
}

func (r *recovery) nextEdge(now time.Duration) time.Duration {
	if now < r.from {
		return r.from
	}
	return r.from + nextMultiple(now-r.from, time.Second)
}

func (r *recovery) count(periodFrom time.Duration, requests, failures int64) {
	if periodFrom >= r.from {
		r.second.requests += requests
		r.second.failures += failures
	}
}

func (r *recovery) reach(now time.Duration, last bool) {
	if r.second.requests == 0 || (now-r.from)%time.Second != 0 && !last {
		return
	}
	r.second.until = now - r.from
	r.unjudged.Push(r.second)
	r.sum.requests, r.sum.failures, r.second = r.sum.requests+r.second.requests, r.sum.failures+r.second.failures, outcomes{}
	for r.sum.requests >= recoveryRequests {
		oldest := r.unjudged.Pop()
		if r.judged, r.lastBad = true, r.sum.bad(); r.lastBad {
			r.badUntil = oldest.until
		}
		r.sum.requests, r.sum.failures = r.sum.requests-oldest.requests, r.sum.failures-oldest.failures
	}
}

// seconds returns +Inf if the run ends badly, and NaN if there is nothing to judge.
func (r *recovery) seconds() float64 {
	switch {
	case !r.judged && r.sum.requests == 0:
		return math.NaN()
	// The last few requests can't prove a recovery alone, but they can disprove one.
	case r.lastBad || r.sum.bad() && (!r.judged || float64(r.sum.failures) > (1-recoveredShare)*recoveryRequests):
		return math.Inf(1)
	}
	return r.badUntil.Seconds()
}
