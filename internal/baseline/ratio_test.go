//go:build linux

package baseline

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

func build(b *testing.B, pkg string) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), "program")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, pkg).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return program
}

// measure runs a whole process on one core, and returns its time and peak memory.
func measure(b *testing.B, worstExit int, program string, args ...string) (seconds, megabytes float64) {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Dir, cmd.Env = filepath.Dir(program), append(os.Environ(), "GOMAXPROCS=1")
	began := time.Now()
	if out, err := cmd.CombinedOutput(); uint(cmd.ProcessState.ExitCode()) > uint(worstExit) {
		b.Fatalf("%v\n%s", err, out)
	}
	return time.Since(began).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkAgainstCallbacks alternates the two programs, so that both meet the same noise.
func BenchmarkAgainstCallbacks(b *testing.B) {
	const requests = 5e6
	callbacks, cachelab := build(b, "./callbacks"), build(b, "example.com/cachelab/cmd/cachelab")
	reference := []string{"run", "reference", "--no-report"}
	var limits, times, ratios, memories []float64
	for b.Loop() {
		limit, _ := measure(b, 0, callbacks)
		seconds, memory := measure(b, 0, cachelab, reference...)
		limits, times, ratios, memories = append(limits, limit), append(times, seconds), append(ratios, seconds/limit), append(memories, memory)
	}
	// The expectations are for the file's own duration, so here they may fail.
	_, longMemory := measure(b, 1, cachelab, append(reference, "--set", "duration=2500s")...)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ratios), "x-callbacks")
	b.ReportMetric(median(times)*1e9/requests, "ns/request")
	b.ReportMetric(median(limits)*1e9/requests, "callbacks-ns/request")
	b.ReportMetric(median(memories), "MB")
	b.ReportMetric(longMemory, "MB-at-10x")
}
