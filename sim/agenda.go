package sim

import (
	"cmp"
	"slices"
	"time"
)

const (
	nearCapacity = 32
	nearHorizon  = 20 * time.Millisecond
	heapArity    = 4
	// Sequence numbers below this belong to events scheduled with Before.
	ordinarySeq = 1 << 63
)

// Pending is a scheduled event.
type Pending struct {
	At    time.Duration
	seq   uint64
	Event *Event
}

func (p Pending) before(q Pending) bool {
	return p.At < q.At || p.At == q.At && p.seq < q.seq
}

// An Agenda orders events by time, then by when they were scheduled.
//
// The next few events sit in a small sorted array, which beats any tree at that
// size. Distant events, and the excess under overload, go to a heap.
type Agenda struct {
	near  [nearCapacity]Pending // latest first
	nears int
	farAt time.Duration // of far[0], or Never
	far   []Pending
	seq   uint64
}

// A Chooser picks the event to fire next, or reports false to end the run.
// The clock moves to the event's time unless it is already past it. A chooser
// may wait for a wall clock, or try orders that the virtual clock would not.
type Chooser func(*Agenda) (Pending, bool)

// Earliest returns the event that the virtual clock would fire.
func (a *Agenda) Earliest() (Pending, bool) {
	switch {
	case a.nears > 0 && (len(a.far) == 0 || a.near[a.nears-1].before(a.far[0])):
		return a.near[a.nears-1], true
	case len(a.far) > 0:
		return a.far[0], true
	}
	return Pending{}, false
}

// Choices returns the events that no other precedes in their lane, earliest first.
func (a *Agenda) Choices() []Pending {
	all := slices.Concat(a.near[:a.nears], a.far)
	slices.SortFunc(all, func(p, q Pending) int {
		return cmp.Or(cmp.Compare(p.At, q.At), cmp.Compare(p.seq, q.seq))
	})
	taken := map[uint64]bool{}
	return slices.DeleteFunc(all, func(p Pending) bool {
		blocked := taken[p.Event.Lane]
		taken[p.Event.Lane] = p.Event.Lane != 0
		return blocked
	})
}

func (a *Agenda) push(at, now time.Duration, e *Event) {
	a.seq++
	p := Pending{at, ordinarySeq + a.seq, e}
	i := a.nears
	if uint(i) >= nearCapacity || at-now > nearHorizon {
		a.pushFar(p)
		return
	}
	a.nears++
	for ; i > 0 && a.near[i-1].At <= at; i-- {
		a.near[i] = a.near[i-1]
	}
	a.near[i] = p
}

func (a *Agenda) pushFirst(at time.Duration, e *Event) {
	a.seq++
	a.pushFar(Pending{at, a.seq, e})
}

func (a *Agenda) pop() (time.Duration, *Event) {
	if i := a.nears - 1; uint(i) < nearCapacity && a.near[i].At < a.farAt {
		a.nears = i
		return a.near[i].At, a.near[i].Event
	}
	return a.popSlow()
}

func (a *Agenda) popSlow() (time.Duration, *Event) {
	p, ok := a.Earliest()
	switch {
	case !ok:
	case len(a.far) > 0 && a.far[0].seq == p.seq:
		a.removeFar(0)
	default:
		a.nears--
	}
	return p.At, p.Event
}

func (a *Agenda) choose(chooser Chooser) (time.Duration, *Event) {
	p, ok := chooser(a)
	if !ok {
		return 0, nil
	}
	if i := slices.Index(a.near[:a.nears], p); i >= 0 {
		a.nears = len(slices.Delete(a.near[:a.nears], i, i+1))
	} else {
		a.removeFar(slices.Index(a.far, p))
	}
	return p.At, p.Event
}

// The heap is written out because container/heap allocates for each value pushed.

func (a *Agenda) pushFar(p Pending) {
	a.far = append(a.far, p)
	a.raise(len(a.far)-1, p)
}

// removeFar sinks the hole at i to a leaf, and fills it with the last event.
func (a *Agenda) removeFar(i int) {
	n := len(a.far) - 1
	last, heap := a.far[n], a.far[:n]
	a.far = heap
	if i == n {
		if n == 0 {
			a.farAt = Never
		}
		return
	}
	for first := i*heapArity + 1; first < n; first = i*heapArity + 1 {
		least := first
		for c := first + 1; c < min(first+heapArity, n); c++ {
			if heap[c].before(heap[least]) {
				least = c
			}
		}
		heap[i], i = heap[least], least
	}
	a.raise(i, last)
}

func (a *Agenda) raise(i int, p Pending) {
	for i > 0 {
		parent := (i - 1) / heapArity
		if !p.before(a.far[parent]) {
			break
		}
		a.far[i], i = a.far[parent], parent
	}
	a.far[i] = p
	a.farAt = a.far[0].At
}
