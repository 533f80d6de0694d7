package fakeredis

import (
	"math"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A slot is one key, in one cache line. The rare parts are in store.extras.
type slot struct {
	entry        strategies.Entry
	expiresAt    time.Duration // the first instant at which the key is gone
	id           int64
	use          int32 // what the eviction policy knows of it
	older, newer int32 // neighbours under exact LRU
	space        strategies.Space
	copy, part   uint8
	flags        uint8
}

const (
	hasExtra = 1 << iota
	isTracked
)

func (s *slot) key() strategies.Key {
	return strategies.Key{ID: s.id, Space: s.space, Copy: s.copy, Part: s.part}
}

// occupied reports whether the key has an entry or a tombstone, and not just a token.
func (s *slot) occupied() bool { return s.entry.Has || s.entry.Held }

// An extra is a key's token or filter.
type extra struct {
	token      strategies.Token
	tokenUntil time.Duration
	// entryUntil is the entry's own expiry; the key lasts while it or the token does.
	entryUntil  time.Duration
	filter      strategies.Filter
	filterBytes int64
	builder     strategies.Token // that began the filter
}

// A keyspace is one shard's keys. They are kept without gaps, so that eviction
// and expiry can sample them evenly, as Redis does.
type keyspace struct {
	store    *store
	slots    []slot
	bytes    int64
	maxKeys  int64
	maxBytes int64
	// expiredShare estimates the share of keys that are past their TTL.
	expiredShare float64
	sweepAt      int

	policy         policy
	volatile       int // keys that have a TTL
	oldest, newest int32
	candidates     []candidate
}

func newKeyspace(s *store, config Config, shard int) keyspace {
	share := func(limit int64) int64 {
		if limit == 0 {
			return math.MaxInt64
		}
		return (limit + int64(shard)) / int64(config.Shards)
	}
	return keyspace{
		store: s, maxKeys: share(config.MaxKeys), maxBytes: share(config.MaxMemory),
		policy: policyOf(config), oldest: nowhere, newest: nowhere,
	}
}

// find returns a key's position, after expiring what is due, and counts as a use.
func (ks *keyspace) find(key strategies.Key, now time.Duration) int32 {
	at := ks.store.position(key)
	if at == nowhere {
		return nowhere
	}
	s := &ks.slots[at]
	if now >= s.expiresAt {
		ks.store.usage.Expired++
		ks.remove(at)
		return nowhere
	}
	if s.flags&hasExtra != 0 && s.occupied() && now >= ks.extraOf(s).entryUntil {
		ks.store.usage.Expired++
		ks.setEntry(s, strategies.Entry{})
	}
	if ks.policy.order != unlimited {
		ks.touch(at, now)
	}
	return at
}

// findOrAdd returns a slot with room for a value of that size, or nil if there is none.
func (ks *keyspace) findOrAdd(key strategies.Key, bytes int64, now time.Duration) *slot {
	at := ks.find(key, now)
	// A full Redis that can evict nothing refuses every write, even one that needs no more room.
	if keyBytes+bytes > ks.maxBytes || !ks.canEvict() && ks.lacksRoom(nowhere, bytes) {
		return nil
	}
	for ks.lacksRoom(at, bytes) {
		if !ks.canEvict() {
			return nil
		}
		ks.evict(now)
		at = ks.store.position(key)
	}
	if at == nowhere {
		at = int32(len(ks.slots))
		ks.slots = append(ks.slots, slot{id: key.ID, space: key.Space, copy: key.Copy, part: key.Part, use: ks.policy.fresh(now)})
		ks.store.setPosition(key, at)
		ks.grow(keyBytes)
		if ks.volatile++; ks.policy.order == exactLRU {
			ks.link(at)
		}
	}
	return &ks.slots[at]
}

// lacksRoom reports whether a value of this size can't go in the slot, or in a new one.
func (ks *keyspace) lacksRoom(at int32, bytes int64) bool {
	if at == nowhere {
		return int64(len(ks.slots)) >= ks.maxKeys || keyBytes+bytes > ks.maxBytes-ks.bytes
	}
	return bytes-int64(ks.slots[at].entry.Size) > ks.maxBytes-ks.bytes
}

func (ks *keyspace) put(key strategies.Key, put strategies.Put, now time.Duration) *slot {
	s := ks.findOrAdd(key, int64(put.Entry.Size), now)
	if s != nil {
		ks.clearExtra(s)
		ks.setEntry(s, put.Entry)
		ks.setExpiry(s, expiryOf(now, put.TTL))
		if ks.policy.order == leastModified {
			s.use = lruClock(now)
		}
	}
	return s
}

func (ks *keyspace) remove(at int32) {
	s, last := &ks.slots[at], int32(len(ks.slots)-1)
	ks.clearExtra(s)
	ks.setEntry(s, strategies.Entry{})
	ks.setExpiry(s, sim.Never)
	ks.grow(-keyBytes)
	ks.store.setPosition(s.key(), nowhere)
	if ks.policy.order == exactLRU {
		ks.unlink(at)
	}
	if at != last {
		*s = ks.slots[last]
		ks.store.setPosition(s.key(), at)
		if ks.policy.order == exactLRU {
			ks.relink(at)
		}
	}
	ks.slots = ks.slots[:last]
}

func (ks *keyspace) flush(share float64) {
	for n := math.Round(share * float64(len(ks.slots))); n > 0; n-- {
		at := int32(len(ks.slots) - 1)
		if share < 1 {
			at = ks.sample()
		}
		ks.remove(at)
	}
}

func (ks *keyspace) sample() int32 { return ks.store.stream.Int32N(int32(len(ks.slots))) }

func (ks *keyspace) setEntry(s *slot, entry strategies.Entry) {
	ks.grow(int64(entry.Size) - int64(s.entry.Size))
	ks.store.unvouch(s.id)
	if s.entry = entry; s.flags&isTracked != 0 {
		s.flags &^= isTracked
		ks.store.changed(s.key())
	}
}

func (ks *keyspace) setExpiry(s *slot, at time.Duration) {
	if s.expiresAt != sim.Never {
		ks.volatile--
	}
	if s.expiresAt = at; at != sim.Never {
		ks.volatile++
	}
}

func (ks *keyspace) grow(bytes int64) {
	ks.bytes += bytes
	ks.store.memory += bytes
	ks.store.usage.MemoryPeak = max(ks.store.usage.MemoryPeak, ks.store.memory)
}

func (ks *keyspace) extraOf(s *slot) extra {
	if s.flags&hasExtra == 0 {
		return extra{entryUntil: s.expiresAt}
	}
	return ks.store.extras[sparseKeyOf(s.key())]
}

func (ks *keyspace) setExtra(s *slot, x extra) {
	s.flags |= hasExtra
	ks.setExpiry(s, max(x.entryUntil, x.tokenUntil))
	ks.store.extras[sparseKeyOf(s.key())] = x
}

func (ks *keyspace) clearExtra(s *slot) {
	if s.flags&hasExtra == 0 {
		return
	}
	x := ks.extraOf(s)
	ks.grow(-x.filterBytes)
	delete(ks.store.extras, sparseKeyOf(s.key()))
	s.flags &^= hasExtra
	ks.setExpiry(s, x.entryUntil)
}
