package story

import (
	"slices"

	"example.com/cachelab/strategies"
)

// This file has what a Tracer remembers.

// A hop is one move of a value: out of the database, into Redis, or out of it again.
type hop struct {
	*Event
	version uint64
	from    *hop // nil if it starts here, or came from before the run
}

func (h *hop) origin() *hop {
	for h.from != nil {
		h = h.from
	}
	return h
}

// A write is a change to a row, with all that was done about it.
type write struct {
	actor   *Actor
	helpers []*Actor
	part    uint8
	draft   uint64
	// A write returned when its caller did, or at its commit if nobody was waiting for that.
	commit, returned, failed *Event
	// invalidations are its commands that remove or replace a value, the failed ones too.
	invalidations []*Event
	// handedOff means that a message or a task was left to invalidate, and dropped that it came to nothing.
	handedOff bool
	dropped   *Event
}

// mostEvents bounds what one actor or write keeps, however long it polls or retries.
const mostEvents = 64

func appendBounded[T any](list []T, item T) []T {
	if len(list) == mostEvents {
		list = slices.Delete(list, mostEvents/2, mostEvents/2+1)
	}
	return append(list, item)
}

// An item is a row or a page.
type item struct {
	id    int64
	space strategies.Space
}

func itemOf(key strategies.Key) item { return item{key.ID, key.Space % strategies.Spaces} }

// A history lists an item's writes, in the order of their versions. One that has yet to commit has none.
type history struct {
	changes []change
	heard   map[int]*Event // the latest notice at each instance
}

type change struct {
	version uint64
	*write
}

type versionKey struct {
	item
	version uint64
}

// A version says how its copies came to be where they are.
type version struct {
	stored     []*hop // the latest to each key
	onInstance []*hop // the latest to each instance
	outdatedBy map[uint8]*write
	// used is when it last moved or was said to be held.
	used uint64
}

func (a *Actor) workFor(w *write) {
	if a.write = w; w != nil {
		w.helpers = appendBounded(w.helpers, a)
	}
}

// ownWrite returns a throwaway for an actor that has nothing to do with a write.
func (a *Actor) ownWrite() *write {
	switch {
	case a.write != nil:
	case a.Role == Writer || a.Role == External:
		a.write = &write{actor: a}
	default:
		return &write{actor: a}
	}
	return a.write
}

// replace puts a hop in place of the one that it matches, or else adds it.
func replace(hops []*hop, h *hop, matches func(*hop) bool) []*hop {
	if at := slices.IndexFunc(hops, matches); at >= 0 {
		hops[at] = h
		return hops
	}
	return append(hops, h)
}

func find(hops []*hop, matches func(*hop) bool) *hop {
	for _, h := range slices.Backward(hops) {
		if matches(h) {
			return h
		}
	}
	return nil
}

func storedAt(key strategies.Key) func(*hop) bool {
	return func(h *hop) bool { return h.Command.Key == key }
}

func onInstance(instance int) func(*hop) bool {
	return func(h *hop) bool { return h.Actor.Instance == instance }
}

// source returns how an actor came by a version of a part, or nil if it never asked a server for it.
func (a *Actor) source(version uint64, part uint8) *hop {
	return find(a.got, func(h *hop) bool {
		key := h.Key
		if h.Command != nil {
			key = h.Command.Key
		}
		return h.version == version && (key.Part == part || key.Part == 0)
	})
}
