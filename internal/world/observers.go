package world

import (
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/metrics"
)

// A worker books its commands and queries to the account of its request.

func (wk *worker) CommandEnded(waited time.Duration) {
	wk.account.Counts[metrics.RedisCommands]++
	if waited != fakeredis.NotAwaited {
		wk.account.Record(metrics.RedisLatency, waited)
	}
}

func (wk *worker) Overflowed() { wk.account.Counts[metrics.Overflow]++ }

// A query can outlive its worker's request, so it holds the account itself.
func (wk *worker) QuerySent(write bool) fakedb.Receiver {
	if write {
		wk.account.Counts[metrics.DBWrites]++
	} else {
		wk.account.Counts[metrics.DBReads]++
	}
	wk.account.Hold()
	return queryAccount{wk.account}
}

type queryAccount struct{ *metrics.Account }

func (a queryAccount) QueryEnded(r fakedb.Report) {
	a.CountIf(metrics.DBRefused, r.Refused)
	a.CountIf(metrics.DBSlow, r.Slow)
	a.CountIf(metrics.DBWasted, r.Wasted)
	a.CountIf(metrics.OrphanWrites, r.Orphan)
	a.Release()
}
