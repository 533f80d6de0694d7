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
	// ErrUnavailable means a server failed the call, or didn't answer in time.
	ErrUnavailable = errors.New("unavailable")
	// ErrDeferred means an invalidation failed, and will be tried again by other means.
	ErrDeferred = errors.New("invalidation deferred")
)

// A Space is a family of keys, like a prefix in Redis.
type Space uint8

// The spaces in use. Mechanisms from other modules may use SpaceCustom up to Spaces-1.
const (
	SpaceRow  Space = iota
	SpacePage       // a list page, built from several rows
	SpaceLock
	SpacePageLock
	SpaceRefreshLock
	SpacePageRefreshLock
	SpaceFilter
	SpaceCustom Space = 16
	Spaces      Space = 32
)

// A Key names a Redis key. Copies of a key live on consecutive shards.
type Key struct {
	ID    int64
	Space Space
	Copy  uint8
	Part  uint8 // from 1, or zero for the whole row
}

// In returns the key that goes with this row's in another space. A page's is in the space after.
func (k Key) In(space Space) Key {
	k.Space += space
	return k
}

// An Entry is a row's value. Only its version and size are modelled.
type Entry struct {
	// Version counts the row's commits up to when it was read, whichever parts they changed.
	Version uint64
	// FreshUntil and LoadTime are stored with the value for refresh rules.
	FreshUntil time.Duration
	LoadTime   time.Duration
	Size       uint32
	Has        bool // false for a miss
	Null       bool // the row doesn't exist
	Marked     bool // a write has outdated it, and it may be served meanwhile
	Held       bool // there is no value, and the key refuses fills for now
}

// FirstVersion is the Version of every row and page at the start.
const FirstVersion = 1

// FirstDraft is the Version of the first value that was made before its commit.
// Such versions rise too, and are above every committed one.
const FirstDraft = 1 << 40

// IsDraft reports whether the value came from Database.Draft.
func (e Entry) IsDraft() bool { return e.Version >= FirstDraft }

// A Put stores an entry. Its conditions are data, so that they compose.
type Put struct {
	Entry Entry
	TTL   time.Duration // zero keeps the entry for ever
	// IfToken, unless zero, lets the put through only if the key holds this token.
	IfToken Token
	// IfVersion, unless zero, lets it replace only that version. Otherwise
	// IfNewer lets it replace only a version that is no newer.
	IfVersion uint64
	IfNewer   bool
}

// HasConditions reports whether the put is more than a plain SET.
func (p *Put) HasConditions() bool { return p.IfToken != 0 || p.IfVersion != 0 || p.IfNewer }

// A Drop says how an entry is invalidated. The zero value is a plain DEL.
type Drop struct {
	Hold time.Duration // leave a marker that refuses fills for so long
	Keep bool          // without a hold: keep the value, and mark it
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
	Held                 // the key refuses fills
)

// Cache is the port to Redis. A key holds an entry and a token, side by side.
// Each operation is one command or one atomic script.
type Cache interface {
	Get(Key) (Entry, error)
	// Put reports whether the entry was stored. Storing clears the token.
	Put(Key, Put) (bool, error)
	// Drop voids the token and removes the entry. It reports whether there was either.
	Drop(Key, Drop) (bool, error)
	// Claim plants the token for ttl, unless another is there or the entry
	// Replaces seen. It returns the entry that the key holds.
	Claim(k Key, seen Entry, token Token, ttl time.Duration) (Claim, Entry, error)
	// Lock plants the token for ttl if the key holds none: SET NX PX.
	// With a ttl of zero it lasts until Expire gives it one.
	Lock(k Key, token Token, ttl time.Duration) (bool, error)
	Expire(k Key, token Token, ttl time.Duration) error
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
	// FilterEdit changes the filter, if there is one, and returns the token that began it.
	FilterEdit(k Key, edit FilterEdit) (Token, error)

	// Publish sends the notice to every instance's Listen hooks, at most once.
	Publish(Notice) error
}

// A Notice is a message over Redis's pub/sub, or from its client tracking.
type Notice struct {
	Channel string
	Key     Key
	// Op and At are the sender's to use.
	Op Op
	At time.Duration
}

// The channels on which Redis itself speaks.
const (
	// ChannelTracking names a key that has changed since this instance read it.
	ChannelTracking = "tracking"
	// ChannelFlushed tells an instance that tracks keys that any may have changed.
	ChannelFlushed = "flushed"
	// ChannelReconnected follows a gap in which notices may have been lost.
	ChannelReconnected = "reconnected"
)

// Replaces reports whether e answers a reader who could not use seen.
func (e Entry) Replaces(seen Entry) bool { return e.Has && !e.Marked && e != seen }

// An Op is what a request does to a row.
type Op uint8

// The operations. An update or delete of a missing row commits nothing.
const (
	OpRead Op = iota
	OpUpdate
	OpInsert
	OpDelete
)

// A Change describes a write.
type Change struct {
	Op   Op
	Part uint8 // the one it changes, or zero for all; for a read, the one it wants
	// Committed is false before the commit, and after one that changed nothing.
	Committed   bool
	CommittedAt time.Duration
}

// A Write is a change to send to the database.
type Write struct {
	ID int64
	Change
	// Draft, unless zero, is the version of the draft that this commits.
	Draft uint64
	// IfNewer commits nothing if the row has had this draft or a later one, as a version column would ensure.
	IfNewer bool
	// Table, unless empty, gets a Message about the change in the same transaction.
	Table Table
}

// A Message tells of a change, through a queue or a Table.
type Message struct {
	Key    Key
	Change Change
	Entry  Entry // as committed
	// Attempts is its handler's to count. Seq is its place in a Table.
	Attempts int
	Seq      uint64
}

// A Table is a durable list of messages in the database.
type Table string

// Database is the port to the source of truth. Each operation is one query, unless it says otherwise.
type Database interface {
	// Read returns the row, part or page, or a Null entry. It asks the replica
	// if there is one, unless primary is set.
	Read(k Key, primary bool) (Entry, error)
	// Write commits, and returns the row and the change as they then are.
	Write(Write) (Entry, Change, error)
	// Begin does a write's work in a transaction, and leaves the next Write only the commit.
	Begin() error
	// Scan returns up to limit ids of rows, ascending from above after.
	Scan(after int64, limit int) ([]int64, error)
	// Hottest returns the ids of the n most read rows, as an access log would.
	Hottest(n int) ([]int64, error)

	// Draft returns the value that the write will commit, and sends no query.
	// It fails if too many writes that have returned are still to commit.
	Draft(Write) (Entry, error)
	// Abandon declares that nothing will commit the draft any more. It sends no query.
	Abandon(draft uint64)

	// Oldest returns up to limit of a table's messages, which are good until the next Oldest.
	Oldest(t Table, limit int) ([]Message, error)
	// Replace removes the messages up to a Seq, and adds others at the end.
	Replace(t Table, upTo uint64, add ...Message) error
}

// Queue is the port to the message queue. It delivers each message at least once.
type Queue interface {
	// Send hands messages to the broker, for some instance's consumer of the topic after the delay.
	Send(topic string, delay time.Duration, messages ...Message) error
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
	// Subject and Seen. It fails only if the backlog is full.
	Go(step Step) error
	// After is Go with a delay, on a timer in the instance's memory.
	After(delay time.Duration, step Step) error

	NewSignal() Signal
	// Await blocks until the signal's next Broadcast.
	Await(Signal) error

	// Invalidated reports that the cache has caught up with a change, if that has committed.
	Invalidated(Change)
}

// A Signal wakes other processes of one instance.
type Signal interface{ Broadcast() }
