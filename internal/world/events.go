package world

import (
	"cmp"
	"fmt"
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/fakeredis"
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

// EventKinds returns every kind of event.
func EventKinds() []EventKind {
	return []EventKind{
		{"flush", "The cache loses everything, one shard, or a share of its keys", func() EventSettings { return &flush{Share: 1} }},
		{"redis-down", "Commands are refused, or hang until it is over", func() EventSettings { return &redisDown{Mode: "refuse", Resubscribe: time.Second} }},
		{"redis-slow", "Redis's latency grows", func() EventSettings { return &redisSlow{Factor: 10} }},
		{"failover", "A shard is away, then returns without its last commands", func() EventSettings { return &failover{Lag: 100 * time.Millisecond, Resubscribe: time.Second} }},
		{"lose-deletes", "A share of deletes fail with an error", func() EventSettings { return &loseDeletes{Share: 1} }},
		{"db-down", "Queries fail, or queue with none being served", func() EventSettings { return &dbDown{Mode: "refuse"} }},
		{"db-slow", "Queries take longer", func() EventSettings { return &dbSlow{Factor: 10} }},
		{"replica-lag", "The replica falls behind; with this event there is a replica, whatever db.replica_lag says", func() EventSettings { return &replicaLag{Lag: 5 * time.Second} }},
		{"deploy", "Instances restart in batches, with empty memories, and traffic avoids those that are down", func() EventSettings { return &deploy{Batch: 1} }},
		{"crash", "An instance loses its requests, timers and memory, and restarts", func() EventSettings { return &crash{OnInstances{Count: 1}} }},
		{"pause", "An instance freezes, as in a garbage collection, and requests still come to it", func() EventSettings { return &pause{OnInstances{Count: 1}} }},
		{"queue-stall", "The message queue and the change stream deliver nothing", func() EventSettings { return &queueStall{} }},
		{"lose-messages", "Pub/sub and client tracking drop a share of their messages", func() EventSettings { return &loseMessages{Share: 1} }},
	}
}

// EventSettings is a pointer to a struct of an event's keys.
type EventSettings interface {
	Base() *EventCommon
	// Span returns when the event begins and ends.
	Span(*Config) (at, until time.Duration)
	// Check finds what is wrong given the rest of the experiment, and in which key.
	Check(*Config) (key string, err error)
}

// An event is an act, a condition, or both.
type (
	// An act does things at certain times.
	act interface{ schedule(*world) }
	// A condition holds over its Span.
	condition interface {
		impose(f *faults, until time.Duration)
	}
)

// faults is all that is wrong at one time.
type faults struct {
	redis        []fakeredis.Fault // by shard
	db           fakedb.Fault
	queueStalled bool
}

// EventCommon holds the keys that every kind of event takes.
type EventCommon struct {
	Name string        `key:"name" help:"for charts and paths; by default the kind"`
	At   time.Duration `key:"at" help:"when it happens; by default half way through the run"`
}

// Base implements EventSettings.
func (e *EventCommon) Base() *EventCommon { return e }

// Span implements EventSettings for events that take no time.
func (e *EventCommon) Span(*Config) (at, until time.Duration) { return e.At, e.At }

// Check implements EventSettings.
func (*EventCommon) Check(*Config) (string, error) { return "", nil }

// Lasting is for events that go on until further notice.
type Lasting struct {
	EventCommon
	Until time.Duration `key:"until" zero:"end" min:"1ns" help:"when it is over"`
}

// Span implements EventSettings.
func (e *Lasting) Span(c *Config) (at, until time.Duration) {
	return e.At, min(cmp.Or(e.Until, c.Duration), c.Duration)
}

// Brief is for events that end by themselves.
type Brief struct {
	EventCommon
	Until time.Duration `key:"until" zero:"auto" min:"1ns" help:"when it is over; auto is after a second, or a second for each batch"`
}

// Span implements EventSettings.
func (e *Brief) Span(c *Config) (at, until time.Duration) {
	return e.At, min(cmp.Or(e.Until, e.At+time.Second), c.Duration)
}

func checkIndex(key string, index *int, count int, countKey string) (string, error) {
	if index != nil && *index >= count {
		return key, fmt.Errorf("there is no %s %d: they count from 0, and `%s` is %d", key, *index, countKey, count)
	}
	return "", nil
}

// at schedules something ahead of all else at that time, unless the run is over by then.
func (w *world) at(at time.Duration, fire func()) {
	if at <= w.config.Duration {
		w.kernel.Before(at, fire)
	}
}

func (w *world) scheduleEvents() {
	for _, e := range w.config.Events {
		if _, ok := e.EventSettings.(condition); ok {
			w.conditions = append(w.conditions, e.EventSettings)
		}
		if a, ok := e.EventSettings.(act); ok {
			a.schedule(w)
		}
	}
	for _, c := range w.conditions {
		at, until := c.Span(w.config)
		w.at(at, w.imposeConditions)
		w.at(until, w.imposeConditions)
	}
}

// imposeConditions works out the faults afresh, so that events may overlap in any way.
func (w *world) imposeConditions() {
	f := faults{redis: make([]fakeredis.Fault, w.config.Redis.Shards)}
	for _, c := range w.conditions {
		if at, until := c.Span(w.config); at <= w.kernel.Now() && w.kernel.Now() < until {
			c.(condition).impose(&f, until)
		}
	}
	for shard, fault := range f.redis {
		w.redis.SetFault(shard, fault)
	}
	w.db.SetFault(f.db)
	w.queue.Stall(f.queueStalled)
}

// either returns the chance that one of two independent things happens.
func either(p, q float64) float64 { return 1 - (1-p)*(1-q) }
