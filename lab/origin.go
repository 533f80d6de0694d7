package lab

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/internal/metrics"
)

// An origin has a digest of each thing that a cell's numbers depend on. Cells go together only if theirs are equal.
type origin struct{ Experiment, Traces, Program string }

// differs says how another origin differs, or nothing.
func (o origin) differs(other origin) string {
	switch {
	case o.Experiment != other.Experiment:
		return "another experiment, or other flags"
	case o.Traces != other.Traces:
		return "another version of a trace"
	case o.Program != other.Program:
		return "another build of the program"
	}
	return ""
}

// A header opens a file of cells, with all that it takes to merge them on another machine.
type header struct {
	Origin origin
	Shard  Shard
	// Layout is a digest of the metrics' order in a measurement.
	Layout    string
	TOML      string
	Durations []time.Duration // by sweep point
}

func digest(texts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(texts, "\n"))))
}

func layout() string {
	names := metrics.Names()
	for _, m := range metrics.OnTimeline {
		names = append(names, m.Name)
	}
	return digest(names...)
}

// Machines may keep the same traces in different places.
var traceDirLine = regexp.MustCompile(`(?m)^trace_dir = .*$`)

func (e *Experiment) header(ctx context.Context, shard Shard) (h header, err error) {
	h = header{Shard: shard, Layout: layout(), TOML: e.TOML()}
	h.Origin.Experiment = digest(traceDirLine.ReplaceAllString(h.TOML, ""))
	var traces []string
	for _, p := range e.plan.Points {
		h.Durations = append(h.Durations, p.Config.Duration)
		for _, path := range p.TracePaths() {
			if !slices.Contains(traces, path) {
				traces = append(traces, path)
			}
		}
	}
	program, err := os.Executable()
	if err == nil {
		h.Origin.Program, err = checksum(ctx, program)
	}
	if err == nil {
		h.Origin.Traces, err = checksum(ctx, traces...)
	}
	return h, err
}

// checksum guards against accidents only, and every run pays for it, so it is the fastest there is.
func checksum(ctx context.Context, paths ...string) (sums string, err error) {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		stop, hash := context.AfterFunc(ctx, func() { _ = file.Close() }), crc32.NewIEEE()
		size, err := io.Copy(hash, file)
		if !stop() {
			return "", context.Cause(ctx)
		}
		if err = errors.Join(err, file.Close()); err != nil {
			return "", err
		}
		sums += fmt.Sprintf("%d:%x ", size, hash.Sum32())
	}
	return sums, nil
}
