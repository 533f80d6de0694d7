package world

import (
	"time"

	"example.com/cachelab/internal/judge"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// Where nothing comes between a read's arrival and its GET, the arrival needs no event. The feed
// schedules a few milliseconds of requests ahead, each read for when its GET reaches the shard.
// A fresh hit ends there, having taken no worker. Any other read is admitted then, as of its
// arrival. Like the shortcuts, this must change no result.

const (
	aheadSpan = 4 * time.Millisecond
	mostAhead = 64
)

// A coming is a request that has been scheduled ahead.
type coming struct {
	workloads.Request
	feed          *feed
	account       *metrics.Account
	arrive, reach func()
}

func (w *world) newComing() *coming {
	c := new(coming)
	c.arrive = func() { w.admitComing(c, false) }
	c.reach = func() {
		if !w.endsAsHit(c) {
			w.admitComing(c, true)
		}
	}
	return c
}

// sendsAhead reports whether the feed's reads do nothing as they arrive but send a GET.
func (f *feed) sendsAhead(l *life) bool {
	w := f.world
	return w.readsEarly && !w.deploys && w.Real == nil && w.config.App.RetryBudget == nil && f.clients == 0 && !f.Bypass && f.part == 0 &&
		l.opensWithGet && !l.hasDoor && l.Sift == nil && !l.Tracks && !l.OrdersDrafts
}

// hitWithin returns the latency below which endsAsHit may take a read, or zero if each must be seen.
func (w *world) hitWithin() time.Duration {
	if w.Witness != nil || w.Inquiry != nil {
		return 0
	}
	return w.quickest()
}

// quickest returns a time within which nothing times out.
func (w *world) quickest() time.Duration {
	within := earliestRead
	for _, timeout := range []time.Duration{w.config.App.Timeout, w.config.App.RedisTimeout} {
		if timeout > 0 {
			within = min(within, timeout)
		}
	}
	return within
}

// scheduleAhead takes the place of arrive.
func (f *feed) scheduleAhead() {
	w, k := f.world, f.world.kernel
	if w.requests+w.comings.InUse() > roomyInFlight/2 || w.redis.InFlight() > roomyInFlight/2 || w.judge.Owing() > 0 {
		f.arrive()
		return
	}
	account, quickest := w.recorder.Account(f.workload), w.quickest()
	until := max(k.Now()+1, min(k.Now()+aheadSpan, w.recorder.NextCut()))
	requests := f.buffer[f.next:min(f.filled, f.next+mostAhead)]
	for i := 0; i < len(requests) && requests[i].At < until; i++ {
		r, c := &requests[i], w.comings.Get()
		c.Request, c.feed, c.account = *r, f, account
		at, fire := r.At, c.arrive
		if trip := w.redis.Trip(r.Route); r.Kind == workloads.Read && trip < quickest {
			at, fire = r.At+trip, c.reach
		}
		k.At(at, fire)
		account.Hold()
		f.next++
	}
	f.scheduleNext()
}

func (w *world) admitComing(c *coming, reached bool) {
	w.admit(&c.Request, c.feed, c.account, reached)
	w.dismiss(c)
}

func (w *world) dismiss(c *coming) {
	c.account.Release()
	w.comings.Put(c)
}

// endsAsHit serves the read if its answer is fresh, and tells the judge nothing new.
func (w *world) endsAsHit(c *coming) bool {
	if w.requests >= roomyInFlight/2 {
		return false
	}
	replyAt := w.redis.Hit(c.ID, c.At+w.hitsWithin)
	if replyAt == sim.Never && w.vouch(c.ID) {
		replyAt = w.redis.Hit(c.ID, c.At+w.hitsWithin)
	}
	if replyAt == sim.Never {
		return false
	}
	c.account.Record(metrics.PlainHits, replyAt-c.At)
	w.dismiss(c)
	return true
}

func (w *world) vouch(id int64) bool {
	version := w.judge.Settled(w.judge.Item(strategies.Key{ID: id}, 0))
	return version != judge.Unsettled && w.redis.Vouch(id, version)
}
