package fakeredis

import (
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A filter is a key like any other. It is unfinished while it holds a token.

const idBytes = 12

func (c *command) filterHas(ks *keyspace, now time.Duration) {
	c.membership = strategies.NoFilter
	at := ks.find(c.key, now)
	if at == nowhere {
		return
	}
	if x := ks.extraOf(&ks.slots[at]); x.token != 0 {
		c.membership = strategies.Unfinished
	} else if x.filter != nil {
		c.membership = strategies.Ask(x.filter, c.edit.ID)
	}
}

func (c *command) filterBegin(ks *keyspace, now time.Duration) {
	if c.ok = ks.find(c.key, now) == nowhere; !c.ok {
		return
	}
	s := ks.findOrAdd(c.key, c.shape.Bytes(), now)
	if s == nil {
		c.err = strategies.ErrOutOfMemory
		return
	}
	token := c.put.IfToken
	ks.grow(c.shape.Bytes())
	ks.setExtra(s, extra{filter: c.shape.New(), filterBytes: c.shape.Bytes(), builder: token, token: token, tokenUntil: expiryOf(now, c.put.TTL)})
	c.server.profile.noteSize(c.key, c.shape.Bytes())
}

func (c *command) filterFill(ks *keyspace, now time.Duration) {
	at := c.owned(ks, now)
	if c.ok = at != nowhere; !c.ok {
		return
	}
	x := ks.extraOf(&ks.slots[at])
	for _, id := range c.ids {
		x.filter.Add(id)
	}
	if x.tokenUntil = expiryOf(now, c.put.TTL); c.last {
		x.token, x.tokenUntil, x.entryUntil = 0, 0, sim.Never
	}
	ks.setExtra(&ks.slots[at], x)
}

// filterEdit leaves the filter's builder in the edit, or zero if there is none to speak of.
func (c *command) filterEdit(ks *keyspace, now time.Duration) {
	var x extra
	if at := ks.find(c.key, now); at != nowhere {
		x = ks.extraOf(&ks.slots[at])
	}
	switch edit := c.edit; {
	case x.filter == nil:
	case edit.Op == strategies.OpInsert && edit.Filter != x.builder:
		x.filter.Add(edit.ID)
	case edit.Op == strategies.OpDelete && edit.Filter == x.builder:
		x.filter.Remove(edit.ID)
	case edit.Op == strategies.OpRead && x.token != 0:
		x.builder = 0
	}
	c.edit.Filter = x.builder
}
