package sim

import (
	"math"
	"math/bits"
	"time"
)

const (
	bucketShift = 11 // a bucket is about 2 µs
	wordShift   = bucketShift + 6
	wheelWords  = 64 // and the wheel 8 ms
	buckets     = 64 * wheelWords
	// An event that would come after more than this in its bucket goes to the heap.
	longestWalk = 16
	// Sequence numbers below this belong to events scheduled with Before.
	ordinarySeq = 1 << 63
)

type event struct {
	at   time.Duration
	seq  uint64
	fire func()
}

func (e *event) before(f *event) bool { return e.at < f.at || e.at == f.at && e.seq < f.seq }

// A node is an event on the wheel. Node zero stands for none.
type node struct {
	event
	next uint16 // in its bucket, or among the free
}

// An agenda orders events by time, then by when they were scheduled.
//
// Sorting a few random times costs a mispredicted branch for each, which is most of what an
// event costs. So near events go on a timing wheel, whose buckets seldom hold two, and bitmaps
// find the first in use. Distant events, and those that would crowd a bucket, go to a heap.
type agenda struct {
	wordsInUse uint64
	seq        uint64
	free       uint16
	nodes      []node
	heads      *[buckets]uint16
	far        eventHeap
	inUse      [wheelWords]uint64
}

func (a *agenda) push(at, now time.Duration, fire func()) {
	a.seq++
	i := a.free
	if uint64(at>>wordShift-now>>wordShift) >= wheelWords || i == 0 {
		a.pushRarely(event{at, ordinarySeq + a.seq, fire}, now)
		return
	}
	bucket, n := uint64(at)>>bucketShift%buckets, &a.nodes[i]
	a.free, n.at, n.seq, n.fire = n.next, at, ordinarySeq+a.seq, fire
	if a.heads[bucket] != 0 {
		a.insert(i, bucket)
		return
	}
	n.next, a.heads[bucket] = 0, i
	a.inUse[bucket/64] |= 1 << (bucket % 64)
	a.wordsInUse |= 1 << (bucket / 64)
}

func (a *agenda) pushRarely(e event, now time.Duration) {
	if uint64(e.at>>wordShift-now>>wordShift) >= wheelWords || len(a.nodes) > math.MaxUint16 {
		a.far.push(e)
		return
	}
	if a.heads == nil {
		a.heads, a.nodes = new([buckets]uint16), make([]node, 1, 256)
	}
	a.free, a.nodes = uint16(len(a.nodes)), append(a.nodes, node{})
	a.push(e.at, now, e.fire)
}

func (a *agenda) insert(i uint16, bucket uint64) {
	n, link := &a.nodes[i], &a.heads[bucket]
	for walked := 0; *link != 0 && a.nodes[*link].at <= n.at; walked++ {
		if link = &a.nodes[*link].next; walked == longestWalk {
			a.far.push(n.event)
			n.next, a.free = a.free, i
			return
		}
	}
	n.next, *link = *link, i
}

func (a *agenda) pushFirst(at time.Duration, fire func()) {
	a.seq++
	a.far.push(event{at, a.seq, fire})
}

// firstBucket needs a wheel that isn't empty.
func (a *agenda) firstBucket(now time.Duration) uint {
	current := int(now >> wordShift)
	word := uint(current+bits.TrailingZeros64(bits.RotateLeft64(a.wordsInUse, -current))) % wheelWords
	return word*64 + uint(bits.TrailingZeros64(a.inUse[word]))%64
}

// earliest returns nil if there is no event.
func (a *agenda) earliest(now time.Duration) *event {
	var first *event
	if len(a.far.events) > 0 {
		first = &a.far.events[0]
	}
	if a.wordsInUse != 0 {
		if near := &a.nodes[a.heads[a.firstBucket(now)]].event; first == nil || near.before(first) {
			return near
		}
	}
	return first
}

// pop removes the earliest event. Its function is nil if there is none.
func (a *agenda) pop(now time.Duration) (at time.Duration, fire func()) {
	if a.wordsInUse == 0 {
		return a.far.pop()
	}
	bucket := a.firstBucket(now)
	i := a.heads[bucket]
	n := &a.nodes[i]
	if n.at >= a.far.firstAt && len(a.far.events) > 0 && !n.before(&a.far.events[0]) {
		return a.far.pop()
	}
	if a.heads[bucket] = n.next; n.next == 0 {
		rest := a.inUse[bucket/64] & (a.inUse[bucket/64] - 1)
		_, emptied := bits.Sub64(rest, 1, 0) // 1 or 0, without a branch
		a.inUse[bucket/64], a.wordsInUse = rest, a.wordsInUse^emptied<<(bucket/64)
	}
	n.next, a.free = a.free, i
	return n.at, n.fire
}
