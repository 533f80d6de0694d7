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
		c.membership = x.filter.Has(c.member)
	}
}

func (c *command) filterBegin(ks *keyspace, now time.Duration) {
	if c.ok = ks.find(c.key, now) == nowhere; !c.ok {
		return
	}
	s := ks.findOrAdd(c.key, c.shape.Bytes(), now)
	if c.full = s == nil; !c.full {
		ks.grow(c.shape.Bytes())
		ks.setExtra(s, extra{filter: strategies.NewFilter(c.shape), token: c.put.IfToken, tokenUntil: expiryOf(now, c.put.TTL)})
	}
}

func (c *command) filterFill(ks *keyspace, now time.Duration) {
	at := c.owned(ks, now)
	if c.ok = at != nowhere; !c.ok {
		return
	}
	x := ks.extraOf(&ks.slots[at])
	x.filter.Add(c.ids...)
	if x.tokenUntil = expiryOf(now, c.put.TTL); c.last {
		x = extra{filter: x.filter, entryUntil: sim.Never}
	}
	ks.setExtra(&ks.slots[at], x)
}
