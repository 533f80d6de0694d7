package world

import (
	"errors"
	"fmt"
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

var (
	errBacklog = fmt.Errorf("app.max_in_flight reached: %w", strategies.ErrRejected)
	errEnded   = errors.New("the run has ended")
)

// A worker is a pooled process with its connections. It serves one request, or
// one background task, at a time, and is the Process and Queue ports.
type worker struct {
	world   *world
	proc    *sim.Proc
	cache   *fakeredis.Client
	db      *fakedb.Client
	life    *life
	account *metrics.Account
	step    strategies.Step
	// serial changes as each attempt begins and ends.
	serial uint64

	request // if feed is set
	call    strategies.Call
	task    task
	write   pendingWrite
	retry   func()
	tokens  uint64
	part    *story.Actor // of this attempt or task, if an Inquiry has needed it
}

func (w *world) newWorker() *worker {
	var wk *worker
	wk = w.workerOn(w.kernel.NewProc(func() { wk.finish(wk.step(&wk.call)) }))
	wk.proc.Prelude = func() bool { return wk.advance() }
	wk.retry = func() { wk.attempt(uint32(w.routes.Uint64())) }
	return wk
}

func (w *world) workerOn(p *sim.Proc) *worker {
	wk := &worker{world: w, proc: p}
	wk.cache, wk.db = w.redis.NewClient(p, wk), w.db.NewClient(p, wk)
	wk.call = strategies.Call{Process: wk, Cache: &wk.cache.Port, DB: database{wk.db, wk}, Queue: wk}
	return wk
}

func (wk *worker) hold(account *metrics.Account) {
	account.Hold()
	wk.account = account
}

func (wk *worker) release() {
	wk.account.Release()
	wk.world.workers.Put(wk)
}

// enter makes the worker one of an instance's.
func (wk *worker) enter(l *life) {
	wk.life, wk.proc.Owner, wk.db.Pool, wk.cache.Prefix, wk.cache.Tracker = l, l.instance.owner(), l.pool, l.prefix, l.tracker
	if wk.world.Inquiry != nil {
		wk.part = nil
	}
}

// finish ends an attempt or a task.
func (wk *worker) finish(err error) {
	if late := wk.proc.Err(); late != nil {
		err = late // even if the strategy dropped it
	}
	c, counts := &wk.call, &wk.account.Counts
	counts[metrics.Rebuilds] += int64(c.Rebuilds)
	counts[metrics.FailedDeletes] += int64(c.FailedDeletes)
	counts.CountIf(metrics.LockWaits, c.Facts.Has(strategies.Waited))
	wk.db.Rollback()
	switch c.Leave(err); {
	case wk.feed == nil:
		wk.endTask(err)
	case err != nil:
		wk.endAttempt(wk.rescue(err))
	default:
		wk.endAttempt(nil)
	}
}

func (wk *worker) Now() time.Duration    { return wk.world.kernel.Now() }
func (wk *worker) Err() error            { return wk.proc.Err() }
func (wk *worker) Choose(n int) int      { return wk.world.chance.IntN(n) }
func (wk *worker) Chance(p float64) bool { return wk.world.chance.Float64() < p }

func (wk *worker) Sleep(d time.Duration) error {
	w := wk.world
	if wk.feed != nil || wk.account.Workload() < len(w.feeds) || wk == w.helper {
		return wk.proc.Sleep(d)
	}
	// Work that no request caused is booked as it happens, and stops with the run.
	wk.account.Release()
	err := wk.proc.Sleep(d)
	if wk.hold(w.systemAccount()); err == nil && w.ended {
		return errEnded
	}
	return err
}

func (wk *worker) NewToken() strategies.Token {
	wk.tokens++
	return strategies.Token(uint64(wk.proc.ID())<<40 | wk.tokens)
}

func (*worker) NewSignal() strategies.Signal { return new(sim.Signal) }

func (wk *worker) Await(s strategies.Signal) error { return s.(*sim.Signal).Wait(wk.proc) }

func (wk *worker) Invalidated(c strategies.Change) {
	if c.Committed {
		wk.account.Record(metrics.InvalidationLag, wk.Now()-c.CommittedAt)
	}
}

// Send loses the messages if the sender crashes or times out before the broker has them.
func (wk *worker) Send(topic string, delay time.Duration, messages ...strategies.Message) error {
	if err := wk.proc.Sleep(wk.world.queue.SendTime()); err != nil {
		return err
	}
	for _, m := range messages {
		if !wk.world.enqueue(topic, m, delay, wk.account) {
			return errBacklog
		}
	}
	if wk.world.Inquiry != nil {
		wk.note(story.Event{Kind: story.Sent, Delay: delay})
	}
	return nil
}

func (w *world) enqueue(topic string, m strategies.Message, delay time.Duration, account *metrics.Account) bool {
	added := w.queue.Add(topic, m, delay)
	account.CountIf(metrics.Overflow, !added)
	w.noteBacklog()
	return added
}

// A worker books its commands to its account, and shows them to the strategy's Gate.

func (wk *worker) MaySend() error {
	if gate := wk.life.Gate; gate != nil {
		return gate.Allow(&wk.call)
	}
	return nil
}

func (wk *worker) CommandEnded(waited time.Duration, err error) {
	if wk.account.Counts[metrics.RedisCommands]++; waited == fakeredis.NotAwaited {
		return
	}
	wk.account.CountIf(metrics.RedisErrors, err != nil)
	if wk.account.Record(metrics.RedisLatency, waited); wk.life.Gate != nil {
		wk.life.Gate.Report(&wk.call, waited, err)
	}
}

func (wk *worker) Overflowed()                 { wk.account.Counts[metrics.Overflow]++ }
func (wk *worker) Pooled(waited time.Duration) { wk.account.Record(metrics.PoolWait, waited) }
