package metrics

import (
	"slices"
	"time"
)

// OnTimeline lists the metrics that a Timeline holds, in the order of its columns.
var OnTimeline = slices.DeleteFunc(slices.Clone(Catalog), func(m Metric) bool { return !m.Is(PerWindow) })

// A Timeline holds metrics for each window of a run, warm-up included.
type Timeline struct {
	Window time.Duration
	values []float64 // by window, then metric
}

func newTimeline(window, duration time.Duration) Timeline {
	return Timeline{window, make([]float64, 0, int((duration+window-1)/window)*len(OnTimeline))}
}

// TimelineOf returns the Timeline with those Values.
func TimelineOf(window time.Duration, values []float64) Timeline { return Timeline{window, values} }

// Values returns every Row, one after another.
func (t Timeline) Values() []float64 { return t.values }

func (t *Timeline) add(window *Tally) {
	// A chart of load must show when the servers met it, not when its requests began.
	window.all[DBReads], window.all[DBWrites] = window.load.DBReads, window.load.DBWrites
	window.all[RedisCommands] = window.load.RedisCommands
	for _, m := range OnTimeline {
		t.values = append(t.values, m.Of(window))
	}
}

// Len counts the windows.
func (t Timeline) Len() int { return len(t.values) / len(OnTimeline) }

// Row returns a window's values, NaN where there is none.
func (t Timeline) Row(window int) []float64 {
	return t.values[window*len(OnTimeline):][:len(OnTimeline)]
}

// Column returns one metric's values, or nil if it isn't on the timeline.
func (t Timeline) Column(metric string) []float64 {
	at := slices.IndexFunc(OnTimeline, func(m Metric) bool { return m.Name == metric })
	if at < 0 {
		return nil
	}
	column := make([]float64, t.Len())
	for i := range column {
		column[i] = t.Row(i)[at]
	}
	return column
}
