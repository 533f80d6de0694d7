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
	// first is the wheel's earliest node. It is found ahead, while the event before it fires.
	first, free uint16
	firstAt     time.Duration
	nodes       []node
	heads       *[buckets]uint16
	lead        event // waits beside the wheel, at Never if there is none
	far         eventHeap
	inUse       [wheelWords]uint64
}

func newAgenda() agenda {
	return agenda{firstAt: Never, lead: event{at: Never}, far: eventHeap{firstAt: Never}}
}

func nearby(at, now time.Duration) bool {
	return at>>wordShift-now>>wordShift < wheelWords && at != Never
}

func (a *agenda) push(at, now time.Duration, fire func()) {
	a.seq++
	i := a.free
	if !nearby(at, now) || i == 0 {
		a.pushRarely(event{at, ordinarySeq + a.seq, fire}, now)
		return
	}
	bucket, n := uint64(at)>>bucketShift%buckets, &a.nodes[i]
	a.free, n.at, n.seq, n.fire = n.next, at, ordinarySeq+a.seq, fire
	first, firstAt := a.first, a.firstAt
	if at < firstAt {
		first = i
	}
	if a.first, a.firstAt = first, min(at, firstAt); a.heads[bucket] != 0 {
		a.insert(i, bucket)
		return
	}
	n.next, a.heads[bucket] = 0, i
	a.inUse[bucket/64] |= 1 << (bucket % 64)
	a.wordsInUse |= 1 << (bucket / 64)
}

func (a *agenda) pushRarely(e event, now time.Duration) {
	if !nearby(e.at, now) || len(a.nodes) > math.MaxUint16 {
		a.far.push(e)
		return
	}
	if a.heads == nil {
		a.heads, a.nodes = new([buckets]uint16), append(make([]node, 0, 256), node{at: Never})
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

// next reports false if there is no event.
func (a *agenda) next() (time.Duration, bool) {
	return min(a.lead.at, a.firstAt, a.far.firstAt), a.lead.at != Never || a.first != 0 || len(a.far.events) > 0
}

// popAny takes the earliest event, wherever it is.
func (a *agenda) popAny() (at time.Duration, fire func()) {
	first := &event{at: Never, seq: math.MaxUint64}
	if len(a.far.events) > 0 {
		first = &a.far.events[0]
	}
	leads := a.lead.at != Never && a.lead.before(first)
	if leads {
		first = &a.lead
	}
	switch {
	case a.first != 0 && a.nodes[a.first].before(first):
		return a.popNear()
	case leads:
		return a.popLead()
	}
	return a.far.pop()
}

func (a *agenda) popLead() (at time.Duration, fire func()) {
	at, a.lead.at = a.lead.at, Never
	return at, a.lead.fire
}

func (a *agenda) popNear() (at time.Duration, fire func()) {
	at, i := a.firstAt, a.first
	bucket, n := uint64(at)>>bucketShift%buckets, &a.nodes[i]
	following := n.next
	if a.heads[bucket] = following; following == 0 {
		word := bucket / 64
		rest := a.inUse[word] & (a.inUse[word] - 1)
		_, emptied := bits.Sub64(rest, 1, 0) // 1 or 0, without a branch
		a.inUse[word], a.wordsInUse = rest, a.wordsInUse^emptied<<word
		word = (word + uint64(bits.TrailingZeros64(bits.RotateLeft64(a.wordsInUse, -int(word))))) % wheelWords
		following = a.heads[word*64+uint64(bits.TrailingZeros64(a.inUse[word]))%64]
	}
	a.first, a.firstAt = following, a.nodes[following].at
	n.next, a.free = a.free, i
	return at, n.fire
}
