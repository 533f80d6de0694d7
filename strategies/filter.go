package strategies

import (
	"encoding/binary"

	"github.com/bits-and-blooms/bloom/v3"
)

// Membership is a filter's answer.
type Membership uint8

// The answers of a filter.
const (
	NoFilter Membership = iota // it is lost
	Unfinished
	Absent
	MaybePresent
)

// FilterShape sizes a Bloom filter, as BF.RESERVE does.
type FilterShape struct {
	Capacity  int64
	ErrorRate float64
}

// Bytes returns the size of such a filter.
func (s FilterShape) Bytes() int64 {
	bits, _ := bloom.EstimateParameters(uint(s.Capacity), s.ErrorRate)
	return int64(bits+7) / 8
}

// A Filter is a Bloom filter of ids, for an instance or a simulated Redis to hold.
type Filter struct {
	FilterShape
	bits *bloom.BloomFilter
	id   [8]byte // kept here so that a look-up allocates nothing
}

// NewFilter returns an empty filter.
func NewFilter(shape FilterShape) *Filter {
	return &Filter{FilterShape: shape, bits: bloom.NewWithEstimates(uint(shape.Capacity), shape.ErrorRate)}
}

// Add adds ids.
func (f *Filter) Add(ids ...int64) {
	for _, id := range ids {
		f.bits.Add(f.encode(id))
	}
}

// Has returns Absent or MaybePresent.
func (f *Filter) Has(id int64) Membership {
	if f.bits.Test(f.encode(id)) {
		return MaybePresent
	}
	return Absent
}

func (f *Filter) encode(id int64) []byte {
	binary.LittleEndian.PutUint64(f.id[:], uint64(id))
	return f.id[:]
}
