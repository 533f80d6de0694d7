package experiment

import (
	"path/filepath"
	"strings"
	"time"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/workloads"
)

// A traceSet is the files that one sweep point replays, scanned once for all such points.
type traceSet struct {
	keys     workloads.Keys
	requests []int64
	errs     []error
}

const longestRun = 720 * time.Hour

// attachTraces scans the point's traces, and sets the defaults that follow from them.
func (l *loader) attachTraces(p *Point) {
	var (
		traces []*workloads.Trace
		tables []*schema.Node
	)
	p.header.TraceDir = resolve(filepath.Dir(l.file.Path), p.header.TraceDir)
	for i, w := range p.Config.Workloads {
		trace, ok := w.Settings.(*workloads.Trace)
		if !ok {
			continue
		}
		if _, err := trace.Check(nil); err != nil {
			return // checkPoint reports it
		}
		trace.Path = resolve(p.header.TraceDir, trace.File)
		traces, tables = append(traces, trace), append(tables, p.root.Get("workload").Items[i])
	}
	if len(traces) == 0 {
		return
	}
	set, end := l.scan(namesOf(traces, func(t *workloads.Trace) string { return t.Path })), time.Duration(0)
	for i, trace := range traces {
		if err := set.errs[i]; err != nil {
			l.problems.Addf(tables[i].PosOf("file"), "workload.file", "%v", err)
			return
		}
		trace.Lines = set.requests[i]
		end = max(end, trace.End(trace.From+trace.Length()))
	}
	p.Config.TraceKeys = &set.keys
	l.fitToTraces(p, tables[0], end)
}

func (l *loader) fitToTraces(p *Point, table *schema.Node, end time.Duration) {
	c, data := p.Config, p.root.Get("data")
	switch {
	case p.root.Get("duration") != nil:
	case end > longestRun:
		l.problems.Addf(table.PosOf("rate"), "workload.rate", "at this rate the trace outlasts the limit of 720h; raise it, or set `duration`")
	default:
		c.Duration = max(end, time.Millisecond)
	}
	if keys := c.TraceKeys.Len(); data.Get("rows") == nil {
		c.Data.Rows = keys
	} else if c.Data.Rows < keys {
		l.problems.Addf(data.PosOf("rows"), "data.rows", "the trace's keys are the rows, and it has %d; leave `rows` out", keys)
	}
	if data.Get("start") != nil && c.Data.Start != "cold" {
		l.problems.Addf(data.PosOf("start"), "data.start", "a run with a trace starts cold; use `warmup` to leave its beginning out")
	}
	c.Data.Start = "cold"
}

func (l *loader) scan(paths []string) *traceSet {
	id := strings.Join(paths, "\n")
	if l.traces[id] == nil {
		set := new(traceSet)
		for _, path := range paths {
			requests, err := set.keys.Scan(l.ctx, path)
			set.requests, set.errs = append(set.requests, requests), append(set.errs, err)
		}
		l.traces[id] = set
	}
	return l.traces[id]
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
