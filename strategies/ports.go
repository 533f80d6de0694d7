package strategies

import (
	"errors"
	"time"
)

// Errors that ports and mechanisms return.
var (
	// ErrRejected means a limiter or a full queue refused the work.
	ErrRejected = errors.New("rejected")
	// ErrOutOfMemory means Redis is full and has nothing that it may evict.
	ErrOutOfMemory = errors.New("OOM command not allowed")
)

// A Space is a family of keys, like a prefix in Redis.
type Space uint8

// The spaces in use. Mechanisms from other modules count up from SpaceCustom.
const (
	SpaceRow Space = iota
	SpaceLock
	SpaceRefreshLock
	SpaceFilter
	SpaceCustom Space = 128
)

// A Key names a Redis key. Copies of a key live on consecutive shards.
type Key struct {
	ID    int64
	Space Space
	Copy  uint8
}

// In returns the key for the same row and copy in another space.
func (k Key) In(space Space) Key {
	k.Space = space
	return k
}

// An Entry is a row's value. Only its version and size are modelled.
type Entry struct {
	Version uint64
	// FreshUntil and LoadTime are stored with the value for refresh rules.
	FreshUntil time.Duration
	LoadTime   time.Duration
	Size       uint32
	Has        bool // false for a miss
	Null       bool // the row doesn't exist
	Marked     bool // a write has outdated it, and it may be served meanwhile
}

// A Put stores an entry. Its conditions are data, so that they compose.
type Put struct {
	Entry Entry
	TTL   time.Duration // zero keeps the entry for ever
	// IfToken, unless zero, lets the put through only if the key holds this token.
	IfToken Token
}

// A Token proves who holds a lock or a lease. It is never zero.
type Token uint64

// A Claim is the outcome of asking for the right to fill a key.
type Claim uint8

// The outcomes of Cache.Claim.
const (
	Taken   Claim = iota // another's token is there
	Granted              // the caller's token is planted
	Changed              // there is a new entry, so no need to load
)

// Cache is the port to Redis. A key holds an entry and a token, side by side.
// Each operation is one command or one atomic script.
type Cache interface {
	Get(Key) (Entry, error)
	// Put reports whether the entry was stored. Storing clears the token.
	Put(Key, Put) (bool, error)
	// Drop removes the entry and voids the token.
	Drop(Key) error
	// Mark flags the entry as outdated and voids the token.
	Mark(Key) error
	// Claim plants the token for ttl, unless another is there or the entry
	// Replaces seen. It returns the entry that the key holds.
	Claim(k Key, seen Entry, token Token, ttl time.Duration) (Claim, Entry, error)
	// Lock plants the token for ttl if the key holds none: SET NX PX.
	Lock(k Key, token Token, ttl time.Duration) (bool, error)
	// Release removes the token if it is still there. Unlike the other
	// operations it is sent after a timeout too.
	Release(Key, Token)

	// FilterHas asks the filter at the key about an id.
	FilterHas(k Key, id int64) (Membership, error)
	// FilterBegin creates an unfinished filter, owned by the token, unless the
	// key exists. The filter expires if it goes ttl without a FilterFill.
	FilterBegin(k Key, shape FilterShape, token Token, ttl time.Duration) (bool, error)
	// FilterFill adds ids if the token still owns the filter. The last call finishes it.
	FilterFill(k Key, token Token, ids []int64, last bool, ttl time.Duration) (bool, error)
}

// Replaces reports whether e answers a reader who could not use seen.
func (e Entry) Replaces(seen Entry) bool { return e.Has && !e.Marked && e != seen }

// Database is the port to the source of truth. Each operation is one query.
type Database interface {
	// Read returns the row, or a Null entry.
	Read(id int64) (Entry, error)
	// Write commits a new version of the row and returns it.
	Write(id int64) (Entry, error)
	// Scan returns up to limit ids of rows, ascending from above after.
	Scan(after int64, limit int) ([]int64, error)
}

// Process is the port to time, chance and concurrency. A mechanism must wait
// only through the ports: time.Sleep, channels and goroutines would stop the world.
type Process interface {
	Now() time.Duration
	Sleep(time.Duration) error
	// Err is not nil once the request's time is up. The call that was waiting
	// then returns that error, and so does every later one, at once.
	Err() error
	// Choose returns a number from 0 to n-1.
	Choose(n int) int
	Chance(p float64) bool
	NewToken() Token

	// Go runs step in the background, with no timeout, on a Call with the same
	// Key and Seen. It fails only if the backlog is full.
	Go(step Step) error
	// After is Go with a delay, on a timer in the instance's memory.
	After(delay time.Duration, step Step) error

	NewSignal() Signal
	// Await blocks until the signal's next Broadcast.
	Await(Signal) error
}

// A Signal wakes other processes of one instance.
type Signal interface{ Broadcast() }
