package world

import (
	"errors"
	"fmt"
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/judge"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

var errBacklog = fmt.Errorf("app.max_in_flight reached: %w", strategies.ErrRejected)

func isTimeout(err error) bool { return errors.Is(err, sim.ErrDeadline) }

// A worker is a pooled process with its connections. It serves one request, or
// one background step, at a time, and is the strategies.Process port.
type worker struct {
	world *world
	proc  *sim.Proc
	call  strategies.Call
	cache *fakeredis.Client
	db    *fakedb.Client

	stack     *strategies.Stack
	account   *metrics.Account
	step      strategies.Step // nil for the stack's Reload
	isRequest bool
	request   workloads.Request
	floor     judge.Floor
	tokens    uint64
}

func (w *world) newWorker() *worker {
	var wk *worker
	wk = w.workerOn(w.kernel.NewProc(func() {
		if wk.step == nil {
			wk.finish(wk.stack.Reload(&wk.call))
		} else {
			wk.finish(wk.step(&wk.call))
		}
	}))
	wk.proc.Prelude = func() bool { return wk.afterGet() }
	return wk
}

func (w *world) workerOn(p *sim.Proc) *worker {
	wk := &worker{world: w, proc: p}
	wk.cache, wk.db = w.redis.NewClient(p, wk), w.db.NewClient(p, wk)
	wk.call = strategies.Call{Process: wk, Cache: wk.cache, DB: wk.db}
	return wk
}

func (wk *worker) open(account *metrics.Account, key strategies.Key) {
	account.Hold()
	wk.account, wk.call.State = account, strategies.State{}
	wk.call.Key = key
}

func (wk *worker) assign(stack *strategies.Stack, isRequest bool) {
	wk.stack, wk.isRequest, wk.proc.Owner = stack, isRequest, sim.Owner(stack.Instance+1)
}

func (wk *worker) finish(err error) {
	w, c := wk.world, &wk.call
	if late := wk.proc.Err(); late != nil {
		err = late // even if the strategy dropped it
	}
	switch {
	case !wk.isRequest:
		w.background--
	case wk.request.Write:
		wk.finishWrite(err)
		w.requests--
	default:
		wk.finishRead(err)
		w.requests--
	}
	wk.returnCommit()
	if c.Facts&^strategies.Hit != 0 {
		wk.countWork()
	}
	wk.account.Release()
	w.workers.Put(wk)
}

// countWork counts the facts that background steps have as well as requests.
func (wk *worker) countWork() {
	facts, counts := wk.call.Facts, &wk.account.Counts
	counts.CountIf(metrics.Rebuilds, facts.Has(strategies.Rebuilt))
	counts.CountIf(metrics.LockWaits, facts.Has(strategies.Waited))
	counts.CountIf(metrics.FailedDeletes, facts.Has(strategies.FailedDelete))
}

func (wk *worker) Now() time.Duration          { return wk.world.kernel.Now() }
func (wk *worker) Sleep(d time.Duration) error { return wk.proc.Sleep(d) }
func (wk *worker) Err() error                  { return wk.proc.Err() }
func (wk *worker) Choose(n int) int            { return wk.world.chance.IntN(n) }
func (wk *worker) Chance(p float64) bool       { return wk.world.chance.Float64() < p }

func (wk *worker) NewToken() strategies.Token {
	wk.tokens++
	return strategies.Token(uint64(wk.proc.ID())<<40 | wk.tokens)
}

func (*worker) NewSignal() strategies.Signal { return new(sim.Signal) }

func (wk *worker) Await(s strategies.Signal) error { return s.(*sim.Signal).Wait(wk.proc) }
