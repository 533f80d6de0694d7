package sim

import "time"

const heapArity = 4

// An eventHeap is written out because container/heap allocates for each value pushed.
type eventHeap struct {
	firstAt time.Duration // Never if it is empty
	events  []event
}

func (h *eventHeap) push(e event) {
	h.events = append(h.events, e)
	h.raise(len(h.events)-1, e)
}

// pop sinks the hole at the top to a leaf, and fills it with the last event.
func (h *eventHeap) pop() (at time.Duration, fire func()) {
	n := len(h.events) - 1
	first, last, events := h.events[0], h.events[n], h.events[:n]
	if h.events = events; n == 0 {
		h.firstAt = Never
		return first.at, first.fire
	}
	hole := 0
	for child := 1; child < n; child = hole*heapArity + 1 {
		least := child
		for c := child + 1; c < min(child+heapArity, n); c++ {
			if events[c].before(&events[least]) {
				least = c
			}
		}
		events[hole], hole = events[least], least
	}
	h.raise(hole, last)
	return first.at, first.fire
}

func (h *eventHeap) raise(i int, e event) {
	for i > 0 {
		parent := (i - 1) / heapArity
		if !e.before(&h.events[parent]) {
			break
		}
		h.events[i], i = h.events[parent], parent
	}
	h.events[i] = e
	h.firstAt = h.events[0].at
}
