package strategies

import (
	"iter"
	"reflect"
	"slices"
	"time"
)

// A Stack is a strategy as one app instance runs it. It starts as plain
// cache-aside, and each mechanism wraps or replaces some of its steps:
//
//	Read  → Lookup, then Reload, or Refresh in the background; both lead to Miss
//	Miss  → Load → Shape → Store
//	Write → Commit, and Invalidate or Update, in the write policy's order
type Stack struct {
	Setup
	Instance int // from zero

	Read    Step // sets Answer
	Lookup  Step // sets Seen
	Reload  Step // answers a read that its look-up didn't
	Refresh Step
	Miss    Step // sets Answer; every load goes through it
	Load    Step // sets Answer
	Store   Step // sends Put

	Write      Step
	Commit     Step // sets Answer and Change
	Invalidate Step // of one key; policies call Delete
	Update     Step // stores Answer under one key; policies call Overwrite

	Hooks
	Drop   Drop  // how Invalidate removes an entry
	Outbox Table // unless empty, gets a message with each commit
	// OrdersDrafts makes the commit of a draft conditional on its being the newest.
	OrdersDrafts bool

	// Consumers handles each topic's messages. One that fails is delivered again.
	Consumers map[string]Step
	// Follows, unless empty, is the topic to which the change log sends every commit.
	Follows string
	// Tracks asks Redis to tell the instance when a key that it has read changes.
	Tracks bool
	// Start runs when the instance does. Before time zero, the cache and database answer at once.
	Start []Step
	Jobs  []Job

	Traits
	plain    struct{ read, reload, miss, load Step } // before any mechanism
	memories []reflect.Value
}

// Hooks must not wait, and so cost less than steps. Where there are several of
// one kind, Door and Enter run the last installed first, and the others in order.
type Hooks struct {
	// Door may refuse any request. Enter then sees each read, and may answer it.
	Door  []func(*Call) error
	Enter []func(*Call) (answered bool)
	// Sift, if set, is told what the filter in Redis says of a row before its look-up, and may answer.
	Sift func(*Call, Membership) (answered bool)
	// Due judges each entry that a read finds, and Shape edits each Put.
	Due   []func(*Call) Due
	Shape []func(*Call)
	// Listen hears each Notice.
	Listen []func(*Call, Notice)
	// Rescue, if set, may answer a read that has failed.
	Rescue func(*Call) (answered bool)
	// Spare, if set, answers with any value that the instance has, however old.
	Spare func(*Call) (answered bool)
	// Gate, if set, stands before every command to Redis.
	Gate Gate
	// Holds yields the entries that the instance keeps, so that the judge remembers how old they are.
	Holds []iter.Seq2[Key, Entry]
	// Touched, if set, hears of each access to one of the instance's Memories.
	Touched func(c *Call, memory int)
}

// A Gate may refuse commands, and hears how those it let through ended.
type Gate interface {
	Allow(*Call) error
	Report(c *Call, took time.Duration, err error)
}

// A Job is a step that runs on a schedule. A turn is skipped if the last is still running.
type Job struct {
	Step         Step
	First, Every time.Duration // an Every of zero runs it once
	// Everywhere runs it on each instance, and once more when one shuts down. Otherwise one instance runs it.
	Everywhere bool
}

// Traits are what a warm start must know of a strategy.
type Traits struct {
	// Copies counts the keys that a hot row, or each part of one, is cached under; zero means no cache.
	Copies int
	Split  bool
	// OnWrite is what the app's writes do to an entry. Others' do the same if the stack Follows the log.
	OnWrite Effect
	// HotAbove is the reads a second on one instance from which a key isn't Cold.
	HotAbove float64
	Local    *LocalTier
}

// An Effect is what a write does to a cached entry.
type Effect uint8

// The effects.
const (
	Removes Effect = iota
	Keeps
	Replaces
)

// A LocalTier describes an instance's own cache.
type LocalTier struct {
	Size int64
	TTL  time.Duration
	// Invalidated means that it hears of every instance's writes.
	Invalidated bool
	// Refreshes means that a hit on an old entry reloads it.
	Refreshes bool
	// Fresh yields the entries that it would serve at a time.
	Fresh func(now time.Duration) iter.Seq2[Key, Entry]
	// Preload stores the call's Answer, as if it had been there for some time.
	Preload func(c *Call, age time.Duration)
}

// Due says what a read does about the entry it found.
type Due uint8

// The verdicts of a Due hook. The most urgent one holds.
const (
	Fresh Due = iota
	RefreshBehind
	RefreshNow
)

func newStack(setup Setup, instance int) *Stack {
	s := &Stack{Setup: setup, Instance: instance, Copies: 1, Consumers: map[string]Step{}}
	s.Read, s.Lookup, s.Reload, s.Miss, s.Load, s.Store = s.read, lookup, s.reload, s.miss, s.load, store
	s.Refresh = func(c *Call) error { return s.Miss(c) }
	s.Commit, s.Invalidate, s.Update = s.commit, s.invalidate, s.update
	s.plain.read, s.plain.reload, s.plain.miss, s.plain.load = s.Read, s.Reload, s.Miss, s.Load
	return s
}

// LetIn runs the Door hooks.
func (s *Stack) LetIn(c *Call) error {
	for _, door := range slices.Backward(s.Door) {
		if err := door(c); err != nil {
			return err
		}
	}
	return nil
}

// Admit runs all the hooks that come before Read or Write. It reports whether they ended the request.
func (s *Stack) Admit(c *Call) (ended bool, err error) {
	if err := s.LetIn(c); err != nil {
		return true, err
	}
	for i := len(s.Enter) - 1; i >= 0 && c.Change.Op == OpRead; i-- {
		if s.Enter[i](c) {
			return true, nil
		}
	}
	return false, nil
}

func same(a, b Step) bool { return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer() }

// OpensWithGet reports whether nothing wraps Read or its GET. Read is then
// any Sift, that GET, Serve and perhaps Reload, and only the last needs a stack.
func (s *Stack) OpensWithGet() bool {
	return same(s.Read, s.plain.read) && same(s.Lookup, lookup) && s.Gate == nil
}

// ReloadsPlainly reports whether nothing wraps a miss either. After a true miss,
// Reload is then a query, Loaded and perhaps a SET, none of which needs a stack.
func (s *Stack) ReloadsPlainly() bool {
	return same(s.Reload, s.plain.reload) && same(s.Miss, s.plain.miss) && same(s.Load, s.plain.load) && same(s.Store, store)
}

// Keys yields every key that a hot row is cached under.
func (s *Stack) Keys(id int64) iter.Seq[Key] {
	return func(yield func(Key) bool) {
		first, last := 0, 0
		if s.Split {
			first, last = 1, len(s.Parts)
		}
		for part := first; part <= last; part++ {
			for i := range s.Copies {
				if !yield(Key{ID: id, Copy: uint8(i), Part: uint8(part)}) {
					return
				}
			}
		}
	}
}
