package fakeredis

import (
	"fmt"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

var (
	errDown    = fmt.Errorf("the command failed: Redis is %w", strategies.ErrUnavailable)
	errTimeout = fmt.Errorf("no reply in time: Redis is %w", strategies.ErrUnavailable)
)

// A command belongs to the server from the moment it is sent, so it takes
// effect even if its caller has timed out.
type command struct {
	arrival, reply func()
	server         *Server
	caller         sim.Ticket
	sentAt         time.Duration
	tracker        int // the subscriber to tell of changes to the key, or -1
	early          EarlyReader
	watcher        Watcher
	exchange
}

func (s *Server) newCommand() *command {
	c := &command{server: s}
	c.arrival, c.reply = c.arrive, c.answer
	return c
}

// longestBacklog keeps the clock from overflowing under absurd settings.
const longestBacklog = sim.Never / 4

func (f *Fault) slow(d time.Duration) time.Duration {
	if f.Slowdown == 0 {
		return d
	}
	return time.Duration(min(float64(d)*f.Slowdown, float64(longestBacklog)))
}

func (c *command) arrive() {
	s := c.server
	sh, now := &s.shards[s.ShardOf(c.Key)], s.kernel.Now()
	var replyAt time.Duration
	switch {
	case sh.Down || c.Op == OpDrop && s.chance.Happens(sh.LostDeletes):
		c.Err, replyAt = errDown, max(now, sh.HangsUntil)+s.network.Draw()
	case s.remote != nil:
		c.relay()
		return
	default:
		replyAt = c.serve(sh, now)
	}
	if s.Watch != nil {
		c.show()
	}
	if s.Timeout > 0 && replyAt > c.sentAt+s.Timeout {
		c.Err, replyAt = errTimeout, c.sentAt+s.Timeout
	}
	if c.Err != nil {
		c.Entry = strategies.Entry{}
	}
	if c.early != nil && c.caller.Awaited() && c.early.ReadEarly(&c.Entry, replyAt) {
		s.commands.Put(c)
		return
	}
	s.kernel.At(replyAt, c.reply)
}

// serve does at once what the shard's thread will do when it gets to the command.
// Nothing can come between: the queue is first in, first out. It returns when the reply arrives.
func (c *command) serve(sh *shard, now time.Duration) time.Duration {
	s, start := c.server, max(now, sh.busyUntil)
	bytes := c.count(c.apply(sh, start))
	if c.Op == OpPublish {
		bytes += noticeBytes * int64(s.Subscribers)
	}
	cost := s.service
	if c.Op != OpGet && c.isScript() {
		cost = s.scriptService
	}
	sh.occupy(start, sh.slow(cost)+transfer(bytes, s.nanosPerByte))
	if c.Op == OpPublish {
		s.broadcast(sh, c.Notice, sh.busyUntil)
	}
	// A slow network's whole round trip is charged to the way back.
	outward := now - c.sentAt
	return sh.busyUntil + sh.Delay + sh.slow(outward+s.network.Draw()) - outward
}

// isScript reports whether a real server would need one.
func (c *command) isScript() bool {
	switch c.Op {
	case OpPut:
		return c.Put.HasConditions() || c.server.Uses.Holds
	case OpDrop:
		return c.Drop != strategies.Drop{}
	case OpGet, OpLock, OpFilterHas, OpPublish:
		return false
	default:
		return true
	}
}

func (sh *shard) occupy(start, cost time.Duration) {
	sh.busyUntil = min(start+cost, longestBacklog)
	sh.work += sh.busyUntil - start
}

// count books a command that was served, given its payloads, and returns all its bytes.
func (c *command) count(in, out int64) int64 {
	s, usage := c.server, &c.server.store.usage
	usage.Commands++
	usage.BytesIn += in + commandBytes
	usage.BytesOut += out + replyBytes
	s.profile.count(c.Key)
	return in + commandBytes + out + replyBytes
}

func (c *command) answer() {
	if c.caller.Awaited() {
		c.caller.Wake()
	} else {
		c.server.commands.Put(c)
	}
}
