package metrics

import (
	"math"
	"time"
)

const (
	recoveredShare   = 0.95
	recoveryRequests = 1000
)

// recovery finds when the last bad span after the last event ends. A span is a
// second, or as many as it takes to hold recoveryRequests.
type recovery struct {
	from           time.Duration
	span, previous outcomes
	badUntil       time.Duration // since from
}

type outcomes struct{ requests, failures int64 }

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
		r.span.requests += requests
		r.span.failures += failures
	}
}

func (r *recovery) reach(now time.Duration) {
	if r.span.requests < recoveryRequests || (now-r.from)%time.Second != 0 {
		return
	}
	if r.span.bad() {
		r.badUntil = now - r.from
	}
	r.previous, r.span = r.span, outcomes{}
}

// seconds returns +Inf if the run ends badly, and NaN if there is nothing to judge.
func (r *recovery) seconds() float64 {
	last, lastBad := r.span, false
	if last.requests < recoveryRequests { // too few to judge alone
		last, lastBad = outcomes{last.requests + r.previous.requests, last.failures + r.previous.failures}, r.previous.bad()
	}
	switch {
	case last.requests == 0:
		return math.NaN()
	case lastBad || last.bad():
		return math.Inf(1)
	}
	return r.badUntil.Seconds()
}
