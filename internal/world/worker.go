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

	stack   *strategies.Stack
	account *metrics.Account
	step    strategies.Step // nil for a request
	request workloads.Request
	floor   judge.Floor
	tokens  uint64
}

func (w *world) newWorker() *worker {
	var wk *worker
	wk = w.workerOn(w.kernel.NewProc(func() { wk.run() }))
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
	wk.account, wk.call.State = account, strategies.State{Key: key}
}

func (wk *worker) start() {
	wk.proc.Owner = sim.Owner(wk.stack.Instance + 1)
	wk.proc.Start()
}

func (wk *worker) run() {
	w, c := wk.world, &wk.call
	switch {
	case wk.step != nil:
		_ = wk.step(c) // nobody waits for it
		w.background--
	case wk.request.Write:
		wk.finishWrite(wk.outcome(wk.stack.Write(c)))
		w.requests--
	default:
		wk.finishRead(wk.outcome(wk.stack.Read(c)))
		w.requests--
	}
	wk.returnCommit()
	if c.Facts&^strategies.Hit != 0 {
		wk.countWork()
	}
	wk.account.Release()
	w.workers.Put(wk)
}

// outcome makes a timeout a failure, even if the strategy dropped the error.
func (wk *worker) outcome(err error) error {
	if late := wk.proc.Err(); late != nil {
		return late
	}
	return err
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
