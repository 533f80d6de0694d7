package explore

import (
	"slices"
	"time"

	"example.com/cachelab/sim"
)

// A timer says that something must happen, within a span of time from when it became possible.
type timer struct {
	id          hash
	least, most time.Duration
}

// A zone is all the times that the timers can have left, given the order of the steps so far.
// It is a state class of Berthomieu and Diaz (IEEE TSE, 1991), and is never changed.
type zone struct {
	// ids starts with that of the present moment.
	ids []hash
	// bounds has, at i*len(ids)+j, the most by which i can come after j.
	bounds []time.Duration
}

const now, anyTime hash = 1, 0

func newZone() *zone { return &zone{[]hash{now}, []time.Duration{0}} }

func (z *zone) bound(i, j int) time.Duration { return z.bounds[i*len(z.ids)+j] }

func plus(a, b time.Duration) time.Duration {
	if a == sim.Never || b == sim.Never {
		return sim.Never
	}
	return a + b
}

func (z *zone) id() (h hash) {
	for _, b := range z.bounds {
		h = h.with(hash(b))
	}
	return h
}

// allows reports whether a timer can be the first to run out.
func (z *zone) allows(id hash) bool {
	first := slices.Index(z.ids, id)
	for i := 1; i < len(z.ids) && first > 0; i++ {
		if z.bound(i, first) < 0 {
			return false
		}
	}
	return true
}

// after returns the zone as of the moment when a timer, or something that has none, comes first.
func (z *zone) after(id hash) *zone {
	if !slices.Contains(z.ids, id) {
		id = anyTime
		z = z.arrange(append(z.timers(), timer{anyTime, 0, sim.Never}))
	}
	first := slices.Index(z.ids, id)
	places := []int{first}
	for i := 1; i < len(z.ids); i++ {
		if i != first {
			places = append(places, i)
		}
	}
	next := &zone{make([]hash, len(places)), make([]time.Duration, len(places)*len(places))}
	for b, j := range places {
		next.ids[b] = z.ids[j]
		firstAfter := sim.Never // the most by which the first can come after j, now that no other precedes it
		for _, i := range places {
			firstAfter = min(firstAfter, z.bound(i, j))
		}
		for a, i := range places {
			next.bounds[a*len(places)+b] = min(z.bound(i, j), plus(z.bound(i, first), firstAfter))
		}
	}
	next.ids[0] = now
	return next
}

func (z *zone) timers() (all []timer) {
	for _, id := range z.ids[1:] {
		all = append(all, timer{id: id})
	}
	return all
}

func (z *zone) without(id hash) *zone {
	return z.arrange(slices.DeleteFunc(z.timers(), func(t timer) bool { return t.id == id }))
}

// arrange returns the zone of just these timers. Those that it has go on running, and the others start now.
func (z *zone) arrange(timers []timer) *zone {
	n := 1 + len(timers)
	next := &zone{append(make([]hash, 0, n), now), make([]time.Duration, n*n)}
	// A new timer is the present moment, moved by its span.
	places, spans := make([]int, n), make([]timer, n)
	for i, t := range timers {
		if next.ids = append(next.ids, t.id); slices.Contains(z.ids, t.id) {
			places[1+i] = slices.Index(z.ids, t.id)
		} else {
			spans[1+i] = t
		}
	}
	for a := range n {
		for b := range n {
			if a != b {
				next.bounds[a*n+b] = plus(plus(z.bound(places[a], places[b]), spans[a].most), -spans[b].least)
			}
		}
	}
	return next
}
