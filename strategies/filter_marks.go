package strategies

import "github.com/bits-and-blooms/bloom/v3"

// These let a real Redis without BF.* and CF.* hold a filter that answers as New's does.

// Bits returns the function that gives an id's bits in a Bloom filter. Any goroutine may call it.
func (s FilterShape) Bits() func(id int64) []uint64 {
	size, hashes := bloom.EstimateParameters(uint(s.Capacity), s.ErrorRate)
	return func(id int64) []uint64 {
		bits := bloom.Locations(new(bloomBits).encode(id), hashes)
		for i := range bits {
			bits[i] %= uint64(size)
		}
		return bits
	}
}

// Fingerprint returns what a cuckoo filter knows of an id: its tag, and the first of its two buckets.
// Until the filter is full, it takes two ids for each other only if they agree in both.
func (s FilterShape) Fingerprint(id int64) (bucket uint64, tag uint32) {
	tag, first, second := newCuckooHashes(s).locate(id)
	return min(first, second), tag
}
