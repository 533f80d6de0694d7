package fakeredis

import (
	"math"
	"time"

	"example.com/cachelab/internal/memory"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// Most of a hit's time goes on fetching the key's index and slot from memory, and the caller's own
// records of the row. So a caller that is content with an entry can vouch for it, and until the
// key changes a GET of it reads just eight bytes.

type voucher struct {
	untilMillis uint32 // zero for none
	size        uint32
}

func (v voucher) lastsAt(t time.Duration) bool {
	return t < time.Duration(v.untilMillis)*time.Millisecond
}

// AcceptVouchers must come before the other methods in this file.
func (s *Server) AcceptVouchers() {
	if s.store.vouchers == nil {
		s.store.vouchers = memory.Table[voucher](s.store.rows, s.store.rows)
	}
}

// Vouch reports false unless the row is cached, with that version.
func (s *Server) Vouch(id int64, version uint64) bool {
	key := strategies.Key{ID: id}
	at := s.store.position(key)
	if at == nowhere || !s.store.isDense(key) {
		return false
	}
	slot := &s.shards[s.ShardOf(key)].slots[at]
	if slot.entry.Version != version || !slot.entry.Has || slot.entry.Null || slot.flags&hasExtra != 0 {
		return false
	}
	s.store.vouchers[id-1] = voucher{uint32(min(slot.expiresAt/time.Millisecond, math.MaxUint32)), slot.entry.Size}
	return true
}

// Unvouch takes a Vouch back.
func (s *Server) Unvouch(id int64) { s.store.unvouch(id) }

func (s *store) unvouch(id int64) {
	if uint64(id-1) < uint64(len(s.vouchers)) {
		s.vouchers[id-1] = voucher{}
	}
}

// Hit serves a GET of a row that reaches its shard now, and returns when the reply arrives. Unless the entry
// is vouched for, and the shard is well and answers before the given time, it does nothing and returns Never.
func (s *Server) Hit(id int64, before time.Duration) (replyAt time.Duration) {
	if uint64(id-1) >= uint64(len(s.store.vouchers)) {
		return sim.Never
	}
	key, v := strategies.Key{ID: id}, s.store.vouchers[id-1]
	sh := &s.shards[s.ShardOf(key)]
	start := max(s.kernel.Now(), sh.busyUntil)
	if !v.lastsAt(start) || sh.faulty {
		return sim.Never
	}
	cost := s.service + transfer(commandBytes+replyBytes+int64(v.size), s.nanosPerByte)
	if replyAt = start + cost + s.network.Draw(); replyAt >= before {
		s.network.PutBack()
		return sim.Never
	}
	if sh.policy.order != unlimited {
		sh.touch(s.store.position(key), start)
	}
	s.vouchedHits++
	s.store.usage.BytesOut += int64(v.size)
	sh.occupy(start, cost)
	s.profile.count(key)
	return replyAt
}

// Unvouched appends those of some rows, each an id less one, that a Hit can't serve now from the voucher alone.
func (s *Server) Unvouched(to, rows []uint32) []uint32 {
	vouchers, now, n := s.store.vouchers, s.kernel.Now(), len(to)
	to = append(to, rows...)
	if vouchers == nil || s.shards[0].policy.order != unlimited {
		return to
	}
	s.sink += memory.Touch(vouchers, rows)
	for _, row := range rows {
		if to[n] = row; !vouchers[row].lastsAt(now) {
			n++
		}
	}
	return to[:n]
}

func (u *Usage) addHits(n int64) {
	u.Commands, u.Gets, u.Hits = u.Commands+n, u.Gets+n, u.Hits+n
	u.BytesIn, u.BytesOut = u.BytesIn+n*commandBytes, u.BytesOut+n*replyBytes
}
