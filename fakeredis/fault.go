package fakeredis

import (
	"slices"
	"time"

	"example.com/cachelab/strategies"
)

// A Fault is what is wrong with a shard. The zero value is nothing.
type Fault struct {
	// Down fails every command: at once, or at HangsUntil if that is later.
	Down       bool
	HangsUntil time.Duration
	// Slowdown, unless zero, multiplies service and network times. Delay is added to each reply.
	Slowdown float64
	Delay    time.Duration
	// LostDeletes and LostNotices are shares, from 0 to 1.
	LostDeletes, LostNotices float64
}

// SetFault changes what is wrong with a shard.
func (s *Server) SetFault(shard int, f Fault) {
	s.shards[shard].Fault, s.shards[shard].faulty = f, f != Fault{}
}

// Flush removes a share of one shard's keys.
func (s *Server) Flush(shard int, share float64) {
	sh := &s.shards[shard]
	if share == 1 && sh.untrack() {
		s.broadcast(sh, strategies.Notice{Channel: strategies.ChannelFlushed}, s.kernel.Now())
	}
	sh.flush(share)
}

// untrack forgets who has read the shard's keys, and reports whether anyone had.
func (ks *keyspace) untrack() (tracked bool) {
	for i := range ks.slots {
		if s := &ks.slots[i]; s.flags&isTracked != 0 {
			s.flags, tracked = s.flags&^isTracked, true
			delete(ks.store.trackers, sparseKeyOf(s.key()))
		}
	}
	return tracked
}

// Snapshot copies a shard's keys, as a replica that stopped now would have them.
// The function that it returns replaces the shard's keys with those.
func (s *Server) Snapshot(shard int) (promote func()) {
	ks := &s.shards[shard].keyspace
	saved, extras := *ks, map[sparseKey]extra{}
	saved.slots, saved.candidates = slices.Clone(ks.slots), nil
	for i := range saved.slots {
		slot := &saved.slots[i]
		if slot.flags &^= isTracked; slot.flags&hasExtra != 0 {
			x := ks.extraOf(slot)
			if x.filter != nil {
				x.filter = x.filter.Clone()
			}
			extras[sparseKeyOf(slot.key())] = x
		}
	}
	return func() {
		ks.untrack()
		ks.flush(1)
		*ks = saved
		s.store.memory += saved.bytes
		for i := range ks.slots {
			key := ks.slots[i].key()
			if s.store.setPosition(key, int32(i)); ks.slots[i].flags&hasExtra != 0 {
				s.store.extras[sparseKeyOf(key)] = extras[sparseKeyOf(key)]
			}
		}
	}
}
