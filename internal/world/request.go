package world

import (
	"errors"
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// An Outcome is how one request ended.
type Outcome struct {
	workloads.Request
	EndedAt time.Duration
	// Version is what a read was given or a write committed; zero for none.
	Version uint64
	Err     error
	Stale   bool
}

// admit starts a request that arrives now.
func (w *world) admit(r *workloads.Request, workload int) {
	account := w.recorder.Account(workload)
	if r.Write {
		account.Counts[metrics.Writes]++
	} else {
		account.Counts[metrics.Reads]++
	}
	if w.requests == w.config.App.MaxInFlight {
		account.Counts[metrics.Overflow]++
		w.fail(account, r, errBacklog)
		w.witness(Outcome{Request: *r, Err: errBacklog})
		return
	}
	w.requests++
	wk := w.workers.Get()
	wk.open(account, strategies.Key{ID: r.ID})
	wk.assign(w.stacks[uint64(r.Route)*uint64(len(w.stacks))>>32], true)
	wk.request, wk.floor = *r, w.judge.Arrive(r.ID)
	switch {
	case r.Write:
		wk.step = wk.stack.Write
		wk.proc.Start()
	case wk.stack.Admit(&wk.call):
		wk.finish(nil)
		return
	case w.opensWithGet && wk.cache.BeginGet(wk.call.Key):
		wk.step = nil
		wk.proc.StartWaiting()
	default:
		wk.step = wk.stack.Read
		wk.proc.Start()
	}
	if timeout := w.config.App.Timeout; timeout > 0 {
		wk.proc.SetDeadline(r.At + timeout)
	}
}

// afterGet is the process's Prelude: a hit ends here, having had no stack.
func (wk *worker) afterGet() (reload bool) {
	_ = wk.cache.EndGet(&wk.call.Seen) // an error from Redis is a miss
	if reload = wk.proc.Err() == nil && !wk.stack.Serve(&wk.call); !reload {
		wk.finish(nil)
	}
	return reload
}

func (wk *worker) finishRead(err error) {
	w, r, counts := wk.world, &wk.request, &wk.account.Counts
	answer, facts := &wk.call.Answer, wk.call.Facts
	counts.CountIf(metrics.Hits, facts.Has(strategies.Hit))
	counts.CountIf(metrics.Filtered, facts.Has(strategies.Filtered))
	counts.CountIf(metrics.FalsePositives, facts.Has(strategies.PassedFilter) && w.db.Row(r.ID).Null)
	if err != nil {
		w.fail(wk.account, r, err)
		w.witness(Outcome{Request: *r, Err: err})
		return
	}
	counts[metrics.AnsweredReads]++
	wk.account.Record(metrics.ReadLatency, w.kernel.Now()-r.At)
	counts.CountIf(metrics.NullHits, answer.Null && facts.Has(strategies.Hit))
	verdict := w.judge.Answer(r.ID, answer.Version, wk.floor, r.At)
	counts.CountIf(metrics.BackwardReads, verdict.Backward)
	if verdict.Stale {
		counts[metrics.StaleReads]++
		wk.account.Record(metrics.StaleAge, verdict.Age)
		counts.CountIf(metrics.StaleAgesCutShort, verdict.AtLeast)
		counts.CountIf(metrics.WrongNotFound, answer.Null)
	}
	if w.Witness != nil {
		w.witness(Outcome{Request: *r, Version: answer.Version, Stale: verdict.Stale})
	}
}

func (wk *worker) finishWrite(err error) {
	w, r, commit := wk.world, &wk.request, wk.db.Committed
	if err == nil {
		wk.account.Record(metrics.WriteLatency, w.kernel.Now()-r.At)
	} else {
		w.fail(wk.account, r, err)
	}
	wk.account.CountIf(metrics.OrphanWrites, commit.Version > 0 && err != nil)
	w.witness(Outcome{Request: *r, Version: commit.Version, Err: err})
}

// returnCommit tells the judge of a commit whose writer is now done.
func (wk *worker) returnCommit() {
	if commit := &wk.db.Committed; commit.Version > 0 {
		wk.world.judge.Returned(commit.ID, commit.Version, wk.world.kernel.Now())
		*commit = fakedb.Commit{}
	}
}

func (w *world) fail(account *metrics.Account, r *workloads.Request, err error) {
	account.Counts[metrics.Failures]++
	switch {
	case isTimeout(err):
		account.Counts[metrics.Timeouts]++
	case errors.Is(err, strategies.ErrRejected):
		account.Counts[metrics.Rejected]++
	}
	series := metrics.ReadLatency
	if r.Write {
		series = metrics.WriteLatency
	}
	// Shedding load must not look fast.
	account.Record(series, max(w.kernel.Now()-r.At, w.config.App.Timeout))
}

func (w *world) witness(o Outcome) {
	if w.Witness != nil {
		o.EndedAt = w.kernel.Now()
		w.Witness(o)
	}
}
