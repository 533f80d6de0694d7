package world

import (
	"time"

	"example.com/cachelab/strategies"
)

// Most requests are hits, and these two shortcuts spare a hit most of its cost.
// Neither may change a result; a test compares runs with and without them.

// afterGet is the process's Prelude, for a GET that was sent before it had a stack. A hit ends here.
func (wk *worker) afterGet() (reload bool) {
	if wk.cache.EndGet(&wk.call.Seen) != nil {
		wk.call.Facts |= strategies.CacheFailed
	}
	if reload = wk.proc.Err() == nil && !wk.life.Serve(&wk.call); !reload {
		wk.finish(nil)
	}
	return reload
}

// A hit that is concluded early stops counting as in flight early, so the cap must be far off.
const (
	earliestRead  = 5 * time.Millisecond
	roomyInFlight = 50_000
)

// canReadEarly reports whether nothing can happen to a hit while its reply is on the way.
func (w *world) canReadEarly(l *life) bool {
	return len(l.Due) == 0 && !w.interrupts && w.config.App.MaxInFlight >= roomyInFlight
}

// ReadEarly concludes a hit as soon as the shard has served it, which saves the reply's event.
func (wk *worker) ReadEarly(found *strategies.Entry, replyAt time.Duration) bool {
	w := wk.world
	if !w.readsEarly || replyAt >= wk.deadline || replyAt-w.kernel.Now() > earliestRead || w.requests > roomyInFlight/2 ||
		wk.attempts > 1 || wk.feed.clients > 0 || !w.judge.Knows(wk.item, found.Version) {
		return false
	}
	wk.proc.Cancel()
	wk.CommandEnded(replyAt-wk.At, nil)
	wk.call.Answer, wk.call.Facts = *found, wk.call.Facts|strategies.Hit
	wk.countLookup()
	wk.conclude(nil, replyAt)
	return true
}
