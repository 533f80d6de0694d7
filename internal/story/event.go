// Package story tells what happened to one row, in a simulated run or in a schedule
// that the explorer found. A Tracer follows each value to say why a read was
// stale, and Draw makes a diagram of the events.
package story

import (
	"slices"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/strategies"
)

// A Role is what an actor is there for.
type Role uint8

// The roles.
const (
	Reader   Role = iota
	Writer        // of the app
	External      // another service's writer
	Task          // started by another actor
	Consumer
	Job
	Listener // an instance itself, which hears notices, starts and crashes
)

// An Actor is a request, or a piece of background work.
type Actor struct {
	Role     Role
	Instance int    // from zero, or negative if it has none
	Parent   *Actor // of a Task

	events []*Event
	got    []*hop // the values that it has been given
	write  *write // that it makes, or works for
}

// AskedFor reports whether the actor has sent a command for the key.
func (a *Actor) AskedFor(key strategies.Key) bool {
	return slices.ContainsFunc(a.events, func(e *Event) bool { return e.Kind == Commanded && e.Command.Key == key })
}

// A Kind is what happened.
type Kind uint8

// The kinds, and the fields of Event that each uses.
const (
	Commanded  Kind = iota // Command, Reply
	Loaded                 // Key, Entry, Replica
	Drafted                // Key, Entry, Change
	Wrote                  // Key, Entry, Change, Failed, Draft, Page and PageVersion; Text names a table that got a message
	Queried                // Text is the SQL, and Detail its result
	Sent                   // Delay
	Received               // Key, Entry; Text says if it is late or repeated
	Started                // a Task, after a Delay
	Heard                  // Key, Text names the channel; Failed if it was lost
	Answered               // Entry, Facts, Failed: a read ended; Text may list its parts
	Returned               // Failed: a write ended
	Dropped                // a crash or a restart took the actor's work with it
	Replicated             // Entry
	InRedis                // Text: something that Redis did by itself
	Noted                  // Text
)

// An Event is one step. Its Actor is nil if a server took it.
type Event struct {
	Kind  Kind
	Actor *Actor
	At    time.Duration
	// Seq is the event's place in the order of all. The Tracer sets it.
	Seq uint64

	Command *fakeredis.Command
	Reply   fakeredis.Reply

	Key                strategies.Key
	Entry              strategies.Entry
	Change             strategies.Change
	Draft, PageVersion uint64
	Page               int64
	Facts              strategies.Facts
	Replica, Failed    bool
	Delay              time.Duration
	Text, Detail       string

	// In a simulated run, Cached and Committed are what Redis and the database then have for the key that it is About.
	About             strategies.Key
	Cached, Committed strategies.Entry
}

// changesValue reports whether the event is a command that removes or replaces a row's or a page's value.
func (e *Event) changesValue() bool {
	return e.Kind == Commanded && holdsValue(e.Command.Key) && (e.Command.Op == fakeredis.OpDrop || e.Command.Op == fakeredis.OpPut)
}

func holdsValue(key strategies.Key) bool { return key.Space%strategies.Spaces <= strategies.SpacePage }
