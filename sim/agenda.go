package sim

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

const (
	nearBits     = 6
	nearCapacity = 1 << nearBits
	nearHorizon  = 20 * time.Millisecond
	lastNearTime = Never>>nearBits - 1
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
	// order has a time and a place in near for each near event, latest first.
	// One word each makes them cheap to move.
	order [nearCapacity]int64
	nears int
	near  [nearCapacity]Pending
	taken uint64 // the places in near that are in use

	farAt time.Duration // of far[0], or Never
	far   []Pending
	seq   uint64
}

// A Chooser picks the event to fire next, or reports false to end the run.
// The clock moves to the event's time unless it is already past it. A chooser
// may wait for a wall clock, or try orders that the virtual clock would not.
type Chooser func(*Agenda) (Pending, bool)

func (a *Agenda) nearAt(i int) *Pending { return &a.near[a.order[i]&(nearCapacity-1)] }

// Earliest returns the event that the virtual clock would fire.
func (a *Agenda) Earliest() (Pending, bool) {
	switch {
	case a.nears > 0 && (len(a.far) == 0 || a.nearAt(a.nears-1).before(a.far[0])):
		return *a.nearAt(a.nears - 1), true
	case len(a.far) > 0:
		return a.far[0], true
	}
	return Pending{}, false
}

// Choices returns the events that no other precedes in their lane, earliest first.
func (a *Agenda) Choices() []Pending {
	all := slices.Clone(a.far)
	for i := range a.nears {
		all = append(all, *a.nearAt(i))
	}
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
	i := a.nears
	if uint(i) >= nearCapacity || at > min(now+nearHorizon, lastNearTime) {
		a.pushFar(Pending{at, ordinarySeq + a.seq, e})
		return
	}
	place := bits.TrailingZeros64(^a.taken) & (nearCapacity - 1)
	p := &a.near[place]
	p.At, p.seq, p.Event = at, ordinarySeq+a.seq, e
	a.nears, a.taken = i+1, a.taken|1<<place
	for later := int64(at+1) << nearBits; i > 0 && a.order[i-1] < later; i-- {
		a.order[i] = a.order[i-1]
	}
	a.order[i] = int64(at)<<nearBits | int64(place)
}

func (a *Agenda) pushFirst(at time.Duration, e *Event) {
	a.seq++
	a.pushFar(Pending{at, a.seq, e})
}

// popNear takes the earliest event in the usual case, and otherwise returns nil.
func (a *Agenda) popNear() *Pending {
	i := uint(a.nears - 1)
	if i >= nearCapacity || a.order[i]>>nearBits >= int64(a.farAt) {
		return nil
	}
	place := a.order[i] & (nearCapacity - 1)
	a.nears, a.taken = int(i), a.taken&^(1<<place)
	return &a.near[place]
}

func (a *Agenda) remove(p Pending) {
	if len(a.far) > 0 && a.far[0] == p {
		a.removeFar(0)
		return
	}
	for i := a.nears - 1; i >= 0; i-- {
		if *a.nearAt(i) == p {
			a.taken &^= 1 << (a.order[i] & (nearCapacity - 1))
			a.nears = len(slices.Delete(a.order[:a.nears], i, i+1))
			return
		}
	}
	a.removeFar(slices.Index(a.far, p))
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
