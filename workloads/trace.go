package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/sim"
	"example.com/cachelab/workloads/traces"
)

var traceKind = Kind{
	Name:    "trace",
	Summary: "Replays a file of recorded requests; its keys are the rows",
	New:     func() Settings { return NewTrace() },
}

// Trace is recorded traffic. If the file has times, a Rate of zero keeps them, and any other stretches them to that mean.
type Trace struct {
	Common
	File string `key:"file" help:"relative to the experiment file; plain, gzip or zstd"`
	traces.Options
	Speed float64       `key:"speed" min:"1e-6" max:"1e9" help:"2 replays it twice as fast"`
	Loops int64         `key:"loops" zero:"forever" min:"1" max:"1e10" help:"how many times it plays"`
	Tick  time.Duration `key:"tick" zero:"auto" min:"1ns" help:"the resolution of its times; records that share one are spread over this"`

	// Path is where File was found, and Recording is what a scan found there.
	Path      string
	Recording *traces.Recording
}

// NewTrace returns the default settings.
func NewTrace() *Trace {
	return &Trace{Common: newCommon(), Options: traces.DefaultOptions(), Speed: 1, Loops: 1}
}

// Check implements Checker.
func (t *Trace) Check(*Scene) (string, error) {
	switch r := t.Recording; {
	case t.File == "":
		return "file", errors.New("a trace needs a `file`")
	case r == nil:
	case !r.Timed && t.Rate == 0:
		return "rate", errors.New("a trace without times needs a rate above zero")
	case !r.Timed && t.Tick > 0:
		return "tick", errors.New("this trace has no times; its requests are evenly spaced at `rate`")
	case r.LeastGap > 0 && t.Tick > r.LeastGap:
		return "tick", fmt.Errorf("this is longer than the %s between two of the trace's times", schema.FormatDuration(r.LeastGap))
	}
	return t.Options.Check()
}

// A pace turns positions in a trace into times of a replay. A position is a
// request's recorded nanoseconds or, in a trace without times, its number.
type pace struct{ tick, lap, perSecond float64 }

func (t *Trace) pace() pace {
	r := t.Recording
	if !r.Timed {
		return pace{float64(r.Requests), float64(r.Requests), t.Rate * t.Speed}
	}
	tick := cmp.Or(t.Tick, r.Tick)
	p := pace{float64(tick), float64(r.Last + tick), float64(time.Second) * t.Speed}
	if t.Rate > 0 {
		p.perSecond = p.lap / float64(r.Requests) * t.Rate * t.Speed
	}
	return p
}

func (p *pace) time(position float64) time.Duration {
	return time.Duration(min(math.Round(position*float64(time.Second)/p.perSecond), float64(sim.Never/2)))
}

// Length returns how long the replay takes, with all its loops.
func (t *Trace) Length() time.Duration {
	if p := t.pace(); t.Loops > 0 {
		return max(1, p.time(p.lap*float64(t.Loops)))
	}
	return sim.Never / 2
}

// MeanRate returns the replay's requests a second.
func (t *Trace) MeanRate() float64 {
	if t.Recording == nil {
		return 0
	}
	p := t.pace()
	return float64(t.Recording.Requests) / p.lap * p.perSecond
}

// Requests implements Settings.
func (t *Trace) Requests(duration time.Duration) float64 {
	requests := t.MeanRate() * max(0, t.End(duration)-t.From).Seconds()
	if t.Recording == nil || t.Loops == 0 {
		return requests
	}
	return min(requests, float64(t.Recording.Requests)*float64(t.Loops))
}

// Open implements Settings.
func (t *Trace) Open(scene *Scene) (Source, error) {
	return &replay{
		pace: t.pace(), trace: t, cursor: t.Recording.Cursor(), stream: t.stream(scene, "routes"),
		end: t.End(scene.Duration), last: t.Length() - 1,
	}, nil
}

type replay struct {
	pace
	trace     *Trace
	cursor    *traces.Cursor
	stream    *sim.Stream
	end, last time.Duration
	laps      int64 // finished
	sent      int64 // of the cursor's run
	spacing   float64
}

var asks = [...]Ask{traces.Read: Read, traces.Write: Write, traces.Delete: Delete}

func (r *replay) Fill(batch []Request) (int, error) {
	for n := range batch {
		if r.sent == r.cursor.Count && !r.nextRun() {
			return n, r.cursor.Err()
		}
		// Requests that share a time are spread over its tick, or whole seconds would invent stampedes.
		run := &r.cursor.Run
		position := float64(r.laps)*r.lap + (float64(run.At) + float64(run.Before+r.sent)*r.spacing)
		at := r.trace.From + min(r.time(position), r.last)
		if at >= r.end {
			return n, nil
		}
		batch[n] = Request{At: at, ID: run.ID, Route: r.stream.Uint32(), Kind: asks[run.Action]}
		r.sent++
	}
	return len(batch), nil
}

func (r *replay) nextRun() bool {
	for !r.cursor.Next() {
		if r.cursor.Err() != nil || r.laps+1 == r.trace.Loops {
			return false
		}
		r.laps++
		r.cursor.Rewind()
	}
	if r.sent = 0; r.cursor.Before == 0 {
		r.spacing = r.tick / float64(r.cursor.Peers)
	}
	return true
}

func (*replay) Close() error { return nil }
