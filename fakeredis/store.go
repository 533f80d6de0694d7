package fakeredis

import (
	"example.com/cachelab/internal/memory"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

const nowhere = -1

// A store is what the shards' keyspaces share: chiefly the index of where each key is in its shard.
// Indices hold a position plus one, so that zero means nowhere.
type store struct {
	rows int64
	// Keys of rows and pages are indexed by id; plain is the index of those with no copy, part or prefix.
	plain  []int32
	dense  map[uint32][]int32
	sparse map[sparseKey]int32

	vouchers  []voucher
	vouchable uint64 // rows

	extras   map[sparseKey]extra
	trackers map[sparseKey][]int
	changed  func(strategies.Key) // hears of each tracked key that changes

	stream *sim.Stream
	memory int64
	usage  Usage
}

func newStore(rows int64, stream *sim.Stream) store {
	return store{
		rows: rows, stream: stream, dense: map[uint32][]int32{},
		sparse: map[sparseKey]int32{}, extras: map[sparseKey]extra{}, trackers: map[sparseKey][]int{},
	}
}

// variant is everything about a key but its id.
func variant(k strategies.Key) uint32 {
	return uint32(k.Space)<<16 | uint32(k.Copy)<<8 | uint32(k.Part)
}

// sparseKey has no padding, which lets a map hash it in one go.
type sparseKey [2]int64

func sparseKeyOf(k strategies.Key) sparseKey { return sparseKey{k.ID, int64(variant(k))} }

func (k sparseKey) key() strategies.Key {
	return strategies.Key{ID: k[0], Space: strategies.Space(k[1] >> 16), Copy: uint8(k[1] >> 8), Part: uint8(k[1])}
}

func (s *store) isDense(k strategies.Key) bool {
	return k.Space%strategies.Spaces <= strategies.SpacePage && uint64(k.ID-1) < uint64(s.rows)
}

func (s *store) position(k strategies.Key) int32 {
	if variant(k) == 0 && uint64(k.ID-1) < uint64(len(s.plain)) {
		return s.plain[k.ID-1] - 1
	}
	if !s.isDense(k) {
		return s.sparse[sparseKeyOf(k)] - 1
	}
	if index := s.dense[variant(k)]; index != nil {
		return index[k.ID-1] - 1
	}
	return nowhere
}

func (s *store) setPosition(k strategies.Key, at int32) {
	switch {
	case variant(k) == 0 && uint64(k.ID-1) < uint64(len(s.plain)):
		s.plain[k.ID-1] = at + 1
	case s.isDense(k):
		if s.dense[variant(k)] == nil {
			s.dense[variant(k)] = memory.Table[int32](s.rows, s.rows)
			s.plain = s.dense[0]
		}
		s.dense[variant(k)][k.ID-1] = at + 1
	case at == nowhere:
		delete(s.sparse, sparseKeyOf(k))
	default:
		s.sparse[sparseKeyOf(k)] = at + 1
	}
}
