package explore

import (
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// With bounded pauses, whatever is under way has a timer. Requests, jobs and faults may still come at any time.

func holdTimer(key strategies.Key) hash { return keyID(key).with(hash(endHold)) }

// timerOf returns the id of the timer that an action waits for. There may be no such timer.
func (w *world) timerOf(s *state, a action) hash {
	switch a.kind {
	case proceed:
		return s.procs[a.of].actor.id.with(bit(s.procs[a.of].waitsFor(sleeping)))
	case deliver, ripen:
		return hash(a.kind).withInt(s.queue[a.of].number)
	case notify, replicate:
		return hash(a.kind).withInt(a.of)
	case endHold:
		return holdTimer(s.redis.view[a.of].Key)
	case expireLock:
		return hash(s.redis.view[a.of].Token).with(keyID(s.redis.view[a.of].Key))
	default:
		return anyTime
	}
}

// endsTimer is timerOf, but that a reply comes within a pause, which goes on until the process's next call has its effect.
func (w *world) endsTimer(s *state, a action) hash {
	if a.kind == proceed && s.procs[a.of].reply != nil {
		return anyTime
	}
	return w.timerOf(s, a)
}

func (w *world) timers(s *state) (all []timer) {
	add := func(kind actionKind, of int, span timer) {
		span.id = w.timerOf(s, action{kind: kind, of: of})
		all = append(all, span)
	}
	pause := timer{most: w.MaxPause}
	for i := range s.procs {
		switch p := &s.procs[i]; {
		case p.waitsFor(sleeping):
			add(proceed, i, timer{least: p.at.call.delay, most: p.at.call.delay})
		case started(p) && !p.waitsFor(awaiting):
			add(proceed, i, pause)
		}
	}
	for i, m := range s.queue {
		if m.wait.least > 0 {
			add(ripen, i, m.wait)
		} else if deliverable(s, i) {
			add(deliver, i, pause)
		}
	}
	for i := range s.instances {
		if len(s.instances[i].notices) > 0 {
			add(notify, i, pause)
		}
	}
	if s.truth.view.lagging {
		add(replicate, 0, pause)
	}
	for i, key := range s.redis.view {
		if key.Entry.Held {
			add(endHold, i, timer{least: key.HoldLeft, most: key.HoldLeft})
		}
		if key.TokenLeft > 0 && w.may(s, lockExpiry) {
			add(expireLock, i, timer{least: key.TokenLeft, most: sim.Never})
		}
	}
	return all
}
