package strategies

import (
	"math"
	"math/bits"
	"slices"
)

// A cuckooTable is the filter of Fan, Andersen, Kaminsky and Mitzenmacher,
// CoNEXT 2014. The Go libraries can't serve: they draw from global random
// numbers, and one forgets a key when it is full.
type cuckooTable struct {
	cuckooHashes
	buckets []cuckooBucket
	kicks   uint64 // seeds the choice of whom to kick
}

type cuckooHashes struct {
	size uint64 // in buckets
	mask uint32 // of a fingerprint
}

type cuckooBucket struct {
	tags [cuckooSlots]uint32 // fingerprints; zero is an empty slot
	// spilled means that a fingerprint of this bucket's found no room, so that
	// the bucket can no longer rule anything out.
	spilled bool
}

const (
	cuckooSlots    = 4
	cuckooLoad     = 0.9
	cuckooMaxKicks = 500
)

func cuckooSize(s FilterShape) (buckets uint64, fingerprintBits int) {
	return uint64(float64(s.Capacity)/cuckooLoad/cuckooSlots) + 2, min(32, int(math.Ceil(math.Log2(2*cuckooSlots/s.ErrorRate))))
}

func newCuckooHashes(s FilterShape) cuckooHashes {
	buckets, fingerprintBits := cuckooSize(s)
	return cuckooHashes{buckets, math.MaxUint32 >> (32 - fingerprintBits)}
}

func newCuckooTable(s FilterShape) *cuckooTable {
	hashes := newCuckooHashes(s)
	return &cuckooTable{cuckooHashes: hashes, buckets: make([]cuckooBucket, hashes.size)}
}

func (t cuckooHashes) reduce(hash uint64) uint64 {
	i, _ := bits.Mul64(hash, t.size)
	return i
}

func (t cuckooHashes) locate(id int64) (tag uint32, first, second uint64) {
	hash := mix(uint64(id))
	tag, first = 1+uint32(mix(hash)%uint64(t.mask)), t.reduce(hash)
	return tag, first, t.other(first, tag)
}

// other maps each of a fingerprint's two buckets to the other, for a table of any size.
func (t cuckooHashes) other(bucket uint64, tag uint32) uint64 {
	return (t.reduce(mix(uint64(tag))) + t.size - bucket) % t.size
}

// swap replaces one copy of a fingerprint in a bucket.
func (t *cuckooTable) swap(bucket uint64, old, tag uint32) bool {
	tags := &t.buckets[bucket].tags
	i := slices.Index(tags[:], old)
	if i >= 0 {
		tags[i] = tag
	}
	return i >= 0
}

func (t *cuckooTable) Add(id int64) {
	tag, bucket, second := t.locate(id)
	if t.swap(second, 0, tag) {
		return
	}
	for kicks := 0; !t.swap(bucket, 0, tag); kicks++ {
		if kicks == cuckooMaxKicks || t.buckets[bucket].spilled {
			t.buckets[bucket].spilled = true // a look-up of the homeless fingerprint visits this bucket
			return
		}
		t.kicks++
		victim := &t.buckets[bucket].tags[mix(t.kicks)%cuckooSlots]
		tag, *victim = *victim, tag
		bucket = t.other(bucket, tag)
	}
}

func (t *cuckooTable) Remove(id int64) {
	if tag, first, second := t.locate(id); !t.swap(first, tag, 0) {
		t.swap(second, tag, 0)
	}
}

func (t *cuckooTable) Has(id int64) bool {
	tag, first, second := t.locate(id)
	a, b := &t.buckets[first], &t.buckets[second]
	return a.spilled || b.spilled || slices.Contains(a.tags[:], tag) || slices.Contains(b.tags[:], tag)
}

func (t *cuckooTable) Clone() Filter {
	clone := *t
	clone.buckets = slices.Clone(t.buckets)
	return &clone
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
