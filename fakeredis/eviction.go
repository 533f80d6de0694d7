package fakeredis

import (
	"math"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// Redis's defaults.
const (
	evictionSamples = 5
	candidatePool   = 16
	lfuFirstCount   = 5
	lfuLogFactor    = 10
)

// An order is what a policy evicts first.
type order uint8

const (
	unlimited order = iota
	nothing
	exactLRU
	leastRecent
	leastModified
	leastFrequent
	soonestExpiry
	anyKey
)

type policy struct {
	order    order
	volatile bool // only keys with a TTL
}

func policyOf(c Config) policy {
	keys, name, _ := strings.Cut(c.Eviction, "-")
	switch {
	case c.MaxKeys == 0 && c.MaxMemory == 0:
		return policy{}
	case keys == "exact":
		return policy{order: exactLRU}
	}
	orders := map[string]order{"": nothing, "lru": leastRecent, "lrm": leastModified, "lfu": leastFrequent, "ttl": soonestExpiry, "random": anyKey}
	return policy{orders[name], keys == "volatile"}
}

// lruClock is Redis's: it ticks once a second, so keys used within the same
// second look alike. The bias makes times before zero round down too.
func lruClock(t time.Duration) int32 {
	const bias = 1 << 30
	return int32(uint64(t+bias*time.Second)/uint64(time.Second)) - bias
}

// Under LFU, a slot's use is the minute of its last access, and a logarithmic
// count of accesses that loses one for each minute since.
func lfuUse(at time.Duration, count int32) int32 { return lruClock(at/60)<<8 | count }

func lfuCount(use int32, now time.Duration) int32 {
	return max(0, use&0xff-max(0, lruClock(now/60)-use>>8))
}

func (p policy) fresh(now time.Duration) int32 {
	if p.order == leastFrequent {
		return lfuUse(now, lfuFirstCount)
	}
	return lruClock(now)
}

func (p policy) backdated(filledAt, usedAt time.Duration, readsPerSecond float64) int32 {
	switch p.order {
	case leastFrequent:
		// Reaching n above the first count takes about n²/2 times the factor, and decay holds it where one step takes a minute.
		grown := math.Sqrt(2 * readsPerSecond * (usedAt - filledAt).Seconds() / lfuLogFactor)
		return lfuUse(usedAt, int32(min(lfuFirstCount+min(grown, readsPerSecond*60/lfuLogFactor), math.MaxUint8)))
	case leastModified:
		return lruClock(filledAt)
	default:
		return lruClock(usedAt)
	}
}

func (ks *keyspace) touch(at int32, now time.Duration) {
	switch s := &ks.slots[at]; ks.policy.order {
	case exactLRU:
		ks.unlink(at)
		ks.link(at)
	case leastRecent:
		s.use = lruClock(now)
	case leastFrequent:
		count := lfuCount(s.use, now)
		if count < math.MaxUint8 && ks.store.stream.Int32N(max(0, count-lfuFirstCount)*lfuLogFactor+1) == 0 {
			count++
		}
		s.use = lfuUse(now, count)
	default:
	}
}

func (ks *keyspace) canEvict() bool {
	return ks.policy.order != nothing && len(ks.slots) > 0 && (ks.volatile > 0 || !ks.policy.volatile)
}

type candidate struct {
	key  strategies.Key
	idle int64 // when it was sampled; the highest goes first
}

func (ks *keyspace) evict(now time.Duration) {
	ks.store.usage.Evicted++
	switch ks.policy.order {
	case exactLRU:
		ks.remove(ks.oldest)
	case anyKey:
		ks.remove(ks.sampleEvictable())
	default:
		ks.remove(ks.idlestSampled(now))
	}
}

func (ks *keyspace) evictable(at int32) bool {
	return !ks.policy.volatile || ks.slots[at].expiresAt != sim.Never
}

func (ks *keyspace) sampleEvictable() int32 {
	at := ks.sample()
	// Where few keys qualify, look from the end, where the newest are.
	for tries, last := 0, int32(len(ks.slots)); !ks.evictable(at); tries++ {
		if at = ks.sample(); tries > 100 {
			last--
			at = last
		}
	}
	return at
}

func (ks *keyspace) idleness(s *slot, now time.Duration) int64 {
	switch ks.policy.order {
	case leastFrequent:
		return int64(math.MaxUint8 - lfuCount(s.use, now))
	case soonestExpiry:
		return -int64(s.expiresAt)
	default:
		return int64(lruClock(now) - s.use)
	}
}

// idlestSampled adds a few random keys to a pool of the idlest seen, and takes its best.
func (ks *keyspace) idlestSampled(now time.Duration) int32 {
	for {
		for range evictionSamples {
			s := &ks.slots[ks.sampleEvictable()]
			ks.consider(candidate{s.key(), ks.idleness(s, now)})
		}
		for last := len(ks.candidates) - 1; last >= 0; last-- {
			key := ks.candidates[last].key
			ks.candidates = ks.candidates[:last]
			if at := ks.store.position(key); at != nowhere && ks.evictable(at) {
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
