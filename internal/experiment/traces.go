package experiment

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/workloads"
	"example.com/cachelab/workloads/traces"
)

// A traceSet is the files that one sweep point replays, scanned once for all such points.
type traceSet struct {
	keys       traces.Keys
	meanSize   int64
	recordings []*traces.Recording
	err        error // of the file after the last recording
}

// A replayed is a trace workload, with its table in the file.
type replayed struct {
	*workloads.Trace
	table *schema.Node
}

func (r replayed) attach(recording *traces.Recording) {
	if r.Recording = recording; recording.Timed && r.table.Get("rate") == nil {
		r.Rate = 0
	}
}

const longestRun = 720 * time.Hour

// attachTraces scans the point's traces, and sets the defaults that follow from them.
func (l *loader) attachTraces(p *Point) {
	var all []replayed
	p.header.TraceDir = resolve(filepath.Dir(l.file.Path), p.header.TraceDir)
	data := p.root.Get("data")
	for i, w := range p.Config.Workloads {
		trace, ok := w.Settings.(*workloads.Trace)
		if !ok {
			continue
		}
		if _, err := trace.Check(nil); err != nil {
			return // checkPoint reports it
		}
		table := p.root.Get("workload").Items[i]
		if table.Get("sizes") == nil {
			trace.Sizes = data.Get("value_size") == nil && data.Get("value_size_p99") == nil && data.Get("part") == nil
		}
		trace.Path = resolve(p.header.TraceDir, trace.File)
		all = append(all, replayed{trace, table})
	}
	if len(all) == 0 {
		return
	}
	set := l.scan(all)
	if set.err != nil {
		l.problems.Addf(all[len(set.recordings)].table.PosOf("file"), "workload.file", "%v", set.err)
		return
	}
	for i, trace := range all {
		trace.attach(set.recordings[i])
		if _, err := trace.Check(nil); err != nil {
			return
		}
	}
	l.fitDuration(p, all)
	l.fitData(p, set)
}

func (l *loader) fitDuration(p *Point, all []replayed) {
	if p.root.Get("duration") != nil {
		return
	}
	longest := time.Millisecond
	for _, trace := range all {
		switch end := trace.End(trace.From + trace.Length()); {
		case end <= longestRun:
			longest = max(longest, end)
			continue
		case trace.Loops == 0:
			l.problems.Addf(trace.table.PosOf("loops"), "workload.loops", "a trace that loops for ever needs a `duration` or `until`")
		case trace.Rate == 0:
			l.problems.Addf(trace.table.PosOf("speed"), "workload.speed", "at this speed the trace outlasts the limit of 720h; raise it, check `time_unit`, or set `duration`")
		default:
			l.problems.Addf(trace.table.PosOf("rate"), "workload.rate", "at this rate the trace outlasts the limit of 720h; raise it, or set `duration`")
		}
		return
	}
	p.Config.Duration = longest
}

func (l *loader) fitData(p *Point, set *traceSet) {
	c, data := p.Config, p.root.Get("data")
	c.TraceKeys = &set.keys
	if keys := set.keys.Len(); data.Get("rows") == nil {
		c.Data.Rows = keys
	} else if c.Data.Rows < keys {
		l.problems.Addf(data.PosOf("rows"), "data.rows", "the trace's keys are the rows, and it has %d; leave `rows` out", keys)
	}
	if set.meanSize > 0 && data.Get("value_size") == nil && data.Get("part") == nil {
		c.Data.ValueSize = set.meanSize
	}
	if data.Get("start") != nil && c.Data.Start != "cold" {
		l.problems.Addf(data.PosOf("start"), "data.start", "a run with a trace starts cold; use `warmup` to leave its beginning out")
	}
	c.Data.Start = "cold"
}

func (l *loader) scan(all []replayed) *traceSet {
	var id string
	for _, trace := range all {
		id += fmt.Sprintf("%q %#v\n", trace.Path, trace.Options)
	}
	if l.traces[id] != nil {
		return l.traces[id]
	}
	set := new(traceSet)
	for _, trace := range all {
		var recording *traces.Recording
		if recording, set.err = traces.Scan(l.ctx, trace.Path, trace.Options, &set.keys); set.err != nil {
			break
		}
		set.recordings = append(set.recordings, recording)
	}
	if errors.Is(set.err, traces.ErrSpool) {
		l.failure = set.err
	}
	l.traces[id], set.meanSize = set, set.keys.MeanSize()
	return set
}

// TraceReports says how each trace was read, unless it is simply a list of reads.
func (e *Experiment) TraceReports() (lines []string) {
	var seen []*traces.Recording
	for _, p := range e.Points {
		for _, w := range p.Config.Workloads {
			if trace, ok := w.Settings.(*workloads.Trace); ok && trace.Recording != nil && !slices.Contains(seen, trace.Recording) {
				seen, lines = append(seen, trace.Recording), append(lines, trace.Recording.Lines(trace.File)...)
			}
		}
	}
	return lines
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
