package world

import (
	"slices"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/judge"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// Where nothing comes between a read's arrival and its GET, the arrival needs no event. The feed
// puts its requests in the order of their first effect, which for such a read is at the shard.
// A fresh hit ends there, having taken no worker. Any other read is admitted then, as of its
// arrival. Like the shortcuts, this must change no result.

// With more GETs than this on their way, keeping them in order costs more than it saves.
const mostOnTheWay = 512

// A coming request is due when it arrives, or when its GET reaches the shard.
type coming struct {
	due time.Duration
	workloads.Request
}

// A lookahead takes the place of a feed's own arrivals.
type lookahead struct {
	*feed
	// These save each hit a few dependent loads.
	redis    *fakeredis.Server
	recorder *metrics.Recorder
	kernel   *sim.Kernel

	comings []coming
	// No request that is still to be made can be due before comings[:certain].
	taken, certain int
	crowded        bool
	instant        bool // the network takes no time
	// hitWithin is the latency below which a hit needs no worker, and is zero if each must be seen.
	hitWithin time.Duration
}

// looksAhead reports whether the feed's reads do nothing as they arrive but send a GET.
func (f *feed) looksAhead() bool {
	w := f.world
	return w.readsEarly && !w.deploys && w.Real == nil && w.config.App.RetryBudget == nil && f.clients == 0 && !f.Bypass && f.part == 0 &&
		!w.anyLife(func(l *life) bool { return !l.opensWithGet || l.hasDoor || l.Sift != nil || l.Tracks })
}

func (f *feed) lookAhead() {
	w := f.world
	a := &lookahead{feed: f, redis: w.redis, recorder: w.recorder, kernel: w.kernel, instant: w.config.Redis.Network.Average() == 0}
	if w.vouches = true; w.Witness == nil && w.Inquiry == nil {
		a.hitWithin = w.beforeAnyTimeout()
	}
	w.redis.AcceptVouchers()
	w.judge.Recall(w.kernel, earliestRead, w.redis.Unvouch)
	w.recorder.AllowLateness(earliestRead)
	if f.arrival = a.fire; a.refill() {
		a.kernel.Again(a.comings[0].due, f.arrival)
	}
}

func (w *world) beforeAnyTimeout() time.Duration {
	soonest := earliestRead
	for _, timeout := range []time.Duration{w.config.App.Timeout, w.config.App.RedisTimeout} {
		if timeout > 0 {
			soonest = min(soonest, timeout)
		}
	}
	return soonest
}

// refill reports false at the end.
func (a *lookahead) refill() bool {
	a.comings, a.taken, a.certain = slices.Delete(a.comings, 0, a.taken), 0, 0
	for a.certain == 0 && a.feed.refill() {
		requests := a.buffer[:a.filled]
		a.insert(requests)
		for a.certain = len(a.comings); a.certain > 0 && a.comings[a.certain-1].due > requests[len(requests)-1].At; {
			a.certain--
		}
	}
	if a.dry {
		a.certain = len(a.comings)
	}
	return a.certain > 0
}

func (a *lookahead) insert(requests []workloads.Request) {
	w, end := a.world, len(a.comings)
	longestTrip := w.beforeAnyTimeout()
	if a.crowded = a.crowded || end > mostOnTheWay; a.crowded || !w.roomy() {
		longestTrip = 0
	}
	comings := slices.Grow(a.comings, len(requests))[:end+len(requests)]
	for i := range requests {
		r := &requests[i]
		due, at := r.At, end+i
		if trip := a.redis.Trip(r.Route); r.Kind == workloads.Read && trip < longestTrip {
			due += trip
		}
		for ; at > 0 && comings[at-1].due > due; at-- {
			comings[at] = comings[at-1]
		}
		comings[at].due, comings[at].Request = due, *r
	}
	a.comings = comings
}

func (a *lookahead) fire() {
	w, c := a.world, &a.comings[a.taken]
	account := a.recorder.AccountAt(a.workload, c.At)
	reached := c.due > c.At || a.instant && c.Kind == workloads.Read
	replyAt := sim.Never
	if reached && w.roomy() {
		if replyAt = a.redis.Hit(c.ID, c.At+a.hitWithin); replyAt == sim.Never && w.vouch(c.ID) {
			replyAt = a.redis.Hit(c.ID, c.At+a.hitWithin)
		}
	}
	if replyAt == sim.Never {
		w.admit(&c.Request, a.feed, account, reached)
	} else {
		account.Record(metrics.PlainHits, replyAt-c.At)
	}
	if a.taken++; a.taken < a.certain || a.refill() {
		a.kernel.Again(a.comings[a.taken].due, a.arrival)
	}
}

// vouch reports whether the row's entry is fresh, and would tell the judge nothing new.
func (w *world) vouch(id int64) bool {
	version := w.judge.Settled(w.judge.Item(strategies.Key{ID: id}, 0))
	return version != judge.Unsettled && w.redis.Vouch(id, version)
}
