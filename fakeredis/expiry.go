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
	estimateWeight = 0.05
)

// StartActiveExpiry reclaims expired keys that nobody asks for, from now on.
// Without it they are never served, but they keep their memory.
func (s *Server) StartActiveExpiry() { s.kernel.At(s.kernel.Now()+expiryPeriod, &s.expiry) }

// StopActiveExpiry lets the kernel run out of events.
func (s *Server) StopActiveExpiry() { s.expiry.Fire = func() {} }

func (s *Server) expireSome() {
	for i := range s.shards {
		s.shards[i].expireSome(s.kernel.Now())
	}
	s.StartActiveExpiry()
}

// expireSome samples until few keys are expired, both in the last sample and by
// a running estimate. In Redis, the estimate starts extra cycles between ticks.
func (ks *keyspace) expireSome(now time.Duration) {
	for share := 1.0; max(share, ks.expiredShare) > tolerableShare; {
		expired := 0
		for n := min(expirySamples, len(ks.slots)); n > 0; n-- {
			if at := ks.sample(); now >= ks.slots[at].expiresAt {
				ks.remove(at)
				expired++
			}
		}
		ks.store.usage.Expired += int64(expired)
		share = float64(expired) / expirySamples
		ks.expiredShare += estimateWeight * (share - ks.expiredShare)
	}
}
