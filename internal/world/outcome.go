package world

import (
	"errors"
	"time"

	"example.com/cachelab/internal/judge"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// An Outcome is how one request ended.
type Outcome struct {
	workloads.Request
	// Latency is as it is recorded, so a failure's is no less than the timeout.
	EndedAt, Latency time.Duration
	// Answer is what a read was given, or what a write committed or drafted.
	Answer          strategies.Entry
	Err             error
	Stale, Degraded bool
	// Age is a stale read's, or judge.NoAge if no write outdated its answer.
	Age time.Duration
}

// countLookup counts what a read's first attempt found.
func (wk *worker) countLookup() {
	facts, counts := wk.call.Facts, &wk.account.Counts
	counts.CountIf(metrics.Hits, facts.Has(strategies.Hit))
	if facts&^strategies.Hit == 0 {
		return
	}
	counts.CountIf(metrics.LocalHits, facts.Has(strategies.LocalHit))
	counts.CountIf(metrics.Filtered, facts.Has(strategies.Filtered))
	counts.CountIf(metrics.FalsePositives, facts.Has(strategies.PassedFilter) && !wk.world.db.Exists(wk.ID))
}

// conclude records the request's end, and frees its worker.
func (wk *worker) conclude(err error, endedAt time.Duration) {
	w, account := wk.world, wk.account
	series, latency, stale, age := metrics.ReadLatency, endedAt-wk.At, false, time.Duration(0)
	degraded := err == nil && wk.call.Facts.Has(strategies.Degraded)
	if w.Real != nil {
		latency += w.Real.Behind() // or a stall would show only in requests that reach Redis
	}
	if wk.Writes() {
		series = metrics.WriteLatency
	}
	switch {
	case err != nil || degraded:
		latency = max(latency, w.config.App.Timeout) // shedding load must not look fast
		account.CountIf(metrics.Degraded, degraded)
		account.CountIf(metrics.Failures, !degraded)
		account.CountIf(metrics.Timeouts, errors.Is(err, sim.ErrDeadline))
		account.CountIf(metrics.Rejected, errors.Is(err, strategies.ErrRejected))
	case !wk.Writes():
		stale, age = wk.judgeAnswer(endedAt)
	}
	account.Record(series, latency)
	if w.Witness != nil {
		w.Witness(Outcome{wk.Request, endedAt, latency, wk.call.Answer, err, stale, degraded, age})
	}
	if wk.feed.clients > 0 {
		wk.feed.clientIsFree(wk.At, endedAt, err == nil && !degraded)
	}
	w.requests--
	wk.release()
}

func (wk *worker) judgeAnswer(endedAt time.Duration) (stale bool, age time.Duration) {
	j, c, counts := wk.world.judge, &wk.call, &wk.account.Counts
	version := c.Answer.Version
	if counts[metrics.AnsweredReads]++; c.Answer.Null || c.Facts.Has(strategies.Spared) {
		counts.CountIf(metrics.NullHits, c.Answer.Null && c.Facts.Has(strategies.Hit))
		counts.CountIf(metrics.SpareReads, c.Facts.Has(strategies.Spared))
		if c.Answer.Null && !c.Answer.IsDraft() && wk.key.Space == strategies.SpaceRow {
			version = wk.world.db.LastAbsent(wk.ID) // one "not found" is as good as another
		}
	}
	var verdict judge.Verdict
	if len(c.Parts) == 0 {
		if wk.floor.Admits(version) && j.Knows(wk.item, version) {
			return false, 0
		}
		verdict = j.Answer(wk.item, version, wk.floor, wk.At)
	}
	var stalePart uint8
	for i, version := range c.Parts {
		ofPart := j.Answer(j.Item(wk.key, uint8(i+1)), version, wk.partFloors[i], wk.At)
		if ofPart.Stale && (!verdict.Stale || ofPart.Age > verdict.Age) {
			stalePart = uint8(i + 1)
		}
		verdict = verdict.And(ofPart)
	}
	if !verdict.Stale && !verdict.Backward && !verdict.Dirty {
		return false, 0
	}
	counts.CountIf(metrics.BackwardReads, verdict.Backward)
	counts.CountIf(metrics.DirtyReads, verdict.Dirty)
	if verdict.Stale {
		if counts[metrics.StaleReads]++; wk.world.Inquiry != nil {
			wk.blame(verdict, stalePart, endedAt)
		}
		counts.CountIf(metrics.StaleAgesCutShort, verdict.AtLeast)
		counts.CountIf(metrics.WrongNotFound, c.Answer.Null)
		if verdict.Age != judge.NoAge {
			wk.account.Record(metrics.StaleAge, verdict.Age)
		}
	}
	return verdict.Stale, verdict.Age
}
