package fakeredis

import (
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

type op uint8

const (
	opGet op = iota
	opPut
	opDrop
	opMark
	opClaim
	opLock
	opRelease
	opFilterHas
	opFilterBegin
	opFilterFill
)

var opLabels = [...]string{"GET", "SET", "DEL", "mark", "claim", "SET NX", "release", "BF.EXISTS", "BF.RESERVE", "BF.MADD"}

// A command belongs to the server from the moment it is sent, so it takes
// effect even if its caller has timed out.
type command struct {
	arrival, reply sim.Event
	server         *Server
	caller         sim.Ticket

	op    op
	key   strategies.Key
	entry strategies.Entry // seen on the way in, found on the way out
	put   strategies.Put   // its TTL and IfToken serve every operation that has them

	ok         bool
	claim      strategies.Claim
	membership strategies.Membership
	full       bool

	member int64
	ids    []int64
	shape  strategies.FilterShape
	last   bool
}

func (s *Server) newCommand() *command {
	c := &command{server: s}
	c.arrival.Fire = c.arrive
	c.reply = sim.Event{Label: "reply", Fire: c.answer}
	return c
}

// arrive does at once what the shard's thread will do when it gets to the
// command. Nothing can come between: the queue is first in, first out.
func (c *command) arrive() {
	s := c.server
	sh := &s.shards[s.ShardOf(c.key)]
	start := max(s.kernel.Now(), sh.busyUntil)
	in, out := c.apply(&sh.keyspace, start)
	in, out = in+commandBytes, out+replyBytes

	usage := &s.store.usage
	usage.Commands++
	usage.BytesIn += in
	usage.BytesOut += out
	cost := s.service + transfer(in+out, s.nanosPerByte)
	sh.busyUntil = min(start+cost, longestBacklog)
	sh.work += sh.busyUntil - start
	s.kernel.At(sh.busyUntil+s.network.Draw(), &c.reply)
}

// longestBacklog keeps the clock from overflowing under absurd settings.
const longestBacklog = sim.Never / 2

func (c *command) answer() {
	if c.caller.Awaited() {
		c.caller.Wake()
	} else {
		c.server.commands.Put(c)
	}
}

// apply returns the bytes of payload that came in and go out.
func (c *command) apply(ks *keyspace, now time.Duration) (in, out int64) {
	switch c.op {
	case opGet:
		c.entry = strategies.Entry{}
		ks.store.usage.Gets++
		if at := ks.find(c.key, now); at != nowhere && ks.slots[at].entry.Has {
			c.entry = ks.slots[at].entry
			ks.store.usage.Hits++
		}
		return 0, int64(c.entry.Size)
	case opPut:
		if c.ok = c.put.IfToken == 0 || c.owned(ks, now) != nowhere; c.ok {
			c.full = ks.put(c.key, c.put, now) == nil
		}
		return int64(c.put.Entry.Size), 0
	case opDrop:
		if at := ks.find(c.key, now); at != nowhere {
			ks.remove(at)
		}
	case opMark:
		if at := ks.find(c.key, now); at != nowhere {
			ks.slots[at].entry.Marked = true
			ks.voidToken(at)
		}
	case opClaim, opLock:
		c.plantToken(ks, now)
		return 0, int64(c.entry.Size)
	case opRelease:
		if at := c.owned(ks, now); at != nowhere {
			ks.voidToken(at)
		}
	case opFilterHas:
		c.filterHas(ks, now)
	case opFilterBegin:
		c.filterBegin(ks, now)
	case opFilterFill:
		c.filterFill(ks, now)
		return idBytes * int64(len(c.ids)), 0
	}
	return 0, 0
}

// owned returns the key's position if it holds the command's token.
func (c *command) owned(ks *keyspace, now time.Duration) int32 {
	at := ks.find(c.key, now)
	if at == nowhere {
		return nowhere
	}
	if x := ks.extraOf(&ks.slots[at]); x.token != c.put.IfToken || now >= x.tokenUntil {
		return nowhere
	}
	return at
}

func (ks *keyspace) voidToken(at int32) {
	if s := &ks.slots[at]; s.entry.Has {
		ks.clearExtra(s)
	} else {
		ks.remove(at)
	}
}

func (c *command) plantToken(ks *keyspace, now time.Duration) {
	seen := c.entry
	c.entry, c.claim = strategies.Entry{}, strategies.Taken
	if at := ks.find(c.key, now); at != nowhere {
		s := &ks.slots[at]
		if c.entry = s.entry; c.op == opClaim && c.entry.Replaces(seen) {
			c.claim = strategies.Changed
			return
		}
		if now < ks.extraOf(s).tokenUntil {
			return
		}
	}
	s := ks.findOrAdd(c.key, 0, now)
	if c.full = s == nil; !c.full {
		x := ks.extraOf(s)
		x.token, x.tokenUntil = c.put.IfToken, expiryOf(now, c.put.TTL)
		ks.setExtra(s, x)
		c.claim = strategies.Granted
	}
}
