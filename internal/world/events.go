package world

import (
	"fmt"
	"time"

	"example.com/cachelab/sim"
)

// An Event is one [[event]] table.
type Event struct {
	Kind EventKind
	EventSettings
}

// An EventKind declares one kind of event.
type EventKind struct {
	Name, Summary string
	New           func() EventSettings
}

// EventSettings is a pointer to a struct of an event's keys.
type EventSettings interface {
	Base() *EventCommon
	// Span returns when the event begins and ends.
	Span() (at, until time.Duration)
	// Check finds what is wrong given the rest of the experiment, and in which key.
	Check(*Config) (key string, err error)
	schedule(*world)
}

// EventCommon holds the keys that every kind of event takes.
type EventCommon struct {
	Name string        `key:"name" help:"for charts and paths; by default the kind"`
	At   time.Duration `key:"at" help:"when it happens; by default half way through the run"`
}

// Base returns the common keys.
func (e *EventCommon) Base() *EventCommon { return e }

// Span implements EventSettings for events that take no time.
func (e *EventCommon) Span() (at, until time.Duration) { return e.At, e.At }

// EventKinds returns every kind of event.
func EventKinds() []EventKind {
	return []EventKind{
		{"flush", "The cache loses everything, one shard, or a share of its keys", func() EventSettings { return &flush{Share: 1} }},
	}
}

func (w *world) at(at time.Duration, label string, fire func()) {
	w.kernel.Before(at, &sim.Event{Label: label, Fire: fire})
}

type flush struct {
	EventCommon
	Shard *int    `key:"shard" zero:"all" help:"one shard, counting from 0"`
	Share float64 `key:"share" max:"1" help:"of the keys, picked at random"`
}

func (f *flush) Check(c *Config) (string, error) {
	if f.Shard != nil && *f.Shard >= c.Redis.Shards {
		return "shard", fmt.Errorf("there is no shard %d: they count from 0, and `redis.shards` is %d", *f.Shard, c.Redis.Shards)
	}
	return "", nil
}

func (f *flush) schedule(w *world) {
	w.at(f.At, "flush", func() {
		for shard := range w.config.Redis.Shards {
			if f.Shard == nil || *f.Shard == shard {
				w.redis.Flush(shard, f.Share)
			}
		}
	})
}
