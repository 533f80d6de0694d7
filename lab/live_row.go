package lab

import (
	"cmp"
	"fmt"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"example.com/cachelab/internal/liveredis"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/lab/results"
)

// A liveRow gathers what the seeds of one row have to say of the server, and of the pacing.
type liveRow struct {
	results.LiveRow
	late *hdr.PackedHistogram
}

func (r *liveRow) arrived(late time.Duration) {
	if r.late == nil {
		r.late = metrics.NewPacked()
	}
	_ = r.late.RecordValue(int64(late)) // its range is years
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
	if r.late != nil {
		at := func(percentile float64) float64 { return millis(time.Duration(r.late.ValueAtPercentile(percentile))) }
		r.LateP50Millis, r.LateP99Millis, r.LateMaxMillis = at(50), at(99), at(100)
	}
	return &r.LiveRow
}
