package sim

import "slices"

// A Pool recycles objects, the most recently used first. Unlike sync.Pool it
// is deterministic and keeps what it has made.
type Pool[T any] struct {
	New func() *T
	all []*T
	// stack has a place for every object, and the free ones in its first places.
	stack []*T
	free  int
}

// Get returns an object as it was put back, or a new one.
func (p *Pool[T]) Get() *T {
	if p.free == 0 {
		return p.grow()
	}
	p.free--
	return p.stack[p.free]
}

func (p *Pool[T]) grow() *T {
	x := p.New()
	p.all, p.stack = append(p.all, x), append(p.stack, nil)
	return x
}

// Put takes an object back.
func (p *Pool[T]) Put(x *T) {
	p.stack[p.free] = x
	p.free++
}

// InUse counts the objects that are out.
func (p *Pool[T]) InUse() int { return len(p.all) - p.free }

// All returns every object, in use or not.
func (p *Pool[T]) All() []*T { return p.all }

// A Queue is first in, first out. The zero value is empty.
type Queue[T any] struct {
	ring        []T // its length is a power of two
	head, count int
}

// Len counts the items.
func (q *Queue[T]) Len() int { return q.count }

// Full reports whether another item would make it grow.
func (q *Queue[T]) Full() bool { return q.count == len(q.ring) }

// Push adds an item at the back.
func (q *Queue[T]) Push(x T) {
	if q.Full() {
		q.ring = slices.Concat(q.ring[q.head:], q.ring[:q.head], make([]T, max(q.count, 1)))
		q.head = 0
	}
	q.ring[(q.head+q.count)&(len(q.ring)-1)] = x
	q.count++
}

// Front returns the oldest item. The queue must not be empty.
func (q *Queue[T]) Front() T { return q.ring[q.head] }

// At returns the i-th oldest item.
func (q *Queue[T]) At(i int) T { return q.ring[(q.head+i)&(len(q.ring)-1)] }

// Pop removes and returns the oldest item.
func (q *Queue[T]) Pop() T {
	x := q.Front()
	q.head = (q.head + 1) & (len(q.ring) - 1)
	q.count--
	return x
}

// A Signal wakes the processes that wait for it. The zero value is ready to use.
type Signal struct{ tickets []Ticket }

// Wait blocks p until the next Broadcast.
func (s *Signal) Wait(p *Proc) error {
	if len(s.tickets) == cap(s.tickets) {
		// Interrupted waiters would otherwise pile up for as long as the signal is silent.
		s.tickets = slices.DeleteFunc(s.tickets, func(t Ticket) bool { return !t.Awaited() })
		s.tickets = slices.Grow(s.tickets, len(s.tickets))
	}
	s.tickets = append(s.tickets, p.Ticket())
	return p.Wait()
}

// Broadcast wakes the waiters, in the order they came.
func (s *Signal) Broadcast() {
	for _, t := range s.tickets {
		t.Wake()
	}
	s.tickets = s.tickets[:0]
}

// A Semaphore hands out places, first come first served.
type Semaphore struct {
	Free    int
	waiting Queue[Ticket]
}

// Acquire blocks p until it has a place.
func (s *Semaphore) Acquire(p *Proc) error {
	if s.Free > 0 {
		s.Free--
		return nil
	}
	s.dropDeparted()
	s.waiting.Push(p.Ticket())
	return p.Wait()
}

// Release gives a place to the next in line.
func (s *Semaphore) Release() {
	if s.dropDeparted(); s.waiting.Len() > 0 {
		s.waiting.Pop().Wake()
	} else {
		s.Free++
	}
}

func (s *Semaphore) dropDeparted() {
	for s.waiting.Len() > 0 && !s.waiting.Front().Awaited() {
		s.waiting.Pop()
	}
}
