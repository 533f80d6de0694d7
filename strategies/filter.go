package strategies

import (
	"encoding/binary"

	"github.com/bits-and-blooms/bloom/v3"
)

// Membership is a filter's answer.
type Membership uint8

// The answers of a filter.
const (
	NoAnswer Membership = iota // Redis failed
	NoFilter                   // it is lost
	Unfinished
	Absent
	MaybePresent
)

// FilterShape sizes a filter, as BF.RESERVE and CF.RESERVE do.
type FilterShape struct {
	Capacity  int64
	ErrorRate float64
	Cuckoo    bool
}

// A FilterEdit changes a filter, if its conditions hold. A filter is known by the token that began it.
type FilterEdit struct {
	// Op is OpInsert, OpDelete, or OpRead to learn only which filter is there, once it is finished.
	Op Op
	ID int64
	// An insert is skipped if this is the filter, and a delete unless it is.
	Filter Token
}

// A Filter is a set of ids with false positives, for an instance or a simulated Redis to hold.
type Filter interface {
	Add(id int64)
	// Remove takes out an id that was added, if the filter is able to.
	Remove(id int64)
	Has(id int64) bool
	Clone() Filter
}

// New returns an empty filter.
func (s FilterShape) New() Filter {
	if s.Capacity <= fewKeys {
		return s.empty() // the explorer would take a lazy filter's work for a change of state
	}
	return &lazyFilter{shape: s}
}

func (s FilterShape) empty() Filter {
	if s.Cuckoo {
		return newCuckooTable(s)
	}
	return &bloomBits{bits: bloom.NewWithEstimates(uint(s.Capacity), s.ErrorRate)}
}

// Bytes returns the size of such a filter.
func (s FilterShape) Bytes() int64 {
	if s.Cuckoo {
		buckets, fingerprintBits := cuckooSize(s)
		return int64(buckets) * (cuckooSlots*int64(fingerprintBits) + 1) / 8
	}
	bits, _ := bloom.EstimateParameters(uint(s.Capacity), s.ErrorRate)
	return int64(bits+7) / 8
}

// Ask returns Absent or MaybePresent.
func Ask(f Filter, id int64) Membership {
	if f.Has(id) {
		return MaybePresent
	}
	return Absent
}

type bloomBits struct {
	bits *bloom.BloomFilter
	id   [8]byte // kept here so that a look-up allocates nothing
}

func (b *bloomBits) Add(id int64)      { b.bits.Add(b.encode(id)) }
func (b *bloomBits) Remove(int64)      {}
func (b *bloomBits) Has(id int64) bool { return b.bits.Test(b.encode(id)) }
func (b *bloomBits) Clone() Filter     { return &bloomBits{bits: b.bits.Copy()} }

func (b *bloomBits) encode(id int64) []byte {
	binary.LittleEndian.PutUint64(b.id[:], uint64(id))
	return b.id[:]
}
