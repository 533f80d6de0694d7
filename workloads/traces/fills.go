package traces

import (
	"math"
	"time"
)

// This file tells fills from writes. At a cache both are sets, and a fill that
// was replayed as a write would invent staleness.

// A keyState follows one key in the recorded cache.
type keyState struct {
	// cachedUntil, where gets don't say how they went, is the time before which they must have hit.
	// It is zero until the trace shows whether the key is cached.
	cachedUntil time.Duration
	missedAt    time.Duration
	firstReadAt time.Duration // if the misses are doubtful
	unfilled    uint32        // misses, each of which accounts for one set
	// filling means that the last operation was a fill, which a hash or list may need more commands for.
	filling bool
	// doubtful means that those misses may have been hits.
	doubtful bool
	deleted  bool // the row is
}

// Redis reckons a TTL from a clock that is a little behind MONITOR's.
const ttlSlack = 10 * time.Millisecond

const uncached time.Duration = -1

// read takes a get. In a warm cache, one of a key that the trace hasn't shown before has probably hit.
func (k *keyState) read(r *record, o *Options, mayBeWarm bool) {
	misses := r.misses
	if misses == unknown && r.at >= k.cachedUntil {
		misses = r.count
	}
	if k.filling = false; misses > 0 {
		k.forgetOldMisses(r.at, o)
		if !k.doubtful {
			k.firstReadAt = r.at
		}
		k.doubtful = mayBeWarm && r.misses == unknown && k.cachedUntil == 0
		k.missedAt, k.unfilled = r.at, uint32(min(int64(k.unfilled)+misses, math.MaxUint32))
	}
}

func (k *keyState) forgetOldMisses(at time.Duration, o *Options) {
	within := o.FillWithin
	if k.doubtful {
		if within = o.FirstFillWithin; at%time.Second == 0 && k.missedAt%time.Second == 0 {
			within = max(within, time.Second) // whole seconds may be only an instant apart
		}
	}
	if at-k.missedAt > within {
		k.unfilled, k.filling = 0, false
	}
}

// store returns how many of the record's sets are fills. Nothing fills a deleted row: a set brings it back.
func (k *keyState) store(r *record, o *Options) (fills int64) {
	k.forgetOldMisses(r.at, o)
	switch {
	case k.deleted:
		k.unfilled = 0
	case k.filling && r.ttl == keepTTL:
		fills = r.count
	default:
		fills = min(r.count, int64(k.unfilled))
		k.unfilled -= uint32(fills)
	}
	k.expire(r)
	k.filling = fills > 0 && r.ttl == keepTTL
	return fills
}

func (k *keyState) expire(r *record) {
	switch k.filling = false; {
	case r.ttl == forever, r.ttl == keepTTL && r.at >= k.cachedUntil:
		k.cachedUntil = forever
	case r.ttl >= 0:
		k.cachedUntil = r.at + min(r.ttl, forever-r.at) - ttlSlack
	}
}

// habits are what the trace has shown so far of the application.
type habits struct {
	firstReadAt time.Duration
	reads       int64
	writes      int64 // that were sets, as in writing through
}

func (h *habits) read(r *record) {
	if h.reads == 0 {
		h.firstReadAt = r.at
	}
	h.reads += r.count
}

// An entry may be evicted, so no TTL is trusted to be longer than this.
const longestStay = 10 * time.Minute

// weighDoubt takes a key's first set, after gets that may have hit. A busy key always has a recent get, so that
// alone says little: the gets count as hits if the key is likelier to have been written than to have been missing.
func (h *habits) weighDoubt(k *keyState, keyReads int64, r *record, o *Options) {
	if !k.doubtful || k.cachedUntil != 0 {
		return
	}
	window, since := o.FirstFillWithin.Seconds(), (r.at - k.firstReadAt).Seconds()
	betweenReads := (r.at - h.firstReadAt).Seconds() / float64(keyReads)
	written, missing := float64(h.writes)/float64(h.reads)*min(since, window)/betweenReads, 1.0
	if since > window { // its first get has had no fill, so it was cached, and is missing only if it has expired
		stay := longestStay
		if r.ttl > 0 {
			stay = min(stay, r.ttl)
		}
		missing = max(betweenReads, window) / stay.Seconds()
	}
	if written > missing {
		k.unfilled = 0
	}
}
