package workloads

import (
	"errors"
	"fmt"
	"math"
	"time"

	"example.com/cachelab/sim"
)

var traceKind = Kind{
	Name:    "trace",
	Summary: "Replays a file of recorded requests; its keys are the rows",
	New:     func() Settings { return &Trace{Common: newCommon(), Format: "keys"} },
}

// Trace is recorded traffic.
type Trace struct {
	Common
	File   string `key:"file" help:"relative to the experiment file"`
	Format string `key:"format" oneof:"keys" help:"keys: one key a line, each a read, evenly spaced at rate"`

	// Path is where File was found, and Lines is what Keys.Scan counted there.
	Path  string
	Lines int64
}

// Check implements Checker.
func (t *Trace) Check(*Scene) (string, error) {
	switch {
	case t.File == "":
		return "file", errors.New("a trace needs a `file`")
	case t.Rate == 0:
		return "rate", errors.New("a trace needs a rate above zero")
	}
	return "", nil
}

// Length returns how long the whole trace takes to replay.
func (t *Trace) Length() time.Duration { return t.offset(t.Lines) }

// Requests implements Settings.
func (t *Trace) Requests(duration time.Duration) float64 {
	return min(t.Rate*max(0, t.End(duration)-t.From).Seconds(), float64(t.Lines))
}

func (t *Trace) offset(request int64) time.Duration {
	return time.Duration(min(math.Round(float64(request)*float64(time.Second)/t.Rate), float64(sim.Never/2)))
}

// Open implements Settings. The file is read again for each run, so that
// memory depends on its keys and not on its length.
func (t *Trace) Open(scene *Scene) (Source, error) {
	lines, err := openKeyLines(t.Path)
	if err != nil {
		return nil, err
	}
	return &replay{trace: t, keyLines: lines, keys: scene.TraceKeys, end: t.End(scene.Duration), stream: t.stream(scene, "routes")}, nil
}

type replay struct {
	*keyLines
	trace  *Trace
	keys   *Keys
	end    time.Duration
	stream *sim.Stream
	sent   int64
}

func (r *replay) Fill(batch []Request) (int, error) {
	for n := range batch {
		at := r.trace.From + r.trace.offset(r.sent)
		if r.sent == r.trace.Lines || at >= r.end {
			return n, nil
		}
		key, err := r.next()
		if err != nil {
			return n, err
		}
		id, known := r.keys.ids[string(key)]
		if !known {
			return n, fmt.Errorf("%s changed during the run", r.trace.Path)
		}
		batch[n] = Request{At: at, ID: int64(id), Route: r.stream.Uint32()}
		r.sent++
	}
	return len(batch), nil
}
