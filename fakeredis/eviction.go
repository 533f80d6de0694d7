package fakeredis

import (
	"slices"
	"time"

	"example.com/cachelab/strategies"
)

// Redis's defaults for sampled LRU.
const (
	evictionSamples = 5
	candidatePool   = 16
)

// lruClock is Redis's: it ticks once a second, so keys used within the same
// second look alike. The bias makes times before zero round down too.
func lruClock(t time.Duration) int32 {
	const bias = 1 << 30
	return int32(uint64(t+bias*time.Second)/uint64(time.Second)) - bias
}

type candidate struct {
	key  strategies.Key
	idle int32 // when it was sampled
}

func (ks *keyspace) evict(now time.Duration) {
	at := ks.oldest
	if !ks.exact {
		at = ks.idlestSampled(lruClock(now))
	}
	ks.store.usage.Evicted++
	ks.remove(at)
}

// idlestSampled adds a few random keys to a pool of the idlest seen, and takes its best.
func (ks *keyspace) idlestSampled(clock int32) int32 {
	for {
		for range evictionSamples {
			s := &ks.slots[ks.sample()]
			ks.consider(candidate{s.key(), clock - s.usedAt})
		}
		for last := len(ks.candidates) - 1; last >= 0; last-- {
			key := ks.candidates[last].key
			ks.candidates = ks.candidates[:last]
			if at := ks.store.position(key); at != nowhere {
				return at
			}
		}
	}
}

// consider keeps the pool sorted, the idlest last.
func (ks *keyspace) consider(c candidate) {
	pool, i := ks.candidates, 0
	for i < len(pool) && pool[i].idle < c.idle {
		i++
	}
	switch {
	case len(pool) < candidatePool:
		ks.candidates = slices.Insert(pool, i, c)
	case i > 0:
		copy(pool, pool[1:i])
		pool[i-1] = c
	}
}

// Exact LRU threads a list through the slots.

func (ks *keyspace) link(at int32) {
	ks.slots[at].older, ks.slots[at].newer = ks.newest, nowhere
	ks.relink(at)
}

func (ks *keyspace) unlink(at int32) { ks.join(ks.slots[at].older, ks.slots[at].newer) }

// relink points a slot's neighbours at it.
func (ks *keyspace) relink(at int32) {
	ks.join(ks.slots[at].older, at)
	ks.join(at, ks.slots[at].newer)
}

func (ks *keyspace) join(older, newer int32) {
	if older == nowhere {
		ks.oldest = newer
	} else {
		ks.slots[older].newer = newer
	}
	if newer == nowhere {
		ks.newest = older
	} else {
		ks.slots[newer].older = older
	}
}
