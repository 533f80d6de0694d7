package fakeredis

import (
	"time"

	"example.com/cachelab/strategies"
)

// apply gives a command its effect, and returns the bytes of payload that came in and go out.
func (c *command) apply(sh *shard, now time.Duration) (in, out int64) {
	switch ks := &sh.keyspace; c.Op {
	case OpGet:
		c.get(ks, now)
		return 0, int64(c.Entry.Size)
	case OpPut:
		c.set(ks, now)
		return int64(c.Put.Entry.Size), 0
	case OpDrop:
		c.invalidate(ks, now)
	case OpClaim, OpLock:
		c.plantToken(ks, now)
		return 0, int64(c.Entry.Size)
	case OpExpire:
		if at := c.owned(ks, now); at != nowhere {
			x := ks.extraOf(&ks.slots[at])
			x.tokenUntil = expiryOf(now, c.Put.TTL)
			ks.setExtra(&ks.slots[at], x)
		}
	case OpRelease:
		if at := c.owned(ks, now); at != nowhere {
			ks.voidToken(at)
		}
	case OpFilterHas:
		c.filterHas(ks, now)
	case OpFilterBegin:
		c.filterBegin(ks, now)
	case OpFilterFill:
		c.filterFill(ks, now)
		return idBytes * int64(len(c.IDs)), 0
	case OpFilterEdit:
		c.filterEdit(ks, now)
	case OpPublish:
	}
	return 0, 0
}

func (c *command) get(ks *keyspace, now time.Duration) {
	ks.store.usage.Gets++
	at := ks.find(c.Key, now)
	if at == nowhere {
		c.Entry = strategies.Entry{}
		return
	}
	if c.Entry = ks.slots[at].entry; c.Entry.Has {
		if ks.store.usage.Hits++; c.tracker >= 0 {
			c.server.Track(c.Key, c.tracker)
		}
	}
}

func (c *command) set(ks *keyspace, now time.Duration) {
	var old strategies.Entry
	var x extra
	// A look that counts as no use, since the put itself will.
	if at := ks.store.position(c.Key); at != nowhere {
		if x = ks.extraOf(&ks.slots[at]); now < x.entryUntil {
			old = ks.slots[at].entry
		}
	}
	switch put := &c.Put; {
	case old.Held:
		c.OK = false
	case put.IfToken != 0 && (x.token != put.IfToken || now >= x.tokenUntil):
		c.OK = false
	case put.IfVersion != 0:
		c.OK = old.Version == put.IfVersion
	default:
		c.OK = !put.IfNewer || old.Version <= put.Entry.Version
	}
	if !c.OK {
		return
	}
	if ks.put(c.Key, c.Put, now) == nil {
		c.Err = strategies.ErrOutOfMemory
		return
	}
	c.server.profile.noteSize(c.Key, int64(c.Put.Entry.Size))
}

func (c *command) invalidate(ks *keyspace, now time.Duration) {
	at := ks.find(c.Key, now)
	if c.OK = at != nowhere; c.OK && c.Drop.Keep && c.Drop.Hold == 0 && ks.slots[at].entry.Has {
		marked := ks.slots[at].entry
		marked.Marked = true
		ks.setEntry(&ks.slots[at], marked)
		ks.voidToken(at)
		return
	}
	if c.OK {
		ks.remove(at)
	}
	// The entry goes first, so that it is gone even if there is no room for the marker.
	if c.Drop.Hold > 0 {
		ks.put(c.Key, strategies.Put{Entry: strategies.Entry{Held: true}, TTL: c.Drop.Hold}, now)
	}
}

// owned returns the key's position if it holds the command's token.
func (c *command) owned(ks *keyspace, now time.Duration) int32 {
	at := ks.find(c.Key, now)
	if at == nowhere {
		return nowhere
	}
	if x := ks.extraOf(&ks.slots[at]); x.token != c.Put.IfToken || now >= x.tokenUntil {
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
	c.Entry, c.Claim, c.OK = strategies.Entry{}, strategies.Taken, false
	if at := ks.find(c.Key, now); at != nowhere {
		s := &ks.slots[at]
		switch c.Entry = s.entry; {
		case c.Entry.Held:
			c.Claim = strategies.Held
			return
		case c.Op == OpClaim && c.Entry.Replaces(c.Seen):
			c.Claim = strategies.Changed
			return
		case now < ks.extraOf(s).tokenUntil:
			return
		}
	}
	s := ks.findOrAdd(c.Key, 0, now)
	if s == nil {
		c.Err = strategies.ErrOutOfMemory
		return
	}
	x := ks.extraOf(s)
	x.token, x.tokenUntil = c.Put.IfToken, expiryOf(now, c.Put.TTL)
	ks.setExtra(s, x)
	c.Claim, c.OK = strategies.Granted, true
}
