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
	usedAt       int32 // on the LRU clock
	older, newer int32 // neighbours under exact LRU
	space        strategies.Space
	copy         uint8
	hasExtra     bool
}

func (s *slot) key() strategies.Key { return strategies.Key{ID: s.id, Space: s.space, Copy: s.copy} }

// An extra is a key's token or filter.
type extra struct {
	token      strategies.Token
	tokenUntil time.Duration
	// entryUntil is the entry's own expiry; the key lasts while it or the token does.
	entryUntil time.Duration
	filter     *strategies.Filter
}

const nowhere = -1

// A store is what the shards' keyspaces share.
type store struct {
	rows   int64
	dense  [][]int32           // by copy, then row: position + 1
	sparse map[sparseKey]int32 // every other key: position + 1
	extras map[sparseKey]extra
	stream *sim.Stream
	memory int64
	usage  Usage
}

// sparseKey has no padding, which lets a map hash it in one go.
type sparseKey [2]int64

func sparseKeyOf(k strategies.Key) sparseKey {
	return sparseKey{k.ID, int64(k.Space)<<8 | int64(k.Copy)}
}

func newStore(rows int64, stream *sim.Stream) store {
	return store{
		rows: rows, stream: stream, dense: make([][]int32, math.MaxUint8+1),
		sparse: map[sparseKey]int32{}, extras: map[sparseKey]extra{},
	}
}

func (s *store) isDense(k strategies.Key) bool {
	return k.Space == strategies.SpaceRow && uint64(k.ID-1) < uint64(s.rows)
}

func (s *store) position(k strategies.Key) int32 {
	if index := s.dense[k.Copy]; k.Space == strategies.SpaceRow && uint64(k.ID-1) < uint64(len(index)) {
		return index[k.ID-1] - 1
	}
	return s.sparse[sparseKeyOf(k)] - 1
}

func (s *store) setPosition(k strategies.Key, at int32) {
	switch {
	case s.isDense(k):
		if s.dense[k.Copy] == nil {
			s.dense[k.Copy] = make([]int32, s.rows)
		}
		s.dense[k.Copy][k.ID-1] = at + 1
	case at == nowhere:
		delete(s.sparse, sparseKeyOf(k))
	default:
		s.sparse[sparseKeyOf(k)] = at + 1
	}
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

	exact          bool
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
	limited := config.MaxKeys > 0 || config.MaxMemory > 0
	return keyspace{
		store: s, maxKeys: share(config.MaxKeys), maxBytes: share(config.MaxMemory),
		exact: limited && config.Eviction == "exact-lru", oldest: nowhere, newest: nowhere,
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
	if s.hasExtra && s.entry.Has && now >= ks.extraOf(s).entryUntil {
		ks.store.usage.Expired++
		ks.setEntry(s, strategies.Entry{})
	}
	s.usedAt = lruClock(now)
	if ks.exact {
		ks.unlink(at)
		ks.link(at)
	}
	return at
}

// findOrAdd returns a slot with room to grow by so many bytes, or nil if there is none.
func (ks *keyspace) findOrAdd(key strategies.Key, bytes int64, now time.Duration) *slot {
	if keyBytes+bytes > ks.maxBytes || ks.maxKeys == 0 {
		return nil
	}
	at := ks.find(key, now)
	for ks.lacksRoom(at, bytes) {
		ks.evict(now)
		at = ks.store.position(key)
	}
	if at == nowhere {
		at = int32(len(ks.slots))
		ks.slots = append(ks.slots, slot{id: key.ID, space: key.Space, copy: key.Copy, usedAt: lruClock(now)})
		ks.store.setPosition(key, at)
		ks.grow(keyBytes)
		if ks.exact {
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
		s.expiresAt = expiryOf(now, put.TTL)
	}
	return s
}

func (ks *keyspace) remove(at int32) {
	s, last := &ks.slots[at], int32(len(ks.slots)-1)
	ks.clearExtra(s)
	ks.grow(-keyBytes - int64(s.entry.Size))
	ks.store.setPosition(s.key(), nowhere)
	if ks.exact {
		ks.unlink(at)
	}
	if at != last {
		*s = ks.slots[last]
		ks.store.setPosition(s.key(), at)
		if ks.exact {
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
	s.entry = entry
}

func (ks *keyspace) grow(bytes int64) {
	ks.bytes += bytes
	ks.store.memory += bytes
	ks.store.usage.MemoryPeak = max(ks.store.usage.MemoryPeak, ks.store.memory)
}

func (ks *keyspace) extraOf(s *slot) extra {
	if !s.hasExtra {
		return extra{entryUntil: s.expiresAt}
	}
	return ks.store.extras[sparseKeyOf(s.key())]
}

func (ks *keyspace) setExtra(s *slot, x extra) {
	s.hasExtra, s.expiresAt = true, max(x.entryUntil, x.tokenUntil)
	ks.store.extras[sparseKeyOf(s.key())] = x
}

func (ks *keyspace) clearExtra(s *slot) {
	if !s.hasExtra {
		return
	}
	x := ks.extraOf(s)
	if x.filter != nil {
		ks.grow(-x.filter.Bytes())
	}
	delete(ks.store.extras, sparseKeyOf(s.key()))
	s.hasExtra, s.expiresAt = false, x.entryUntil
}
