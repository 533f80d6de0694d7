package world

import (
	"time"

	"example.com/cachelab/strategies"
)

// A switch of stacks costs more than the rest of a request. So as far as no
// mechanism wraps a read's steps, this file makes their calls to the servers
// itself, from the process's Prelude, and leaves each decision to the stack.
// That must change no result; a test compares runs with and without it.

// An awaited is the reply that a read without a stack is waiting for.
type awaited uint8

const (
	askingFilter awaited = iota
	gettingKey
	readingRow
	settingKey
)

// beginRead reports false if it couldn't send the first command.
func (wk *worker) beginRead() bool {
	if !wk.cache.Room() {
		return false
	}
	wk.proc.StartWaiting()
	if c := &wk.call; wk.life.Sifts(c) {
		wk.awaited = askingFilter
		wk.cache.BeginFilterHas(strategies.FilterKey, c.Key.ID)
		wk.proc.SetDeadline(wk.deadline)
	} else if wk.awaited = gettingKey; wk.cache.BeginGet(c.Key, wk) >= wk.deadline {
		wk.proc.SetDeadline(wk.deadline) // otherwise ReadEarly will, if need be
	}
	return true
}

// resumeRead is beginRead for a GET that has been on its way since the read arrived.
func (wk *worker) resumeRead() bool {
	if !wk.cache.Room() {
		return false
	}
	wk.proc.StartWaiting()
	wk.awaited = gettingKey
	wk.cache.DeliverGet(wk.call.Key, wk, wk.At)
	return true
}

// advance is the Prelude. It reports whether the read now needs a stack, to run its step.
func (wk *worker) advance() bool {
	l, c := wk.life, &wk.call
	var err error
	switch wk.awaited {
	case askingFilter:
		if l.Sift(c, wk.cache.EndFilterHas()) || wk.proc.Err() != nil {
			break
		}
		if wk.step = l.Reload; !wk.cache.Room() {
			wk.Overflowed()
			c.Facts |= strategies.CacheFailed
			return true
		}
		wk.cache.BeginGet(c.Key, nil)
		return wk.await(gettingKey)
	case gettingKey:
		if wk.cache.EndGet(&c.Seen) != nil {
			c.Facts |= strategies.CacheFailed
		}
		if l.Serve(c) || wk.proc.Woken() != nil {
			break
		}
		if wk.step = l.Reload; !l.reloadsPlainly || c.Seen.Has || wk.proc.Err() != nil {
			return true
		}
		wk.loadBegan = wk.Now()
		wk.db.BeginRead(c.Key, l.FromPrimary)
		return wk.await(readingRow)
	case readingRow:
		if err = wk.db.EndRead(&c.Answer); err != nil || !l.Loaded(c, wk.Now()-wk.loadBegan) {
			break
		}
		if wk.proc.Err() != nil {
			break
		}
		if !wk.cache.Room() {
			wk.Overflowed()
			break
		}
		wk.cache.BeginPut(c.Key, &c.Put)
		return wk.await(settingKey)
	case settingKey:
		if wk.cache.EndPut() {
			c.Rebuilds++
		}
		if w, id := wk.world, wk.ID; w.vouches {
			wk.finish(nil)
			w.vouch(id)
			return false
		}
	}
	wk.finish(err)
	return false
}

func (wk *worker) await(next awaited) (needsStack bool) {
	wk.awaited = next
	wk.proc.WaitAgain()
	return false
}

// A hit that is concluded early stops counting as in flight early, so the cap must be far off.
const (
	earliestRead  = 5 * time.Millisecond
	roomyInFlight = 50_000
)

// roomy reports whether the backlogs are so far from their cap that it doesn't matter when a request counts.
func (w *world) roomy() bool { return max(w.requests, w.redis.InFlight()) < roomyInFlight/2 }

// canReadEarly reports whether nothing can happen to a hit while its reply is on the way.
func (w *world) canReadEarly() bool {
	return !w.interrupts && w.config.App.MaxInFlight >= roomyInFlight && !w.anyLife(func(l *life) bool { return len(l.Due) > 0 })
}

// ReadEarly concludes a hit as soon as the shard has served it, which saves the reply's event.
func (wk *worker) ReadEarly(found *strategies.Entry, replyAt time.Duration) bool {
	w := wk.world
	if !found.Has || found.Null || !w.readsEarly || replyAt >= wk.deadline || replyAt-w.kernel.Now() > earliestRead || !w.roomy() ||
		wk.attempts > 1 || wk.call.Deferring() || wk.feed.clients > 0 || !w.judge.Knows(wk.item, found.Version) {
		wk.proc.SetDeadline(wk.deadline)
		return false
	}
	wk.proc.Cancel()
	wk.CommandEnded(replyAt-wk.At, nil)
	wk.call.Answer, wk.call.Facts = *found, wk.call.Facts|strategies.Hit
	wk.countLookup()
	wk.conclude(nil, replyAt)
	return true
}
