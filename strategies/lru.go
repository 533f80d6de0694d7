package strategies

import (
	"reflect"

	"github.com/elastic/go-freelru"
)

// An lru is a bounded map. Its entries are given no lifetime, so it never reads the wall clock.
type lru[V any] struct{ *freelru.LRU[Key, V] }

func newLRU[V any](size int) lru[V] {
	cache, err := freelru.New[Key, V](uint32(size), func(k Key) uint32 { return uint32(mix(packed(k)) >> 32) })
	if err != nil {
		panic(err) // only for a size of zero, which the tags rule out
	}
	return lru[V]{cache}
}

// Essence is what the explorer compares: the library's counters and old links make no difference to anything.
func (l lru[V]) Essence() reflect.Value {
	keys, values := l.Keys(), make([]V, l.Len())
	for i, key := range keys {
		values[i], _ = l.Peek(key)
	}
	return reflect.ValueOf(struct {
		keys   []Key
		values []V
	}{keys, values})
}

// packed tells apart the keys of all rows and pages, but not their copies. Maps are quickest with such a key.
func packed(k Key) uint64 { return uint64(k.ID)<<16 | uint64(k.Space)<<8 | uint64(k.Part) }

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
