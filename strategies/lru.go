package strategies

import (
	"cmp"
	"reflect"
	"slices"
)

// An lru is a bounded map that evicts the least recently used key. The libraries keep a linked list,
// so that each use waits for two neighbours in main memory. Here a use only stamps its own entry.
type lru[V any] struct {
	entries keyMap[stamped[V]]
	size    int
	uses    uint64
	// leaving has the keys as they once stood, the oldest last. Those not used since are still the oldest.
	leaving []keySlot[uint64]
	order   []uint64 // room to sort them in
}

type stamped[V any] struct {
	usedAt uint64
	value  V
}

func newLRU[V any](size int) *lru[V] { return &lru[V]{size: size} }

// use returns the key's value, or nil.
func (l *lru[V]) use(k Key) *V {
	if e := l.entries.find(k); e != nil {
		return l.stamp(e)
	}
	return nil
}

// insert takes a key that isn't there, and returns its value, which is zero.
func (l *lru[V]) insert(k Key) *V {
	if l.entries.count == l.size {
		l.evict()
	}
	return l.stamp(l.entries.add(k))
}

func (l *lru[V]) stamp(e *stamped[V]) *V {
	l.uses++
	e.usedAt = l.uses
	return &e.value
}

func (l *lru[V]) evict() {
	for {
		if len(l.leaving) == 0 {
			l.lineUp()
		}
		oldest := l.leaving[len(l.leaving)-1]
		l.leaving = l.leaving[:len(l.leaving)-1]
		if at, found := l.entries.probe(oldest.key, hashOf(oldest.key)); found && l.entries.slots[at].value.usedAt == oldest.value {
			l.entries.removeAt(at)
			return
		}
	}
}

// Room for the slots of the largest cache, which leaves room for far more uses than a run has.
const placeBits = 25

func (l *lru[V]) lineUp() {
	l.order = l.order[:0]
	for at, s := range l.entries.all {
		l.order = append(l.order, s.value.usedAt<<placeBits|uint64(at))
	}
	slices.Sort(l.order)
	for _, packed := range slices.Backward(l.order) {
		l.leaving = append(l.leaving, keySlot[uint64]{l.entries.slots[packed&(1<<placeBits-1)].key, packed >> placeBits})
	}
}

func (l *lru[V]) Get(k Key) (value V, found bool) {
	if kept := l.use(k); kept != nil {
		return *kept, true
	}
	return value, false
}

func (l *lru[V]) Peek(k Key) (value V, found bool) {
	if e := l.entries.find(k); e != nil {
		return e.value, true
	}
	return value, false
}

func (l *lru[V]) Add(k Key, value V) (evicted bool) {
	kept := l.use(k)
	if kept == nil {
		evicted = l.entries.count == l.size
		kept = l.insert(k)
	}
	*kept = value
	return evicted
}

func (l *lru[V]) Remove(k Key) (removed bool) { return l.entries.remove(k) }
func (l *lru[V]) Purge()                      { l.entries.clear() }

func (l *lru[V]) Keys() []Key {
	keys := make([]Key, 0, l.entries.count)
	for _, s := range l.entries.all {
		keys = append(keys, s.key)
	}
	return keys
}

// Essence is what the explorer compares: the stamps matter only by their order.
func (l lru[V]) Essence() reflect.Value {
	entries := l.entries.sorted(func(a, b keySlot[stamped[V]]) int { return cmp.Compare(a.value.usedAt, b.value.usedAt) })
	for i := range entries {
		entries[i].value.usedAt = 0
	}
	return reflect.ValueOf(entries)
}
