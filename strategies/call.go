package strategies

// A Call is one request, or one piece of background work, on its way through a
// Stack. It is reused afterwards, so a mechanism must not keep it.
type Call struct {
	Process
	Cache Cache
	DB    Database
	State
}

// State is the part of a Call that starts afresh each time.
type State struct {
	Key Key
	// Seen is what the latest look-up found.
	Seen Entry
	// Answer is what a read returns, or what a write committed.
	Answer Entry
	// Put is the fill being prepared; nothing is stored unless Put.Entry.Has.
	Put Put
	// NoFill makes a miss load without storing.
	NoFill bool
	Facts  Facts
}

// Facts tell the metrics what happened to a Call. Staleness is not among them:
// the judge finds that out for itself.
type Facts uint8

// The facts that mechanisms report.
const (
	Hit          Facts = 1 << iota // answered by the first look-up
	Filtered                       // a filter said the row doesn't exist
	PassedFilter                   // a filter said it may
	Waited                         // for another's lock or lease
	Rebuilt                        // a load was stored
	FailedDelete
)

// Has reports whether the fact is among f.
func (f Facts) Has(fact Facts) bool { return f&fact != 0 }

// A Step is one stage of a read or a write.
type Step func(*Call) error

// Memory is state that one instance's processes share. Races on it depend on
// the order of access, so every access passes the stack's Touched hook.
type Memory[T any] struct {
	stack *Stack
	value T
}

// NewMemory returns memory in the stack's instance.
func NewMemory[T any](s *Stack, value T) *Memory[T] { return &Memory[T]{s, value} }

// Use returns the state. Call it again after anything that waits.
func (m *Memory[T]) Use(c *Call) *T {
	if m.stack.Touched != nil {
		m.stack.Touched(c)
	}
	return &m.value
}
