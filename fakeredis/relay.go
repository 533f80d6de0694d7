package fakeredis

import (
	"iter"
	"slices"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// This file lets a real server stand where the shards are. The client's side
// stays as it is: its timeouts, its backlog, and the faults that events inject.

// A Remote is a real server.
type Remote interface {
	// Cache returns a connection that blocks, or nil if setting up has failed.
	Cache() strategies.Cache
	// Send has the errand performed on another goroutine.
	Send(Errand)
}

// An Errand is a command on its way to a Remote.
type Errand interface {
	// Gets reports whether it is a GET, of which key, and for which subscriber's tracking, or -1.
	Gets() (key strategies.Key, tracker int, isGet bool)
	// Perform may run on any goroutine.
	Perform(strategies.Cache)
	// Done returns the event that must fire, in the kernel, once the errand has been performed or has failed.
	Done(failure error) func()
}

// An errand has its own copy of the command, whose caller may give up and reuse the original.
type errand struct {
	command
	original *command
	// release waits for this errand, or it could overtake the claim that it undoes.
	release *errand
}

func (c *command) relay() {
	s := c.server
	if c.early != nil && c.caller.Awaited() {
		c.early.ReadEarly(&strategies.Entry{}, s.kernel.Now()) // nothing is found before its reply
	}
	e := &errand{command: *c, original: c}
	e.IDs = slices.Clone(c.IDs)
	if s.Timeout > 0 {
		s.kernel.At(c.sentAt+s.Timeout, e.timeOut)
	}
	switch token := c.Put.IfToken; {
	case c.Op == OpClaim || c.Op == OpLock:
		s.claiming[token] = e
	case c.Op == OpRelease && s.claiming[token] != nil:
		s.claiming[token].release = e
		return
	}
	s.remote.Send(e)
}

func (e *errand) Gets() (strategies.Key, int, bool) { return e.Key, e.tracker, e.Op == OpGet }

func (e *errand) Done(failure error) func() {
	if failure != nil {
		e.Err = failure
	}
	return e.finish
}

func (e *errand) finish() {
	s := e.server
	if token := e.Put.IfToken; s.claiming[token] == e {
		delete(s.claiming, token)
	}
	if e.release != nil {
		s.remote.Send(e.release)
	}
	if e.Err == nil {
		e.countServed()
	}
	if e.original == nil {
		return
	}
	sh := &s.shards[s.ShardOf(e.Key)]
	if replyAt := e.sentAt + sh.Delay + sh.slow(s.kernel.Now()-e.sentAt); s.Timeout == 0 || replyAt <= e.sentAt+s.Timeout {
		c := e.original
		c.Reply = e.Reply
		if e.original = nil; replyAt == s.kernel.Now() {
			c.answer()
		} else {
			s.kernel.At(replyAt, c.reply)
		}
	}
}

func (e *errand) timeOut() {
	if c := e.original; c != nil {
		e.original, c.Entry, c.Err = nil, strategies.Entry{}, errTimeout
		c.answer()
	}
}

func (e *errand) countServed() {
	usage, in, out := &e.server.store.usage, int64(0), int64(0)
	switch e.Op {
	case OpGet:
		if usage.Gets++; e.Entry.Has {
			usage.Hits++
		}
		fallthrough
	case OpClaim:
		out = int64(e.Entry.Size)
	case OpPut:
		if in = int64(e.Put.Entry.Size); e.OK {
			e.server.profile.noteSize(e.Key, in)
		}
	case OpFilterFill:
		in = idBytes * int64(len(e.IDs))
	default:
	}
	e.count(in, out)
}

// RelayTo makes a real server take the commands of every Client that isn't Instant.
// Instant ones set up the simulated shards, whose Entries the caller must copy. A
// filter can't be copied, so the server is sent the commands that build it.
func (s *Server) RelayTo(remote Remote) {
	s.remote, s.claiming = remote, map[strategies.Token]*errand{}
}

func (c *command) applyAtOnce() {
	s := c.server
	if s.remote != nil && c.Key.Space == strategies.SpaceFilter && c.Op != OpPublish {
		if twin, cache := *c, s.remote.Cache(); cache != nil {
			twin.Perform(cache)
		}
	}
	c.apply(&s.shards[s.ShardOf(c.Key)], s.kernel.Now())
}

// Entries yields each cached entry with what is left of its TTL.
func (s *Server) Entries() iter.Seq2[strategies.Key, strategies.Put] {
	return func(yield func(strategies.Key, strategies.Put) bool) {
		for key, entry := range s.Cached() {
			put := strategies.Put{Entry: entry}
			if at := s.shards[s.ShardOf(key)].slots[s.store.position(key)].expiresAt; at != sim.Never {
				put.TTL = max(1, at-time.Millisecond-s.kernel.Now()) // a key outlives its TTL by a millisecond
			}
			if !yield(key, put) {
				return
			}
		}
	}
}

// Trackers returns the subscribers who will hear when the key changes.
func (s *Server) Trackers(key strategies.Key) []int { return s.store.trackers[sparseKeyOf(key)] }

// Relay passes on a notice from the real server, unless a fault loses it.
func (s *Server) Relay(subscriber int, n strategies.Notice) {
	s.push(&s.shards[s.ShardOf(n.Key)], subscriber, n, s.kernel.Now())
}
