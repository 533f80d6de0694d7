package strategies

import (
	"cmp"
	"math/bits"
	"reflect"
	"slices"
)

// A keyMap is a hash table with linear probing, whose zero value is empty. A look-up in one of
// Go's maps waits for main memory twice; here a key that is there waits once, and one that isn't seldom.
type keyMap[V any] struct {
	hashes []uint32 // of the slots' keys, or zero where one is free; a power of two
	slots  []keySlot[V]
	count  int
}

type keySlot[V any] struct {
	key   Key
	value V
}

func variantOf(k Key) uint64 { return uint64(k.Space)<<16 | uint64(k.Copy)<<8 | uint64(k.Part) }

func hashOf(k Key) uint32 {
	high, low := bits.Mul64(uint64(k.ID)^variantOf(k)<<32, 0x9e3779b97f4a7c15)
	return uint32(high^low>>32) | 1<<31
}

// probe returns the place of the key, or of the free slot where it would go.
func (m *keyMap[V]) probe(k Key, hash uint32) (at int, found bool) {
	mask := len(m.hashes) - 1
	for at = int(hash) & mask; mask > 0 && m.hashes[at] != 0; at = (at + 1) & mask {
		if m.hashes[at] == hash && m.slots[at].key == k {
			return at, true
		}
	}
	return at, false
}

// find returns the key's value, or nil. Like add's, the pointer is good until the next add or remove.
func (m *keyMap[V]) find(k Key) *V {
	if at, found := m.probe(k, hashOf(k)); found {
		return &m.slots[at].value
	}
	return nil
}

// add returns the key's value, which is zero if the key is new.
func (m *keyMap[V]) add(k Key) *V {
	if 3*m.count >= 2*len(m.slots) {
		m.grow()
	}
	hash := hashOf(k)
	at, found := m.probe(k, hash)
	if !found {
		m.hashes[at], m.slots[at] = hash, keySlot[V]{key: k}
		m.count++
	}
	return &m.slots[at].value
}

func (m *keyMap[V]) grow() {
	old, size := *m, max(2*len(m.slots), 8)
	m.hashes, m.slots = make([]uint32, size), make([]keySlot[V], size)
	for from, hash := range old.hashes {
		if hash != 0 {
			at, _ := m.probe(old.slots[from].key, hash)
			m.hashes[at], m.slots[at] = hash, old.slots[from]
		}
	}
}

func (m *keyMap[V]) remove(k Key) (removed bool) {
	at, found := m.probe(k, hashOf(k))
	if found {
		m.removeAt(at)
	}
	return found
}

// removeAt moves back the keys that were pushed past the gap, or no probe would reach them.
func (m *keyMap[V]) removeAt(gap int) {
	mask := len(m.hashes) - 1
	for at := (gap + 1) & mask; m.hashes[at] != 0; at = (at + 1) & mask {
		if (at-int(m.hashes[at]))&mask >= (at-gap)&mask {
			m.hashes[gap], m.slots[gap], gap = m.hashes[at], m.slots[at], at
		}
	}
	m.hashes[gap] = 0
	m.count--
}

func (m *keyMap[V]) clear() {
	clear(m.hashes)
	m.count = 0
}

// all yields each slot that is taken, with its place.
func (m *keyMap[V]) all(yield func(int, *keySlot[V]) bool) {
	for at, hash := range m.hashes {
		if hash != 0 && !yield(at, &m.slots[at]) {
			return
		}
	}
}

func (m *keyMap[V]) sorted(compare func(a, b keySlot[V]) int) (taken []keySlot[V]) {
	for _, s := range m.all {
		taken = append(taken, *s)
	}
	slices.SortFunc(taken, compare)
	return taken
}

// Essence is what the explorer compares: where each key lies makes no difference to anything.
func (m keyMap[V]) Essence() reflect.Value {
	return reflect.ValueOf(m.sorted(func(a, b keySlot[V]) int {
		return cmp.Or(cmp.Compare(a.key.ID, b.key.ID), cmp.Compare(variantOf(a.key), variantOf(b.key)))
	}))
}
