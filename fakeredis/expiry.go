package fakeredis

import (
	"time"

	"example.com/cachelab/sim"
)

// expiryOf follows Redis: deadlines are whole milliseconds, and a key is alive
// during its deadline's millisecond.
func expiryOf(now, ttl time.Duration) time.Duration {
	if ttl == 0 {
		return sim.Never
	}
	return (now + ttl.Truncate(time.Millisecond)).Truncate(time.Millisecond) + time.Millisecond
}

// Redis's defaults for active expiry.
const (
	expiryPeriod   = 100 * time.Millisecond
	expirySamples  = 20
	tolerableShare = 0.1 // of keys that are expired and still there
)

// StartActiveExpiry reclaims expired keys that nobody asks for, from now on.
// Without it they are never served, but they keep their memory.
func (s *Server) StartActiveExpiry() { s.kernel.At(s.kernel.Now()+expiryPeriod, s.expiry) }

// StopActiveExpiry lets the kernel run out of events.
func (s *Server) StopActiveExpiry() { s.expiry = nil }

func (s *Server) expireSome() {
	if s.expiry == nil {
		return
	}
	for i := range s.shards {
		s.shards[i].expireSome(s.kernel.Now())
	}
	s.StartActiveExpiry()
}

// expireSome samples keys as Redis does, and reclaims what is over the tolerable
// share. Redis gets there by sampling on; reading slots in order is much quicker.
func (ks *keyspace) expireSome(now time.Duration) {
	const (
		estimateWeight = 0.25
		beyondChance   = 0.2 // a sample this high is believed at once
	)
	samples, expired := min(expirySamples, len(ks.slots)), 0
	for range samples {
		if at := ks.sample(); now >= ks.slots[at].expiresAt {
			ks.remove(at)
			expired++
		}
	}
	sampled := float64(expired) / float64(max(1, samples))
	if ks.expiredShare += estimateWeight * (sampled - ks.expiredShare); sampled > beyondChance {
		ks.expiredShare = sampled
	}
	goal := expired + int((ks.expiredShare-tolerableShare)*float64(len(ks.slots)))
	for left := len(ks.slots); expired < goal && left > 0; left-- {
		if ks.sweepAt >= len(ks.slots) {
			ks.sweepAt = 0
		}
		if now >= ks.slots[ks.sweepAt].expiresAt {
			ks.remove(int32(ks.sweepAt))
			expired++
		} else {
			ks.sweepAt++
		}
	}
	ks.expiredShare = min(ks.expiredShare, tolerableShare)
	ks.store.usage.Expired += int64(expired)
}
