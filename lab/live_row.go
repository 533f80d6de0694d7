package lab

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"example.com/cachelab/internal/liveredis"
	"example.com/cachelab/lab/results"
)

// A liveRow gathers what the seeds of one row have to say of the server, and of the pacing.
type liveRow struct {
	results.LiveRow
	late, queued delays
}

// delays may be recorded on any goroutine.
type delays struct {
	mutex     sync.Mutex
	histogram *hdr.Histogram
}

const longestDelay = time.Hour

func (d *delays) record(delay time.Duration) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.histogram == nil {
		d.histogram = hdr.New(1, int64(longestDelay), 2)
	}
	_ = d.histogram.RecordValue(int64(min(delay, longestDelay))) // in range
}

func (d *delays) millisAt(percentile float64) float64 {
	if d.histogram == nil {
		return 0
	}
	return millis(time.Duration(d.histogram.ValueAtPercentile(percentile)))
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (r *liveRow) add(c *cell, report liveredis.Report) {
	r.Filter = cmp.Or(r.Filter, report.Filter)
	switch {
	case c.seed == 0:
		r.Info = report.Counters
		for _, k := range report.HotKeys {
			r.HotKeys = append(r.HotKeys, results.ServerKey{Key: k.Key, CPUMillis: millis(k.CPU)})
		}
	case report.Counters == nil || r.Info == nil: // a sum over some seeds would pass for that over all
		r.Info = nil
	default:
		for name, grown := range report.Counters {
			r.Info[name] += grown
		}
	}
	for _, trouble := range report.Troubles {
		r.Troubles = append(r.Troubles, fmt.Sprintf("seed %d: %s", c.worldSeed(), trouble))
	}
}

func (r *liveRow) summary() *results.LiveRow {
	r.LateP50Millis, r.LateP99Millis, r.LateMaxMillis, r.QueuedP99Millis = r.late.millisAt(50), r.late.millisAt(99), r.late.millisAt(100), r.queued.millisAt(99)
	return &r.LiveRow
}
