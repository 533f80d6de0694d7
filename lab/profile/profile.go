// Package profile describes a trace: its rate, mix and skew, its hottest and
// biggest keys, its LRU miss ratios, and a synthetic workload like it.
package profile

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"example.com/cachelab/internal/memory"
	"example.com/cachelab/workloads"
	"example.com/cachelab/workloads/traces"
)

// A Profile is what `cachelab inspect` finds. Times and rates are those of a replay.
type Profile struct {
	File    string        `json:"file"`
	Reading traces.Report `json:"reading"`
	// Timed is false if the trace has no times, so that its rate is only assumed.
	Timed    bool    `json:"timed"`
	Seconds  float64 `json:"duration_s"`
	Requests int64   `json:"requests"`
	Reads    int64   `json:"reads"`
	Writes   int64   `json:"writes"`
	Deletes  int64   `json:"deletes"`
	Keys     int64   `json:"keys"`
	// ReadOnce counts the keys with exactly one read.
	ReadOnce int64 `json:"keys_read_once"`
	Rate     Rate  `json:"rate"`
	// Sizes is nil if the trace records none.
	Sizes       *Sizes `json:"sizes"`
	HottestKeys []Key  `json:"hottest_keys"`
	BiggestKeys []Key  `json:"biggest_keys"`
	// Popularity and Curve are empty if nothing is read. The curve has 1 to 9 times each power of ten, and all the keys.
	Popularity []Rank       `json:"popularity"`
	Curve      []CurvePoint `json:"miss_ratio_curve"`
	Fit        Fit          `json:"fit"`

	hitsWithin []int64 // by keys in the cache, less one
}

// A Key is one key of the trace.
type Key struct {
	Key   string `json:"key"`
	Reads int64  `json:"reads"`
	Bytes int64  `json:"bytes,omitempty"`
}

// A Rank has the reads of the Rank-th most read key, and those that the fitted workload would give it.
type Rank struct {
	Rank   int64   `json:"rank"`
	Reads  int64   `json:"reads"`
	Fitted float64 `json:"fitted"`
}

// Sizes describes values, in bytes, over the keys that have a size.
type Sizes struct {
	Keys   int64 `json:"keys"`
	Total  int64 `json:"total"`
	Median int64 `json:"p50"`
	P99    int64 `json:"p99"`
}

// A CurvePoint is how an LRU cache of so many keys would do from a cold start, with no TTL, if each write deleted its key.
type CurvePoint struct {
	Keys      int64   `json:"keys"`
	Misses    int64   `json:"misses"`
	MissRatio float64 `json:"miss_ratio"`
	// Fitted estimates the miss ratio of the fitted workload.
	Fitted float64 `json:"fitted_miss_ratio"`
}

const (
	listedKeys = 10
	// bytesPerKey is what Of needs beside the keys themselves.
	bytesPerKey = 64
)

// Of describes one lap of a scanned trace, in one pass over its requests.
func Of(ctx context.Context, trace *workloads.Trace, keys *traces.Keys) (*Profile, error) {
	if !memory.Has(keys.Len() * bytesPerKey) {
		return nil, fmt.Errorf("%s has %s distinct keys, which is more than this process has the memory to inspect", trace.File, humanize.Comma(keys.Len()))
	}
	recording := trace.Recording
	p := &Profile{
		File: trace.File, Reading: recording.Report, Timed: recording.Timed, Seconds: trace.Length().Seconds(),
		Requests: recording.Requests, Keys: keys.Len(), Popularity: []Rank{}, Curve: []CurvePoint{},
	}
	stack, rates, writes := newStack(keys.Len()), newRateMeter(trace), make([]int64, keys.Len())
	cursor, runs := recording.Cursor(), make([]traces.Run, 0, 128)
	for more := true; more; runs = runs[:0] {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for len(runs) < cap(runs) && cursor.Next() {
			runs = append(runs, cursor.Run)
		}
		stack.touch(runs)
		for i := range runs {
			rates.add(&runs[i])
			p.count(&runs[i], stack, writes)
		}
		more = len(runs) == cap(runs)
	}
	if err := cursor.Err(); err != nil {
		return nil, err
	}
	p.Writes, p.Rate, p.hitsWithin = p.Requests-p.Reads-p.Deletes, rates.rate(), stack.hitsWithin()
	p.describeKeys(keys)
	p.fit(keys, writes)
	p.Include(roundNumbers(p.Keys)...)
	return p, nil
}

func (p *Profile) count(run *traces.Run, stack *stack, writes []int64) {
	if run.Action == traces.Read {
		p.Reads += run.Count
		stack.read(run.ID, run.Count)
		return
	}
	if writes[run.ID-1] += run.Count; run.Action == traces.Delete {
		p.Deletes += run.Count
	}
	stack.write(run.ID, run.Action == traces.Delete)
}

// Include adds sizes of cache, in keys, to the Curve of a Profile that Of returned.
func (p *Profile) Include(sizes ...int64) {
	for _, keys := range sizes {
		i, found := slices.BinarySearchFunc(p.Curve, keys, func(c CurvePoint, keys int64) int { return cmp.Compare(c.Keys, keys) })
		if !found && keys > 0 && p.Reads > 0 && p.hitsWithin != nil {
			misses := p.Reads - p.hitsWithin[min(keys, p.Keys)-1]
			p.Curve = slices.Insert(p.Curve, i, CurvePoint{keys, misses, float64(misses) / float64(p.Reads), p.fittedMissRatio(float64(keys))})
		}
	}
}

func (p *Profile) describeKeys(keys *traces.Keys) {
	list := func(value func(int64) int64) []Key {
		listed := []Key{}
		for _, id := range keys.Top(listedKeys, value) {
			if value(id) > 0 {
				listed = append(listed, Key{keys.Name(id), keys.Reads(id), keys.Size(id)})
			}
		}
		return listed
	}
	p.HottestKeys, p.BiggestKeys = list(keys.Reads), list(keys.Size)
	if sizes := tallyOf(keys.Len(), keys.Size); len(sizes) > 0 {
		n, total := sizes.sums()
		p.Sizes = &Sizes{n, total, sizes.ranked(1 + n/2), sizes.ranked(1 + n/100)}
	}
}

// JSON returns the profile as `cachelab inspect --json` prints it.
func (p *Profile) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(p, "", "  ")
	return append(text, '\n'), err
}

// roundNumbers returns 1 to 9 times each power of ten below last, and last.
func roundNumbers(last int64) (numbers []int64) {
	for n, step := int64(1), int64(1); n < last; n += step {
		if numbers = append(numbers, n); n == 10*step {
			step = n
		}
	}
	return append(numbers, last)
}
