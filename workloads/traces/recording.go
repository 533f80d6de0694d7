package traces

import (
	"cmp"
	"time"
)

// A Recording is a trace's requests, parsed and packed.
type Recording struct {
	Report
	// Timed is false if the trace has only an order, and no times.
	Timed bool
	// Last is the time from the first request to the last, Tick the resolution of those times, and
	// LeastGap the shortest step between two that differ.
	Last, Tick, LeastGap time.Duration

	// runs has each id, action and count; instants has each time's step from the last, and its requests.
	runs, instants spool
	open           struct {
		at       time.Duration
		requests int64
	}
	first, step time.Duration // step divides every gap
	times       int64
}

const (
	actionBits = 2
	repeated   = 1 << actionBits
	idShift    = actionBits + 1
)

// add takes requests in order of time.
func (r *Recording) add(at time.Duration, id uint32, action Action, count int64) {
	if r.Requests == 0 {
		r.first, r.open.at, r.times = at, at, 1
		r.instants.put(0)
	} else if gap := at - r.open.at; gap > 0 {
		r.instants.put(uint64(r.open.requests))
		r.instants.put(uint64(gap))
		r.open.at, r.open.requests, r.times = at, 0, r.times+1
		r.step, r.LeastGap = gcd(gap, r.step), min(cmp.Or(r.LeastGap, gap), gap)
	}
	r.Requests, r.open.requests = r.Requests+count, r.open.requests+count
	if word := uint64(id)<<idShift | uint64(action); count == 1 {
		r.runs.put(word)
	} else {
		r.runs.put(word | repeated)
		r.runs.put(uint64(count))
	}
}

func gcd(a, b time.Duration) time.Duration {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (r *Recording) err() error {
	if r.runs.err == nil && r.instants.err == nil {
		return nil
	}
	return spoolError(cmp.Or(r.runs.err, r.instants.err))
}

// finish finds the tick: the last decimal place that the times use. Only a csv's may be over a
// second, and only with enough times on that step to rule out chance.
func (r *Recording) finish() error {
	r.instants.put(uint64(r.open.requests))
	r.Last = r.open.at - r.first
	for r.Tick = time.Second; r.first%r.Tick != 0 || r.step%r.Tick != 0; {
		r.Tick /= 10
	}
	if wholeMinutes := r.first%time.Minute == 0 && r.step == time.Minute; r.Format == "csv" && r.step > time.Second && (r.times >= 10 || wholeMinutes) {
		r.Tick = r.step
	}
	return r.err()
}
