package fakeredis

import (
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A filter is a key like any other. It is unfinished while it holds a token.

const idBytes = 12

func (c *command) filterHas(ks *keyspace, now time.Duration) {
	c.Membership = strategies.NoFilter
	at := ks.find(c.Key, now)
	if at == nowhere {
		return
	}
	if x := ks.extraOf(&ks.slots[at]); x.token != 0 {
		c.Membership = strategies.Unfinished
	} else if x.filter != nil {
		c.Membership = strategies.Ask(x.filter, c.Edit.ID)
	}
}

func (c *command) filterBegin(ks *keyspace, now time.Duration) {
	if c.OK = ks.find(c.Key, now) == nowhere; !c.OK {
		return
	}
	s := ks.findOrAdd(c.Key, c.Shape.Bytes(), now)
	if s == nil {
		c.Err = strategies.ErrOutOfMemory
		return
	}
	token := c.Put.IfToken
	ks.grow(c.Shape.Bytes())
	ks.setExtra(s, extra{filter: c.Shape.New(), filterBytes: c.Shape.Bytes(), builder: token, token: token, tokenUntil: expiryOf(now, c.Put.TTL)})
	c.server.profile.noteSize(c.Key, c.Shape.Bytes())
}

func (c *command) filterFill(ks *keyspace, now time.Duration) {
	at := c.owned(ks, now)
	if c.OK = at != nowhere; !c.OK {
		return
	}
	x := ks.extraOf(&ks.slots[at])
	for _, id := range c.IDs {
		x.filter.Add(id)
	}
	if x.tokenUntil = expiryOf(now, c.Put.TTL); c.Last {
		x.token, x.tokenUntil, x.entryUntil = 0, 0, sim.Never
	}
	ks.setExtra(&ks.slots[at], x)
}

// filterEdit replies with the filter's builder, or zero if there is none to speak of.
func (c *command) filterEdit(ks *keyspace, now time.Duration) {
	var x extra
	if at := ks.find(c.Key, now); at != nowhere {
		x = ks.extraOf(&ks.slots[at])
	}
	switch edit := c.Edit; {
	case x.filter == nil:
	case edit.Op == strategies.OpInsert && edit.Filter != x.builder:
		x.filter.Add(edit.ID)
	case edit.Op == strategies.OpDelete && edit.Filter == x.builder:
		x.filter.Remove(edit.ID)
	case edit.Op == strategies.OpRead && x.token != 0:
		x.builder = 0
	}
	c.Filter = x.builder
}
