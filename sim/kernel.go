// Package sim is a discrete-event kernel: a virtual clock, events, blocking
// processes, named random streams and latency distributions.
//
// One process or event runs at a time, so simulated code needs no locks. There
// is no scheduler goroutine: a process that blocks fires events on its own
// stack until some process is ready, and switches only if that is another one.
// A process gets a stack only when its body starts, and one that has just been
// vacated is taken over without a switch.
package sim

import (
	"errors"
	"math"
	"time"
)

// Never is later than any event. Times are durations since the start of a run.
const Never time.Duration = math.MaxInt64

const (
	eventsPerPulse = 1 << 12
	// 16 million events at one instant is far more than a full backlog can cause.
	stalledPulses = 1 << 12
)

// ErrStalled ends a run whose events keep firing at one instant.
var ErrStalled = errors.New("the simulated clock stopped advancing")

// A Kernel holds the clock and everything that waits for it. It runs once.
type Kernel struct {
	// Pace, if set, is called before each event, and may wait for a wall clock to reach
	// Next. It may schedule events, and reports false to end the run.
	Pace func() bool
	// Pulse, if set, is called every few thousand events. An error ends the run.
	Pulse func() error

	now       time.Duration
	deadlines deadlines
	sleepers  Pool[sleeper]

	procs                 []*Proc
	firstReady, lastReady *Proc
	frozen                map[Owner][]*Proc // with those that are ready meanwhile
	main                  stack             // of the caller of Run
	stacks                Pool[stack]
	unwinding             *stack // the next that close ends

	untilPulse  int
	lastPulseAt time.Duration
	stillPulses int

	stopped, closing bool
	err              error

	agenda agenda
}

// New returns a kernel at time zero.
func New() *Kernel {
	k := &Kernel{untilPulse: eventsPerPulse, agenda: newAgenda()}
	k.deadlines.init(k)
	k.sleepers.New, k.stacks.New = newSleeper, k.newStack
	return k
}

// Now returns the current time.
func (k *Kernel) Now() time.Duration { return k.now }

// At schedules an event, after those already scheduled for that time.
// A time in the past means now. The function must not block.
func (k *Kernel) At(at time.Duration, fire func()) { k.agenda.push(max(at, k.now), k.now, fire) }

// Again is At, but quicker for the one event of a run that is scheduled most, such as the next arrival.
func (k *Kernel) Again(at time.Duration, fire func()) {
	if a := &k.agenda; a.lead.at == Never && at != Never {
		a.seq++
		a.lead = event{max(at, k.now), ordinarySeq + a.seq, fire}
	} else {
		k.At(at, fire)
	}
}

// Before schedules an event ahead of every one that At schedules for the same time.
// It suits the edges of half-open spans.
func (k *Kernel) Before(at time.Duration, fire func()) { k.agenda.pushFirst(max(at, k.now), fire) }

// Next returns the time of the next event, and false if there is none.
func (k *Kernel) Next() (time.Duration, bool) { return k.agenda.next() }

// Stop ends the run once the current event or process gives way.
// Run returns the first error that Stop was given.
func (k *Kernel) Stop(err error) {
	if k.err == nil {
		k.err = err
	}
	k.stopped = true
}

// Run fires events until none is left or Stop is called, then unwinds the
// processes that still wait. A panic in simulated code comes back as a *PanicError.
func (k *Kernel) Run() error {
	defer k.close()
	k.guard(func() { k.suspend(&k.main) })
	return k.err
}

// nextReady fires events until a process can run. It returns nil at the end.
func (k *Kernel) nextReady() *Proc {
	for !k.stopped {
		if p := k.firstReady; p != nil {
			k.firstReady, p.nextReady = p.nextReady, nil
			if k.frozen != nil && k.holdIfFrozen(p) {
				continue
			}
			if !p.inPrelude || p.runPrelude() {
				return p
			}
			continue
		}
		if k.untilPulse--; k.untilPulse == 0 {
			k.pulse()
			continue
		}
		if k.Pace != nil && !k.Pace() {
			break
		}
		var fire func()
		switch a := &k.agenda; {
		case a.lead.at < min(a.firstAt, a.far.firstAt):
			k.now, fire = a.popLead()
		case a.firstAt < min(a.lead.at, a.far.firstAt):
			k.now, fire = a.popNear()
		default:
			if _, more := a.next(); !more {
				k.stopped = true
				return nil
			}
			k.now, fire = a.popAny()
		}
		fire()
	}
	k.stopped = true
	return nil
}

func (k *Kernel) makeReady(p *Proc) {
	if k.firstReady == nil {
		k.firstReady = p
	} else {
		k.lastReady.nextReady = p
	}
	k.lastReady = p
}

func (k *Kernel) pulse() {
	k.untilPulse = eventsPerPulse
	if k.now != k.lastPulseAt {
		k.lastPulseAt, k.stillPulses = k.now, 0
	} else if k.stillPulses++; k.stillPulses == stalledPulses {
		k.Stop(ErrStalled)
	}
	if k.Pulse != nil {
		if err := k.Pulse(); err != nil {
			k.Stop(err)
		}
	}
}
