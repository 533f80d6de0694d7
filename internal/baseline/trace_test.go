//go:build linux

package baseline

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/cachelab/workloads"
)

const traceLines = 5_000_000

// writeKeys writes reads with the reference workload's popularity, so many times over.
func writeKeys(b *testing.B, path string, copies int) {
	b.Helper()
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out, batch := bufio.NewWriter(file), make([]workloads.Request, 1000)
	for range copies {
		source, err := workloads.Kinds()[0].New().Open(&workloads.Scene{Seed: 1, Rows: 100_000, Duration: 24 * time.Hour})
		for n := 0; n < traceLines && err == nil; n += len(batch) {
			_, err = source.Fill(batch)
			for _, r := range batch {
				_, _ = fmt.Fprintf(out, "product:%d\n", r.ID) // Flush has the error
			}
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
}

const replayReference = `seeds = 1
redis = { network = { p50 = "100us", p99 = "179us" }, bandwidth = "unlimited" }
db.query = { p50 = "2ms", p99 = "6.4ms" }
workload = [{ kind = "trace", file = "keys.txt", rate = 20_000 }]
strategy = [{ ttl = "30s" }]`

// BenchmarkTraceAgainstCallbacks times a whole process that scans a trace and replays it through the reference model.
func BenchmarkTraceAgainstCallbacks(b *testing.B) {
	callbacks, cachelab := build(b, "./callbacks"), build(b, "example.com/cachelab/cmd/cachelab")
	dir := filepath.Dir(cachelab)
	if err := os.WriteFile(filepath.Join(dir, "replay.toml"), []byte(replayReference), 0o600); err != nil {
		b.Fatal(err)
	}
	writeKeys(b, filepath.Join(dir, "keys.txt"), 1)
	replay, inspect := []string{"run", "replay.toml", "--no-report"}, []string{"inspect", "keys.txt", "--no-report"}
	var ratios, inspectRatios, memories []float64
	for b.Loop() {
		limit, _ := measure(b, 0, callbacks)
		seconds, memory := measure(b, 0, cachelab, replay...)
		inspectSeconds, _ := measure(b, 0, cachelab, inspect...)
		ratios, inspectRatios, memories = append(ratios, seconds/limit), append(inspectRatios, inspectSeconds/limit), append(memories, memory)
	}
	writeKeys(b, filepath.Join(dir, "keys.txt"), 10)
	// With as many windows, since the timeline grows up to its own limit.
	_, longMemory := measure(b, 0, cachelab, append(replay, "--set", "window=1s")...)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ratios), "x-callbacks")
	b.ReportMetric(median(inspectRatios), "inspect-x-callbacks")
	b.ReportMetric(median(memories), "MB")
	b.ReportMetric(longMemory, "MB-at-10x")
}
