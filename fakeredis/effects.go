package fakeredis

import (
	"time"

	"example.com/cachelab/strategies"
)

// apply gives a command its effect, and returns the bytes of payload that came in and go out.
func (c *command) apply(sh *shard, now time.Duration) (in, out int64) {
	switch ks := &sh.keyspace; c.op {
	case opGet:
		c.get(ks, now)
		return 0, int64(c.entry.Size)
	case opPut:
		c.set(ks, now)
		return int64(c.put.Entry.Size), 0
	case opDrop:
		c.invalidate(ks, now)
	case opClaim, opLock:
		c.plantToken(ks, now)
		return 0, int64(c.entry.Size)
	case opExpire:
		if at := c.owned(ks, now); at != nowhere {
			x := ks.extraOf(&ks.slots[at])
			x.tokenUntil = expiryOf(now, c.put.TTL)
			ks.setExtra(&ks.slots[at], x)
		}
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
	case opFilterEdit:
		c.filterEdit(ks, now)
	case opPublish:
	}
	return 0, 0
}

func (c *command) get(ks *keyspace, now time.Duration) {
	ks.store.usage.Gets++
	at := ks.find(c.key, now)
	if at == nowhere {
		c.entry = strategies.Entry{}
		return
	}
	if c.entry = ks.slots[at].entry; c.entry.Has {
		if ks.store.usage.Hits++; c.tracker >= 0 {
			c.server.Track(c.key, c.tracker)
		}
	}
}

func (c *command) set(ks *keyspace, now time.Duration) {
	var old strategies.Entry
	var x extra
	// A look that counts as no use, since the put itself will.
	if at := ks.store.position(c.key); at != nowhere {
		if x = ks.extraOf(&ks.slots[at]); now < x.entryUntil {
			old = ks.slots[at].entry
		}
	}
	switch put := &c.put; {
	case old.Held:
		c.ok = false
	case put.IfToken != 0 && (x.token != put.IfToken || now >= x.tokenUntil):
		c.ok = false
	case put.IfVersion != 0:
		c.ok = old.Version == put.IfVersion
	default:
		c.ok = !put.IfNewer || old.Version <= put.Entry.Version
	}
	if !c.ok {
		return
	}
	if ks.put(c.key, c.put, now) == nil {
		c.err = strategies.ErrOutOfMemory
		return
	}
	c.server.profile.noteSize(c.key, int64(c.put.Entry.Size))
}

func (c *command) invalidate(ks *keyspace, now time.Duration) {
	at := ks.find(c.key, now)
	if c.ok = at != nowhere; c.ok && c.drop.Keep && c.drop.Hold == 0 && ks.slots[at].entry.Has {
		marked := ks.slots[at].entry
		marked.Marked = true
		ks.setEntry(&ks.slots[at], marked)
		ks.voidToken(at)
		return
	}
	if c.ok {
		ks.remove(at)
	}
	// The entry goes first, so that it is gone even if there is no room for the marker.
	if c.drop.Hold > 0 {
		ks.put(c.key, strategies.Put{Entry: strategies.Entry{Held: true}, TTL: c.drop.Hold}, now)
	}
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
	if s := &ks.slots[at]; s.occupied() {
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
		switch c.entry = s.entry; {
		case c.entry.Held:
			c.claim = strategies.Held
			return
		case c.op == opClaim && c.entry.Replaces(seen):
			c.claim = strategies.Changed
			return
		case now < ks.extraOf(s).tokenUntil:
			return
		}
	}
	s := ks.findOrAdd(c.key, 0, now)
	if s == nil {
		c.err = strategies.ErrOutOfMemory
		return
	}
	x := ks.extraOf(s)
	x.token, x.tokenUntil = c.put.IfToken, expiryOf(now, c.put.TTL)
	ks.setExtra(s, x)
	c.claim = strategies.Granted
}
