package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cachelab/experiments"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

func BenchmarkReference(b *testing.B) { Bench(b, "reference", "write-then-delete") }

func mustRun(b *testing.B, nameOrPath string, options Options, run RunOptions) (*results.Results, time.Duration) {
	b.Helper()
	began := time.Now()
	e, err := Load(b.Context(), nameOrPath, options)
	if err != nil {
		b.Fatal(err)
	}
	r, err := e.Run(b.Context(), run)
	if err != nil {
		b.Fatal(err)
	}
	return r, time.Since(began)
}

// BenchmarkCostPerOperation alternates each mechanism with write-then-delete, on a shorter reference workload.
func BenchmarkCostPerOperation(b *testing.B) {
	text, _ := experiments.Text("reference")
	path := filepath.Join(b.TempDir(), "parts.toml")
	if err := os.WriteFile(path, append(text, "[[data.part]]\nname = 'a'\n[[data.part]]\nname = 'b'"...), 0o600); err != nil {
		b.Fatal(err)
	}
	for _, name := range strategies.Builtin().Names() {
		b.Run(name, func(b *testing.B) {
			experiment := map[bool]string{true: path, false: "reference"}[name == "split"]
			cost := func(strategy string) float64 {
				r, took := mustRun(b, experiment, Options{Strategies: []string{strategy}, Set: []string{"duration=30s"}}, RunOptions{Jobs: 1})
				return float64(took) / operations(r)
			}
			var ratios []float64
			for b.Loop() {
				ratios = append(ratios, cost(name)/cost("write-then-delete"))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slices.Sorted(slices.Values(ratios))[len(ratios)/2], "x-write-then-delete")
		})
	}
}

// BenchmarkBuiltin runs each built-in experiment on every core.
func BenchmarkBuiltin(b *testing.B) {
	for _, name := range experiments.Names() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustRun(b, name, Options{}, RunOptions{})
			}
		})
	}
}

// BenchmarkStrategy runs each mechanism under each kind of workload.
func BenchmarkStrategy(b *testing.B) {
	var keys strings.Builder
	for stream, i := sim.NewStream(1, "trace"), 0; i < 200_000; i++ {
		fmt.Fprintln(&keys, "product", stream.IntN(1+stream.IntN(10_000)))
	}
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "keys.txt"), []byte(keys.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	for _, w := range []struct{ kind, tables string }{
		{"zipf", `{ rate = 10_000, writes = 0.05 }`},
		{"attack", `{ rate = 7_000, writes = 0.05 }, { kind = "attack", rate = 3_000 }`},
		{"mass-expiry", `{ kind = "mass-expiry", rate = 10_000, writes = 0.05 }`},
		{"hot-key", `{ kind = "hot-key", rate = 10_000, writes = 0.001 }`},
		{"trace", `{ kind = "trace", rate = 10_000, file = "keys.txt" }`},
	} {
		text := "duration = \"20s\"\ndata = { rows = 10_000, part = [{ name = \"a\" }, { name = \"b\" }] }\nstrategy = [{ ttl = \"8s\" }]\nworkload = [" + w.tables + "]"
		for _, name := range strategies.Builtin().Names() {
			b.Run(w.kind+"/"+name, func(b *testing.B) {
				e, err := Parse(b.Context(), filepath.Join(dir, "bench.toml"), []byte(text), Options{Strategies: []string{name}, Seeds: 1})
				if err != nil {
					b.Fatal(err)
				}
				e.Bench(b)
			})
		}
	}
}
