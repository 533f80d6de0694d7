package fakeredis

import (
	"slices"
	"time"

	"example.com/cachelab/internal/memory"
	"example.com/cachelab/strategies"
)

// prefetch is the scratch space of this file, which changes no result.
type prefetch struct {
	touched []*slot
	sink    byte // keeps the compiler from dropping the reads
}

// Unvouched appends those of some rows, each an id less one, that a Hit can't serve now from the voucher alone.
func (s *Server) Unvouched(to, rows []uint32) []uint32 {
	vouchers, now, n := s.store.vouchers, s.kernel.Now(), len(to)
	to = append(to, rows...)
	if vouchers == nil || s.shards[0].policy.order != unlimited {
		return to
	}
	places := to[n:]
	for i := range places {
		places[i] %= voucherPlaces
	}
	s.sink += memory.Touch(vouchers, places)
	for _, row := range rows {
		v, step := vouchers[row%voucherPlaces], 1
		until := time.Duration(v.untilMillis) * time.Millisecond
		if v.size(row) >= 1<<sizeBits { // this form compiles without branches
			until = 0
		}
		if now < until {
			step = 0
		}
		to[n] = row
		n += step
	}
	return to[:n]
}

// Touch brings the keys of rows, by id less one, into the processor's cache. Its result means nothing.
func (s *Server) Touch(rows []uint32) (sum byte) {
	index := s.store.plain
	if sum = memory.Touch(index, rows); len(index) == 0 {
		return sum
	}
	s.touched = slices.Grow(s.touched[:0], len(rows))
	found, slots := s.touched[:len(rows)], s.shards[0].slots
	for i, row := range rows {
		if len(s.shards) > 1 {
			slots = s.shards[s.ShardOf(strategies.Key{ID: int64(row) + 1})].slots
		}
		if found[i] = &noSlot; len(slots) > 0 {
			at := index[row] - 1
			found[i] = &slots[at&^(at>>31)] // nowhere becomes 0, without a branch
		}
	}
	for ; len(found) >= 4; found = found[4:] {
		sum += found[0].flags + found[1].flags + found[2].flags + found[3].flags
	}
	return sum
}

var noSlot slot
