package profile

import (
	"container/heap"
	"math/bits"

	"example.com/cachelab/workloads/traces"
)

// A stack finds the hits of LRU caches of every size at once (Mattson, Gecsei, Slutz and Traiger, 1970):
// a read hits in those that are at least as big as its key is deep.
//
// A write leaves a hole where its key was, since the keys below were evicted and don't come back.
// A later read takes the topmost hole above its own key, which is where the pushing down stops.
type stack struct {
	// Each read takes the next slot, so the highest taken slot is the top. They are renumbered when they run out.
	slots       []int32 // by id-1: a slot from 1, or one of the constants below
	holes       holes
	next, taken int32
	// bitmap marks the taken slots, and counts is a Fenwick tree over its words.
	bitmap []uint64
	counts []int32
	hits   []int64 // by depth-1
	sink   int32   // keeps the compiler from dropping touch
}

const (
	uncached = 0
	deleted  = -1 // the row is, so nothing can be cached
)

func newStack(keys int64) *stack {
	words := max(4*keys/64, 1<<10)
	return &stack{slots: make([]int32, keys), next: 1, bitmap: make([]uint64, words), counts: make([]int32, words+1), hits: make([]int64, keys)}
}

// touch brings the keys into the processor's cache, in a loop tight enough to overlap the misses.
func (s *stack) touch(runs []traces.Run) {
	for i := range runs {
		s.sink += s.slots[runs[i].ID-1]
	}
}

func (s *stack) read(id, count int64) {
	if int(s.next) == 64*len(s.bitmap) {
		s.renumber()
	}
	old := s.slots[id-1]
	if old == deleted {
		return
	}
	if s.hits[0] += count - 1; old != uncached {
		s.hits[s.taken-s.upTo(old)]++
	}
	switch {
	case len(s.holes) == 0 || s.holes[0] < old:
	case old == uncached:
		old = heap.Pop(&s.holes).(int32)
	default:
		old, s.holes[0] = s.holes[0], old
		heap.Fix(&s.holes, 0)
	}
	if old != uncached {
		s.flip(old, -1)
	}
	s.flip(s.next, 1)
	s.slots[id-1], s.next = s.next, s.next+1
}

func (s *stack) write(id int64, deletes bool) {
	if slot := s.slots[id-1]; slot > 0 {
		heap.Push(&s.holes, slot)
	}
	if s.slots[id-1] = uncached; deletes {
		s.slots[id-1] = deleted
	}
}

func (s *stack) flip(slot, change int32) {
	s.bitmap[slot/64] ^= 1 << (slot % 64)
	s.taken += change
	for i := int(slot/64) + 1; i < len(s.counts); i += i & -i {
		s.counts[i] += change
	}
}

// upTo counts the taken slots up to and with this one.
func (s *stack) upTo(slot int32) int32 {
	n := int32(bits.OnesCount64(s.bitmap[slot/64] << (63 - slot%64)))
	for i := slot / 64; i > 0; i &= i - 1 {
		n += s.counts[i]
	}
	return n
}

func (s *stack) renumber() {
	for _, slots := range [][]int32{s.slots, s.holes} {
		for i, slot := range slots {
			if slot > 0 {
				slots[i] = s.upTo(slot)
			}
		}
	}
	clear(s.bitmap)
	clear(s.counts)
	s.next, s.taken = s.taken+1, 0
	for slot := int32(1); slot < s.next; slot++ {
		s.flip(slot, 1)
	}
}

// hitsWithin ends the stack's use, and returns the hits by size of cache, less one.
func (s *stack) hitsWithin() []int64 {
	for i := 1; i < len(s.hits); i++ {
		s.hits[i] += s.hits[i-1]
	}
	return s.hits
}

// holes is a heap of slots, the highest first.
type holes []int32

func (h holes) Len() int           { return len(h) }
func (h holes) Less(i, j int) bool { return h[i] > h[j] }
func (h holes) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *holes) Push(slot any)     { *h = append(*h, slot.(int32)) }

func (h *holes) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
