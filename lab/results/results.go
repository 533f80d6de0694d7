// Package results holds what an experiment measured.
package results

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"example.com/cachelab/internal/metrics"
)

// Format is the version of the result files.
const Format = 1

// A Summary is the contents of summary.json. It holds nothing that differs between two runs of one file.
type Summary struct {
	Format     int    `json:"format"`
	Experiment string `json:"experiment"`
	Title      string `json:"title"`
	Seeds      int    `json:"seeds"`
	// FirstSeed is nil in results that kept no seed's own values.
	FirstSeed *int64 `json:"first_seed,omitempty"`
	// Sweep lists the swept keys, in the file's order.
	Sweep []string `json:"sweep"`
	// Rows has every strategy at the first sweep point, then at the next.
	Rows         []Row     `json:"rows"`
	Expectations []Verdict `json:"expectations"`
	// Baseline is nil with one strategy or one seed.
	Baseline *Baseline `json:"baseline,omitempty"`
	// Live is nil for a simulated run.
	Live *Live `json:"live,omitempty"`
}

// Params gives each swept key's value, as the file wrote it.
type Params map[string]json.RawMessage

// Metrics gives each metric by name, nil if it has no value.
type Metrics map[string]*Stat

// A Row is one strategy at one sweep point.
type Row struct {
	Strategy string  `json:"strategy"`
	Params   Params  `json:"params"`
	Metrics  Metrics `json:"metrics"`
	// Workloads is there unless it would repeat Metrics.
	Workloads map[string]Metrics `json:"workloads,omitempty"`
	// NeverRecovers tells why recovery_s is nil, if it is.
	NeverRecovers bool `json:"never_recovers,omitempty"`
	// NoTimeout means that a failure's latency is only the time it took.
	NoTimeout bool `json:"no_timeout,omitempty"`
	// The lists are the first seed's, since each seed has other hot rows.
	HottestKeys []HotKey `json:"hottest_keys"`
	BiggestKeys []BigKey `json:"biggest_keys"`
	// Live is nil for a simulated run.
	Live *LiveRow `json:"live,omitempty"`
}

// A HotKey is a Redis key with its share of all commands, estimated from a sample.
type HotKey struct {
	Key   string  `json:"key"`
	Share float64 `json:"share"`
}

// A BigKey is a Redis key with the size of its value.
type BigKey struct {
	Key   string `json:"key"`
	Bytes int64  `json:"bytes"`
}

// Failed counts the expectations that don't hold.
func (s *Summary) Failed() (n int) {
	for _, v := range s.Expectations {
		if !v.OK {
			n++
		}
	}
	return n
}

// Row returns the strategy's row at the first sweep point, or nil.
func (s *Summary) Row(strategy string) *Row {
	for i := range s.Rows {
		if s.Rows[i].Strategy == strategy {
			return &s.Rows[i]
		}
	}
	return nil
}

// Strategies returns the strategies' names.
func (s *Summary) Strategies() (names []string) {
	for _, row := range s.Rows {
		if len(names) > 0 && row.Strategy == names[0] {
			break
		}
		names = append(names, row.Strategy)
	}
	return names
}

// Points returns the rows of each sweep point.
func (s *Summary) Points() [][]Row { return slices.Collect(slices.Chunk(s.Rows, len(s.Strategies()))) }

// JSON returns the text of summary.json.
func (s *Summary) JSON() ([]byte, error) { return indented(s) }

func indented[T Summary | Comparison | Advice | Capacities](document *T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document)
	return out.Bytes(), err
}

// ParseSummary reads the text of summary.json.
func ParseSummary(text []byte) (*Summary, error) {
	s := new(Summary)
	if err := json.Unmarshal(text, s); err != nil {
		return nil, err
	}
	if s.Format != Format {
		return nil, fmt.Errorf("these results have format %d, and this cachelab reads format %d", s.Format, Format)
	}
	return s, nil
}

// Results are everything that a run produced.
type Results struct {
	Summary
	// Details has an item for each of the Rows.
	Details []Detail
	// TOML is the experiment with every default filled in.
	TOML string
}

// A Detail is what a Row leaves out.
type Detail struct {
	Duration, Warmup time.Duration
	Marks            []Mark
	FirstSeed        int64
	// Timelines has one for each seed.
	Timelines []metrics.Timeline
	// The histograms count nanoseconds, over all seeds.
	Latency, StaleAge *hdr.PackedHistogram
}

// A Mark is an event, or a workload that runs for part of the time.
type Mark struct {
	Name      string
	At, Until time.Duration
}
