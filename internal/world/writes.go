package world

import (
	"example.com/cachelab/fakedb"
	"example.com/cachelab/internal/judge"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/strategies"
)

// This file tells the judge when each write has returned. One that commits
// while its caller waits returns when that caller does; any other, at its commit.

// A pendingWrite is what an attempt has done so far.
type pendingWrite struct {
	commit  judge.Change // if its Version is set
	draft   uint64
	queries int  // under way, for the draft
	sent    bool // the draft has been to the database
}

// database completes the Database port with the parts that never reach a server.
type database struct {
	*fakedb.Client
	worker *worker
}

func (d database) Draft(write strategies.Write) (strategies.Entry, error) {
	wk, key := d.worker, strategies.Key{ID: write.ID}
	if wk.world.judge.Owing() >= wk.world.config.App.MaxInFlight {
		wk.Overflowed()
		return strategies.Entry{}, errBacklog
	}
	change := judge.Change{ID: write.ID, Part: write.Part}
	if wk.life.GroupSize > 0 {
		change.Page = wk.life.PageOf(write.ID).ID
	}
	draft := strategies.Entry{Has: true, Null: write.Op == strategies.OpDelete, Version: wk.world.judge.Draft(change, wk.life.Instance)}
	if !draft.Null {
		draft.Size = wk.world.db.Size(key)
	}
	if wk.feed != nil {
		wk.write.draft = draft.Version
	}
	if wk.world.Inquiry != nil {
		wk.note(story.Event{Kind: story.Drafted, Key: key, Entry: draft, Change: write.Change})
	}
	return draft, nil
}

func (d database) Abandon(draft uint64) { book(d.worker.world.judge.Abandon(draft), d.worker.account) }

func book(loss judge.Loss, account *metrics.Account) {
	account.Counts[metrics.LostWrites] += int64(loss.Writes)
	account.Counts[metrics.DirtyReads] += int64(loss.Reads)
}

func changeOf(c fakedb.Commit) judge.Change {
	return judge.Change{ID: c.ID, Part: c.Part, Version: c.Row.Version, Page: c.Page, PageVersion: c.PageVersion}
}

// logCommit is the reader of the change log.
func (w *world) logCommit(c fakedb.Commit, follower string) {
	if follower != "" {
		w.enqueue(follower, c.Message(), 0, w.systemAccount())
	}
	w.noteBacklog()
}

func (wk *worker) endWrite(err error) {
	j, write, now := wk.world.judge, wk.write, wk.Now()
	if wk.write = (pendingWrite{}); wk.world.Inquiry != nil {
		wk.note(story.Event{Kind: story.Returned, Failed: err != nil})
	}
	if write.commit.Version > 0 {
		j.Returned(write.commit, now)
		wk.account.CountIf(metrics.OrphanWrites, err != nil)
	}
	switch {
	case write.draft == 0 || write.queries > 0: // its receipt will tell
	case err == nil && !write.sent:
		j.Acknowledged(write.draft, now)
		if wk.world.noteBacklog(); wk.life.over() {
			wk.world.runLastJobs(wk.life) // it was in flight as its instance began to shut down
		}
	default:
		book(j.Abandon(write.draft), wk.account)
	}
}

// A receipt follows a query, which can outlive its request, and so holds the account itself.
type receipt struct {
	world    *world
	account  *metrics.Account
	caller   caller
	external bool
	draft    uint64
	witness  witness
}

func (wk *worker) QuerySent(write, counts bool, draft uint64) fakedb.Receiver {
	wk.account.CountIf(metrics.DBWrites, counts && write)
	wk.account.CountIf(metrics.DBReads, counts && !write)
	wk.account.Hold()
	r := wk.world.receipts.Get()
	r.account, r.caller, r.external, r.draft = wk.account, wk.caller(), wk.life == &external, draft
	if wk.world.Inquiry != nil {
		r.witness = wk.witness()
	}
	if draft != 0 && r.caller.waiting() {
		r.caller.worker.write.queries++
		r.caller.worker.write.sent = true
	}
	return r
}

func (r *receipt) Committed(c fakedb.Commit) {
	j, change := r.world.judge, changeOf(c)
	if r.world.Inquiry != nil {
		r.world.noteCommit(r.witness, c)
	}
	// A draft that has been acknowledged is settled here, as of when it was.
	j.Committed(change, c.Draft, c.Op != strategies.OpUpdate)
	if !r.caller.waiting() || r.external {
		j.Returned(change, r.world.kernel.Now())
		r.account.CountIf(metrics.OrphanWrites, r.caller.worker != nil && !r.caller.waiting())
		return
	}
	pending := &r.caller.worker.write.commit
	if pending.Version > 0 { // a mechanism that commits twice
		j.Returned(*pending, r.world.kernel.Now())
	}
	*pending = change
}

func (r *receipt) QueryEnded(report fakedb.Report) {
	w, account := r.world, r.account
	account.CountIf(metrics.DBRefused, report.Refused)
	account.CountIf(metrics.DBSlow, report.Slow)
	account.CountIf(metrics.DBWasted, report.Wasted)
	account.Counts[metrics.Overflow] += int64(report.Dropped)
	switch {
	case r.draft == 0 || r.caller.worker == nil: // a job may try again
	case r.caller.waiting():
		r.caller.worker.write.queries--
	default:
		book(w.judge.Abandon(r.draft), account)
	}
	account.Release()
	w.receipts.Put(r)
}
