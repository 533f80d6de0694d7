package profile

import (
	"cmp"
	"slices"
	"time"

	"example.com/cachelab/workloads"
	"example.com/cachelab/workloads/traces"
)

// Rate is in requests a second.
type Rate struct {
	Mean float64 `json:"mean"`
	// Peak is that of the busiest second, or of the busiest tick where times are coarser.
	Peak float64 `json:"peak"`
	// Reads and Writes, which has deletes too, have a value for each step. The last also takes what is left over.
	StepSeconds float64   `json:"step_s"`
	Reads       []float64 `json:"reads"`
	Writes      []float64 `json:"writes"`
}

const mostSteps = 300

// A rateMeter works in the trace's own times, whose steps are whole ticks.
type rateMeter struct {
	timed            bool
	mean             float64
	length, step     time.Duration
	counts           [2][]float64 // reads, then writes
	current          int          // the step
	span, spanBegan  time.Duration
	inSpan, mostSeen int64
}

func newRateMeter(trace *workloads.Trace) *rateMeter {
	r := trace.Recording
	tick := cmp.Or(trace.Tick, r.Tick)
	m := &rateMeter{timed: r.Timed, mean: trace.MeanRate(), length: r.Last + tick, step: tick}
	// With few requests in each, steps would show only chance.
	for i := 0; int64(m.length/m.step) > min(mostSteps, max(10, r.Requests/100)); i++ {
		m.step *= [...]time.Duration{5, 2}[i%2]
	}
	m.span = min(max(tick, time.Second), m.length)
	for i := range m.counts {
		m.counts[i] = make([]float64, max(1, m.length/m.step))
	}
	return m
}

func (m *rateMeter) add(run *traces.Run) {
	counts := m.counts[min(run.Action, 1)]
	for m.current+1 < len(counts) && run.At >= m.step*time.Duration(m.current+1) {
		m.current++
	}
	counts[m.current] += float64(run.Count)
	if run.At-m.spanBegan >= m.span {
		m.spanBegan, m.inSpan = run.At.Truncate(m.span), 0
	}
	m.inSpan += run.Count
	m.mostSeen = max(m.mostSeen, m.inSpan)
}

func (m *rateMeter) rate() Rate {
	if !m.timed {
		return Rate{Mean: m.mean, Peak: m.mean, Reads: []float64{}, Writes: []float64{}}
	}
	var requests float64
	for _, count := range slices.Concat(m.counts[:]...) {
		requests += count
	}
	speed := m.mean * m.length.Seconds() / requests
	for _, counts := range m.counts {
		for i := range counts {
			width := m.step
			if i == len(counts)-1 {
				width = m.length - m.step*time.Duration(i)
			}
			counts[i] *= speed / width.Seconds()
		}
	}
	return Rate{m.mean, max(m.mean, speed*float64(m.mostSeen)/m.span.Seconds()), m.step.Seconds() / speed, m.counts[0], m.counts[1]}
}
