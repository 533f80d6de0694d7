package fakeredis

import (
	"math"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// Most of a hit's time goes on fetching the key's index and slot from memory, and the caller's own
// records of the row. So a caller that is content with an entry can vouch for it, and until the
// key changes a GET of it reads just eight bytes.

// Rows whose ids differ by a multiple of this share a place, so that the table stays in the processor's cache.
const (
	voucherPlaces = 1 << 17
	sizeBits      = 22
)

type voucher struct {
	untilMillis uint32 // zero for none
	// owner is the row's tag, above the bits of the entry's size.
	owner uint32
}

// Here a row is its id less one.
func tagOf(row uint32) uint32 { return row / voucherPlaces << sizeBits }

// size returns 1<<sizeBits or more if the voucher is another row's.
func (v voucher) size(row uint32) uint32 { return v.owner ^ tagOf(row) }

func (v voucher) holds(row uint32, at time.Duration) bool {
	return at < time.Duration(v.untilMillis)*time.Millisecond && v.size(row) < 1<<sizeBits
}

// AcceptVouchers must come before the other methods in this file.
func (s *Server) AcceptVouchers() {
	if store := &s.store; store.vouchers == nil {
		store.vouchers, store.vouchable = make([]voucher, min(store.rows, voucherPlaces)), uint64(min(store.rows, voucherPlaces<<(32-sizeBits)))
	}
}

// Vouch reports false unless the row is cached, with that version.
func (s *Server) Vouch(id int64, version uint64) bool {
	key := strategies.Key{ID: id}
	at := s.store.position(key)
	if at == nowhere || uint64(id-1) >= s.store.vouchable {
		return false
	}
	slot, row := &s.shards[s.ShardOf(key)].slots[at], uint32(id-1)
	if e := &slot.entry; e.Version != version || !e.Has || e.Null || e.Size >= 1<<sizeBits || slot.flags&hasExtra != 0 {
		return false
	}
	s.store.vouchers[row%voucherPlaces] = voucher{uint32(min(slot.expiresAt/time.Millisecond, math.MaxUint32)), tagOf(row) | slot.entry.Size}
	return true
}

// Unvouch takes a Vouch back, and any other that shares its place.
func (s *Server) Unvouch(id int64) { s.store.unvouch(id) }

func (s *store) unvouch(id int64) {
	if uint64(id-1) < s.vouchable {
		s.vouchers[uint64(id-1)%voucherPlaces] = voucher{}
	}
}

// Hit serves a GET of a row that reaches its shard now, and returns when the reply arrives. Unless the entry
// is vouched for, and the shard is well and answers before the given time, it does nothing and returns Never.
func (s *Server) Hit(id int64, before time.Duration) (replyAt time.Duration) {
	if uint64(id-1) >= s.store.vouchable {
		return sim.Never
	}
	key, row := strategies.Key{ID: id}, uint32(id-1)
	v, sh := s.store.vouchers[row%voucherPlaces], &s.shards[s.ShardOf(key)]
	start := max(s.kernel.Now(), sh.busyUntil)
	if !v.holds(row, start) || sh.faulty {
		return sim.Never
	}
	cost := s.service + transfer(commandBytes+replyBytes+int64(v.size(row)), s.nanosPerByte)
	if replyAt = start + cost + s.network.Draw(); replyAt >= before {
		s.network.PutBack()
		return sim.Never
	}
	if sh.policy.order != unlimited {
		sh.touch(s.store.position(key), start)
	}
	s.vouchedHits++
	s.store.usage.BytesOut += int64(v.size(row))
	sh.occupy(start, cost)
	s.profile.count(key)
	return replyAt
}

func (u *Usage) addHits(n int64) {
	u.Commands, u.Gets, u.Hits = u.Commands+n, u.Gets+n, u.Hits+n
	u.BytesIn, u.BytesOut = u.BytesIn+n*commandBytes, u.BytesOut+n*replyBytes
}
