package workloads

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/cachelab/workloads/traces"
)

func TestAReplayKeepsItsPace(t *testing.T) {
	const timed, untimed = "time,key,count\n10,a,3\n10,b,1\n12,c,2\n", "a\nb\na\n"
	for name, c := range map[string]struct {
		text   string
		change func(*Trace)
		millis []int64 // of each request, and then of the end
	}{
		"a tick is shared evenly": {timed, func(*Trace) {}, []int64{0, 250, 500, 750, 2000, 2500, 3000}},
		"speed":                   {timed, func(t *Trace) { t.Speed = 10 }, []int64{0, 25, 50, 75, 200, 250, 300}},
		"a mean rate":             {timed, func(t *Trace) { t.Rate = 1 }, []int64{0, 500, 1000, 1500, 4000, 5000, 6000}},
		"a wider tick":            {timed, func(t *Trace) { t.Tick = 2 * time.Second }, []int64{0, 500, 1000, 1500, 2000, 3000, 4000}},
		"for ever, until": {
			timed, func(t *Trace) { t.Loops, t.From, t.Until = 0, time.Second, 4500*time.Millisecond },
			[]int64{1000, 1250, 1500, 1750, 3000, 3500, 4000, 4250, 4500},
		},
		"no times":        {untimed, func(t *Trace) { t.Rate = 4 }, []int64{0, 250, 500, 750}},
		"loops and speed": {untimed, func(t *Trace) { t.Rate, t.Speed, t.Loops = 5, 2, 2 }, []int64{0, 100, 200, 300, 400, 500, 600}},
	} {
		trace, path := NewTrace(), filepath.Join(t.TempDir(), "trace")
		err := os.WriteFile(path, []byte(c.text), 0o600)
		if err == nil {
			trace.Recording, err = traces.Scan(t.Context(), path, trace.Options, new(traces.Keys))
		}
		if err != nil {
			t.Fatal(err)
		}
		trace.Rate = 0
		c.change(trace)
		var got []int64
		end := trace.End(trace.From + trace.Length())
		for _, r := range drain(t, trace, &Scene{Duration: end}) {
			got = append(got, r.At.Milliseconds())
		}
		if got = append(got, end.Milliseconds()); !slices.Equal(got, c.millis) {
			t.Errorf("%s: got %v, want %v", name, got, c.millis)
		}
	}
}
