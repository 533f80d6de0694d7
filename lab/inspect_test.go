package lab

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/cachelab/lab/profile"
	"example.com/cachelab/workloads"
)

// recorded writes the requests of an experiment's first workload as a csv, and returns its path.
func recorded(t testing.TB, experiment string) string {
	t.Helper()
	e, err := Parse(t.Context(), "x.toml", []byte(experiment), Options{})
	if err != nil {
		t.Fatal(err)
	}
	config := e.plan.Points[0].Config
	source, err := config.Workloads[0].Open(config.Scene(e.plan.Seed))
	if err != nil {
		t.Fatal(err)
	}
	text, ops := bytes.NewBufferString("time_us,op,key\n"), map[workloads.Ask]string{workloads.Read: "get", workloads.Write: "set", workloads.Delete: "delete"}
	for batch := make([]workloads.Request, 1000); len(batch) == cap(batch); {
		n, _ := source.Fill(batch)
		batch = batch[:n]
		for _, r := range batch {
			fmt.Fprintf(text, "%d,%s,%d\n", r.At/time.Microsecond, ops[r.Kind], r.ID)
		}
	}
	path := filepath.Join(t.TempDir(), "trace.csv")
	if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func inspected(t testing.TB, path string) *profile.Profile {
	t.Helper()
	p, err := Inspect(t.Context(), path, InspectOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestInspectRecoversAGeneratedWorkload(t *testing.T) {
	skipIfShort(t)
	for _, c := range []struct {
		rows, skew float64
		writeKeys  string
	}{
		{10_000, 0, "same"}, {10_000, 0.3, "same"}, {100_000, 0.6, "same"}, {1e6, 0.8, "uniform"},
		{100_000, 0.99, "independent"}, {1000, 1.2, "same"}, {100_000, 1.5, "same"}, {100_000, 2.1, "uniform"},
	} {
		p := inspected(t, recorded(t, fmt.Sprintf("duration = '20s'\ndata.rows = %g\n[[workload]]\nrate = 5000\nwrites = 0.1\nskew = %g\nwrite_keys = %q", c.rows, c.skew, c.writeKeys)))
		f := p.Fit
		if math.Abs(f.Skew-c.skew) > 0.03 || math.Abs(f.Rate/5000-1) > 0.02 || math.Abs(f.Writes-0.1) > 0.005 || f.WriteKeys != c.writeKeys {
			t.Errorf("%v: %+v", c, f)
		}
		// At a high skew the rare rows are never seen, and their number hardly matters.
		if c.skew < 1.3 && math.Abs(float64(f.Rows)/c.rows-1) > 0.1 {
			t.Errorf("%v: %d rows", c, f.Rows)
		}
		for _, point := range p.Curve {
			if point.Keys >= 10 && math.Abs(point.Fitted-point.MissRatio) > 0.02 {
				t.Errorf("%v: %+v", c, point)
			}
		}
	}
}

func TestTheCurveHasTheSimulatorsMisses(t *testing.T) {
	// Long enough for the stack to renumber its slots.
	path := recorded(t, "duration = '100s'\ndata.rows = 3000\n[[workload]]\nskew = 0.7\nwrites = 0.2\ndeletes = 0.02")
	e, err := Parse(t.Context(), "x.toml", fmt.Appendf(nil, `seeds = 1
		redis = { network = "0s", service = "0s", bandwidth = "unlimited", eviction = "exact-lru" }
		db.query = "0s"
		workload = [{ kind = "trace", file = %q }]
		strategy = [{ ttl = "never" }]
		sweep."redis.max_keys" = [1, 37, 500, 2000, 5000]`, path), Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := e.Run(t.Context(), RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	p := inspected(t, path)
	for i, size := range []int64{1, 37, 500, 2000, 5000} {
		if got, want := missesAt(p, size), r.Rows[i].Metrics["db_reads"].Mean; float64(got) != want {
			t.Errorf("%d keys: %d misses, and %g in the simulator", size, got, want)
		}
	}
}

func missesAt(p *profile.Profile, size int64) int64 {
	p.Include(size)
	for _, point := range p.Curve {
		if point.Keys == size {
			return point.Misses
		}
	}
	return -1
}

func TestTheCurveOfARealTraceMatchesLibCacheSim(t *testing.T) {
	const path = "../../shared/traces/web07.txt"
	if _, err := os.Stat(path); err != nil {
		t.Skip("the third-party trace is not here")
	}
	p := inspected(t, path)
	for size, want := range map[int64]int64{500: 41_425, 2000: 33_873, 8000: 25_180} {
		if got := missesAt(p, size); got != want {
			t.Errorf("%d keys: %d misses, want %d", size, got, want)
		}
	}
}
