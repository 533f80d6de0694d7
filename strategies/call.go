package strategies

import "reflect"

// A Call is one request, or one piece of background work, on its way through a
// Stack. It is reused afterwards, so a mechanism must not keep it.
type Call struct {
	Process
	Cache Cache
	DB    Database
	Queue Queue
	State
	// Parts holds each part's version, if the answer was pieced together.
	Parts []uint64

	deferred []deferred
	outgoing [1]Message // so that sending one allocates nothing
}

// A Subject is what a Call is about.
type Subject struct {
	Key    Key
	Change Change
	// Answer is what a read returns, or what a write committed.
	Answer Entry
	Source uint32 // the client that asked
	Core   bool   // it must not be given a default answer
	// Cold steers reads past what is meant for hot keys. Writes ignore it, since
	// instances disagree on what is hot.
	Cold bool
}

// State is the part of a Call that starts afresh each time.
type State struct {
	Subject
	// Seen is what the latest look-up found.
	Seen Entry
	// Put is the fill being prepared; nothing is stored unless Put.Entry.Has.
	Put Put
	// NoFill makes a miss load without storing.
	NoFill bool
	Facts  Facts
	// Rebuilds counts loads that were stored, and FailedDeletes attempts to invalidate that failed.
	Rebuilds, FailedDeletes int32
}

type deferred struct {
	leave func(*Call, uint64, error)
	note  uint64
}

// Defer lets an Enter hook see how the read ends. Like the hook, leave must not wait.
func (c *Call) Defer(leave func(c *Call, note uint64, err error), note uint64) {
	c.deferred = append(c.deferred, deferred{leave, note})
}

// Deferring reports whether Leave has anything to do.
func (c *Call) Deferring() bool { return len(c.deferred) > 0 }

// Leave runs what was deferred, the latest first.
func (c *Call) Leave(err error) {
	for i := len(c.deferred) - 1; i >= 0; i-- {
		c.deferred[i].leave(c, c.deferred[i].note, err)
	}
	c.deferred = c.deferred[:0]
}

// Message returns the news of the call's write.
func (c *Call) Message() Message { return Message{Key: c.Key, Change: c.Change, Entry: c.Answer} }

// Take makes a message the call's subject.
func (c *Call) Take(m Message) { c.Subject = Subject{Key: m.Key, Change: m.Change, Answer: m.Entry} }

// NotFound answers that the row doesn't exist, without having asked the database.
func (c *Call) NotFound() { c.Answer = Entry{Has: true, Null: true} }

// Facts tell the metrics what happened to a Call. Staleness is not among them:
// the judge finds that out for itself.
type Facts uint16

// The facts that mechanisms report.
const (
	Hit          Facts = 1 << iota // answered by the first look-up
	Filtered                       // a filter said the row doesn't exist
	PassedFilter                   // a filter said it may
	Waited                         // for another's lock or lease
	LocalHit                       // the hit was in the instance's own memory
	CacheFailed                    // Redis failed the first look-up
	Removed                        // an invalidation found something to remove
	Spared                         // answered with an old local value in place of an error
	Degraded                       // given a default answer
)

// Has reports whether the fact is among f.
func (f Facts) Has(fact Facts) bool { return f&fact != 0 }

// A Step is one stage of a read or a write.
type Step func(*Call) error

// Memory is state that one instance's processes share. Races on it depend on
// the order of access, so every access passes the stack's Touched hook.
type Memory[T any] struct {
	stack  *Stack
	number int // in the stack
	value  T
}

// NewMemory returns memory in the stack's instance.
func NewMemory[T any](s *Stack, value T) *Memory[T] {
	m := &Memory[T]{s, len(s.memories), value}
	s.memories = append(s.memories, reflect.ValueOf(&m.value))
	return m
}

// Memories returns a pointer to the state in each Memory, so that the explorer can tell when two instances are alike.
func (s *Stack) Memories() []reflect.Value { return s.memories }

// Use returns the state. Call it again after anything that waits.
func (m *Memory[T]) Use(c *Call) *T {
	if m.stack.Touched != nil {
		m.stack.Touched(c, m.number)
	}
	return &m.value
}
