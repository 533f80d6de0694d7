package strategies

import (
	"reflect"
	"time"
)

// A Stack is a strategy as one app instance runs it. It starts as plain
// cache-aside, and each mechanism wraps or replaces some of its steps:
//
//	Enter, then Read → Lookup, then Miss, or Refresh in the background
//	Miss  → Load → Shape → Store
//	Write → Commit and Invalidate, in the write policy's order
type Stack struct {
	Setup
	Instance int // from zero

	Read    Step // sets Answer
	Lookup  Step // sets Seen
	Refresh Step
	Miss    Step // sets Answer; every load goes through it
	Load    Step // sets Answer
	Store   Step // sends Put

	Write      Step
	Commit     Step // sets Answer
	Invalidate Step

	// Hooks must not wait, and cost less than steps. Enter sees each read first,
	// the last installed first, and may answer it. Shape edits the Put of each
	// fill. Due judges each entry that a read finds.
	Enter []func(*Call) (answered bool)
	Shape []func(*Call)
	Due   []func(*Call) Due
	// Start runs before time zero, when the cache and database answer at once.
	Start []Step
	// Touched, if set, hears of each access to the instance's Memory.
	Touched func(*Call)

	// What a warm start must know: the keys that a row is cached under (none
	// without a cache), and whether an entry outlives a write to its row.
	Copies        int
	KeepsOutdated bool

	plainRead Step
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
	s := &Stack{Setup: setup, Instance: instance, Copies: 1}
	s.Read, s.Miss = s.read, s.miss
	s.plainRead = s.Read
	s.Refresh = func(c *Call) error { return s.Miss(c) }
	s.Lookup, s.Load, s.Store, s.Commit, s.Invalidate = lookup, load, store, commit, invalidate
	return s
}

// Admit runs the Enter hooks, which come before Read. It reports whether one answered.
func (s *Stack) Admit(c *Call) bool {
	for i := len(s.Enter) - 1; i >= 0; i-- {
		if s.Enter[i](c) {
			return true
		}
	}
	return false
}

func (s *Stack) read(c *Call) error {
	// An error from Redis sends the read on to the database, if there is time left.
	if err := s.Lookup(c); err != nil && c.Err() != nil {
		return err
	}
	if s.Serve(c) {
		return nil
	}
	return s.Reload(c)
}

// OpensWithGet reports whether no mechanism has wrapped Read or Lookup. Read is
// then a GET, Serve and perhaps Reload, and only the last needs a process.
func (s *Stack) OpensWithGet() bool {
	same := func(a, b Step) bool { return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer() }
	return same(s.Read, s.plainRead) && same(s.Lookup, lookup)
}

// Serve answers with what the look-up found, if that will do. It never waits.
func (s *Stack) Serve(c *Call) bool {
	if !c.Seen.Has {
		return false
	}
	due := Fresh
	for _, judge := range s.Due {
		due = max(due, judge(c))
	}
	if due == RefreshNow {
		return false
	}
	if due == RefreshBehind {
		_ = c.Go(s.Refresh) // if the backlog is full, a later read will ask again
	}
	c.Answer = c.Seen
	c.Facts |= Hit
	return true
}

// Reload answers a read that Serve didn't.
func (s *Stack) Reload(c *Call) error {
	found := c.Seen
	err := s.Miss(c)
	if err == nil && found.Has && c.Answer == found {
		c.Facts |= Hit // another was reloading, and the reader kept what it found
	}
	return err
}

func (s *Stack) miss(c *Call) error {
	if err := c.Err(); err != nil {
		return err
	}
	began := c.Now()
	if err := s.Load(c); err != nil || c.NoFill {
		return err
	}
	if s.Prepare(c, c.Now()-began); c.Put.Entry.Has {
		_ = s.Store(c) // the reader has its answer either way
	}
	return nil
}

// Prepare fills in the Put that would store the call's Answer.
func (s *Stack) Prepare(c *Call, loadTime time.Duration) {
	c.Put.Entry, c.Put.TTL = c.Answer, s.TTL
	c.Put.Entry.Has, c.Put.Entry.LoadTime = !c.Answer.Null, loadTime
	for _, shape := range s.Shape {
		shape(c)
	}
}

// LookAgain answers the call if the cache has been filled since its last look.
func (s *Stack) LookAgain(c *Call) bool {
	before := c.Seen
	if s.Lookup(c) != nil || !c.Seen.Replaces(before) {
		return false
	}
	c.Answer = c.Seen
	return true
}

func lookup(c *Call) (err error) {
	c.Seen, err = c.Cache.Get(c.Key)
	return err
}

func load(c *Call) (err error) {
	c.Answer, err = c.DB.Read(c.Key.ID)
	return err
}

func store(c *Call) error {
	stored, err := c.Cache.Put(c.Key, c.Put)
	if stored {
		c.Facts |= Rebuilt
	}
	return err
}

func commit(c *Call) (err error) {
	c.Answer, err = c.DB.Write(c.Key.ID)
	return err
}

func invalidate(c *Call) error { return c.Cache.Drop(c.Key) }

// Delete runs Invalidate for a write policy. A failure is counted and goes no
// further, as when an app logs it: the write itself stands.
func (s *Stack) Delete(c *Call) {
	if s.Invalidate(c) != nil {
		c.Facts |= FailedDelete
	}
}
