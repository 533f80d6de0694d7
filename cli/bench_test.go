package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// These benchmarks time whole processes, in turn, so that both sides of a ratio meet the same noise.

// A workbench is a folder with the program in it.
type workbench struct {
	*testing.B
	dir string
}

func newWorkbench(b *testing.B, files map[string]string) workbench {
	w := workbench{b, b.TempDir()}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	build := exec.CommandContext(b.Context(), "go", "build", "-o", w.dir, "example.com/cachelab/cmd/cachelab")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as `make build` has it
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return w
}

// seconds runs a command on so many cores.
func (w workbench) seconds(cores int, args string) float64 {
	cmd := exec.CommandContext(w.Context(), filepath.Join(w.dir, "cachelab"), strings.Fields(args)...)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), fmt.Sprint("GOMAXPROCS=", cores))
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("%s: %v\n%s", args, err, out)
	}
	return time.Since(began).Seconds()
}

// medians reports that of each figure, by its unit.
func (w workbench) medians(round func() map[string]float64) {
	all := map[string][]float64{}
	for w.Loop() {
		for unit, figure := range round() {
			all[unit] = append(all[unit], figure)
		}
	}
	w.ReportMetric(0, "ns/op")
	for unit, figures := range all {
		w.ReportMetric(slices.Sorted(slices.Values(figures))[len(figures)/2], unit)
	}
}

// BenchmarkQuickCommands sets `list`, and a run of 2,000 requests with its charts and report, beside a process that only starts.
func BenchmarkQuickCommands(b *testing.B) {
	w := newWorkbench(b, map[string]string{"small.toml": "duration = '2s'\nseeds = 1\ndata.rows = 1000"})
	w.medians(func() map[string]float64 {
		start, list, run := w.seconds(2, "--version"), w.seconds(2, "list"), w.seconds(2, "run small.toml")
		return map[string]float64{"list-ms": 1000 * list, "run-ms": 1000 * run, "list/version": list / start, "run/version": run / start}
	})
}

// BenchmarkTwoCores gives how many times quicker two are than one, for eight cells of 500,000 requests.
func BenchmarkTwoCores(b *testing.B) {
	const args = "run x.toml --no-report"
	w := newWorkbench(b, map[string]string{"x.toml": "duration = '25s'\nseeds = 4\nworkload = [{ rate = 20_000, writes = 0.05 }]\nstrategy = [{}, { use = ['lease'] }]"})
	w.medians(func() map[string]float64 {
		return map[string]float64{"x-one-core": w.seconds(1, args) / w.seconds(2, args)}
	})
}

// BenchmarkManyCells sets 2,000 cells of 1,000 requests, as a sweep and as seeds, beside two cells that have as many requests in all.
func BenchmarkManyCells(b *testing.B) {
	const cell = "data.rows = 1000\nworkload = [{ writes = 0.05 }]\n"
	w := newWorkbench(b, map[string]string{
		"long.toml":  cell + "duration = '1000s'\nseeds = 2",
		"seeds.toml": cell + "duration = '1s'\nseeds = 2000",
		"sweep.toml": cell + `duration = '1s'
seeds = 2
strategy = [{}, { use = ['lease'] }]
[sweep]
'workload.writes' = [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1]
'workload.skew' = [0, 0.2, 0.4, 0.6, 0.8, 0.9, 1, 1.1, 1.2, 1.4]
'strategy.ttl' = ['1s', '3s', '10s', '1m', '10m']`,
	})
	w.medians(func() map[string]float64 {
		long, seeds, sweep := w.seconds(2, "run long.toml --no-report"), w.seconds(2, "run seeds.toml --no-report"), w.seconds(2, "run sweep.toml --no-report")
		return map[string]float64{"seeds-s": seeds, "sweep-s": sweep, "seeds/two-cells": seeds / long, "sweep/two-cells": sweep / long}
	})
}
