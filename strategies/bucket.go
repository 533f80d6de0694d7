package strategies

import "time"

// A bucket is a token bucket, kept as the time in nanoseconds at which it will
// be full again. x/time/rate needs a heap object for each, and a limit per key has thousands.
type bucket float64

// A rateCap is the settings of some buckets.
type rateCap struct{ nanosPerToken, burst float64 }

func (r rateCap) take(b *bucket, now time.Duration) bool {
	fullAt := max(float64(*b), float64(now))
	if fullAt-float64(now) > (r.burst-1)*r.nanosPerToken+0.5 {
		return false
	}
	*b = bucket(fullAt + r.nanosPerToken)
	return true
}

// shareRate returns one instance's share of a cap on all of them. A burst of
// zero means a tenth of a second's worth.
func shareRate(s *Stack, perSecond float64, burst int) rateCap {
	if s.oneRow {
		return rateCap{0, 1} // with no clock to refill it, a bucket would shut out the requests that race
	}
	if burst == 0 {
		burst = int(perSecond / 10)
	}
	return rateCap{float64(time.Second) * float64(s.Instances) / perSecond, float64(max(1, shareOf(burst, s)))}
}

// shareOf splits a total so that the instances' shares add up to it.
func shareOf(total int, s *Stack) int {
	if s.oneRow {
		return total // the explorer's instances are not the experiment's, and each must be able to do what any of those can
	}
	return (total + s.Instance) / s.Instances
}

// buckets keeps the most recently used of many. One that is forgotten starts full.
type buckets struct {
	limit rateCap
	byKey *Memory[*lru[bucket]]
}

const bucketsKept = 1 << 14

func newBuckets(s *Stack, limit rateCap) buckets {
	kept := bucketsKept
	if s.oneRow {
		kept = fewKeys
	}
	return buckets{limit, NewMemory(s, newLRU[bucket](kept))}
}

func (b buckets) take(c *Call, key Key) bool {
	kept := *b.byKey.Use(c)
	tokens := kept.use(key)
	if tokens == nil {
		tokens = kept.insert(key)
	}
	return b.limit.take(tokens, c.Now())
}
