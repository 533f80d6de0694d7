package profile

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/workloads/traces"
)

// A Fit is the zipf workload that is most like the trace.
type Fit struct {
	// Rows may be more than the trace's keys, since a trace shows only some of the rare rows.
	Rows int64   `json:"rows"`
	Rate float64 `json:"rate"`
	Skew float64 `json:"skew"`
	// SkewLow and SkewHigh bound an interval of about 95%, if requests are independent and do follow Zipf's law.
	SkewLow   float64 `json:"skew_low"`
	SkewHigh  float64 `json:"skew_high"`
	Writes    float64 `json:"writes"`
	Deletes   float64 `json:"deletes"`
	WriteKeys string  `json:"write_keys"`
	// TOML has the [data] and [[workload]] tables, which are also a whole experiment.
	TOML string `json:"toml"`
}

func rounded(x float64, format byte, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, format, digits, 64), 64)
	return x
}

func (p *Profile) fit(keys *traces.Keys, writes []int64) {
	counts := tallyOf(p.Keys, keys.Reads)
	if p.Reads == 0 {
		counts = tallyOf(p.Keys, func(id int64) int64 { return writes[id-1] })
	}
	s := sampleOf(counts)
	skew, low, high := s.skew()
	share := func(n int64) float64 { return rounded(float64(n)/float64(p.Requests), 'g', 3) }
	f := &p.Fit
	*f = Fit{
		Rows: int64(rounded(s.rows(skew), 'g', 3)), Rate: min(rounded(p.Rate.Mean, 'g', 3), 1e8),
		Skew: rounded(skew, 'f', 2), SkewLow: math.Floor(100*low) / 100, SkewHigh: math.Ceil(100*high) / 100,
		Writes: share(p.Writes), Deletes: share(p.Deletes),
	}
	if f.Writes+f.Deletes > 1 { // by rounding
		f.Writes = math.Floor(1000*(1-f.Deletes)) / 1000
	}
	f.WriteKeys = p.writeKeys(keys, writes)
	f.TOML = p.toml()
	if p.Reads == 0 {
		return
	}
	top := bandsOf(float64(f.Rows), f.Skew, s.total)[0].mean
	for _, rank := range roundNumbers(int64(s.keys)) {
		p.Popularity = append(p.Popularity, Rank{rank, counts.ranked(rank), top * math.Pow(float64(rank), -f.Skew)})
	}
	if rarest := counts[len(counts)-1]; rarest.value == 1 {
		p.ReadOnce = rarest.keys
	}
}

// writeKeys goes by the chance that two requests have the same key, over what uniform traffic would give.
func (p *Profile) writeKeys(keys *traces.Keys, writes []int64) string {
	var readPairs, mixedPairs, writePairs float64
	for i, count := range writes {
		r, w := float64(keys.Reads(int64(i+1))), float64(count)
		readPairs, mixedPairs, writePairs = readPairs+r*(r-1), mixedPairs+r*w, writePairs+w*(w-1)
	}
	r, w := float64(p.Reads), float64(p.Requests-p.Reads)
	if r < 100 || w < 100 || p.Fit.Skew == 0 { // too few to tell, or no difference
		return "same"
	}
	// Halfway, by ratio, between unrelated keys and the reads' own ranking.
	switch threshold := math.Sqrt(readPairs / (r * (r - 1)) / float64(p.Fit.Rows)); {
	case mixedPairs/(r*w) > threshold:
		return "same"
	case writePairs/(w*(w-1)) > threshold:
		return "independent"
	}
	return "uniform"
}

// A dataTable and a workloadTable are the keys that a fit sets.
type (
	dataTable struct {
		Rows int64  `key:"rows"`
		Size *int64 `key:"value_size" unit:"bytes"`
		P99  *int64 `key:"value_size_p99" unit:"bytes"`
	}
	workloadTable struct {
		Kind      string   `key:"kind"`
		Rate      float64  `key:"rate"`
		Skew      float64  `key:"skew"`
		Writes    float64  `key:"writes"`
		Deletes   *float64 `key:"deletes"`
		WriteKeys *string  `key:"write_keys"`
	}
)

func (p *Profile) toml() string {
	f := &p.Fit
	data, workload := dataTable{Rows: f.Rows}, workloadTable{Kind: "zipf", Rate: f.Rate, Skew: f.Skew, Writes: f.Writes}
	if p.Sizes != nil {
		if data.Size = &p.Sizes.Median; p.Sizes.P99 > p.Sizes.Median {
			data.P99 = &p.Sizes.P99
		}
	}
	if f.Deletes > 0 {
		workload.Deletes = &f.Deletes
	}
	if f.Writes+f.Deletes > 0 {
		workload.WriteKeys = &f.WriteKeys
	}
	var out strings.Builder
	write := func(heading string, fields schema.Fields) {
		fmt.Fprintln(&out, heading)
		for _, m := range fields.Encode().Members {
			if fmt.Fprintf(&out, "%s = %s", m.Key, m.Node); m.Key == "rate" && !p.Timed {
				out.WriteString(" # assumed: the trace has no times")
			}
			out.WriteString("\n")
		}
	}
	write("[data]", schema.FieldsOf(&data))
	write("\n[[workload]]", schema.FieldsOf(&workload))
	return out.String()
}

// fittedMissRatio is Che's approximation from a cold start: a key stays cached for a time that is
// the same for all, unless it is read again or written. Times are shares of the trace's length.
func (p *Profile) fittedMissRatio(size float64) float64 {
	reads, writes, rows := float64(p.Reads), float64(p.Requests-p.Reads), float64(p.Fit.Rows)
	bands := bandsOf(rows, p.Fit.Skew, reads)
	requests := func(b band) float64 {
		if p.Fit.WriteKeys == "same" {
			return b.mean * (1 + writes/reads)
		}
		return b.mean + writes/rows
	}
	stay := math.Exp(solve(-30, 0, func(logStay float64) bool {
		var cached float64
		for _, b := range bands {
			cached -= b.ranks * b.mean / requests(b) * math.Expm1(-requests(b)*math.Exp(logStay))
		}
		return cached < size
	}))
	var hits float64
	for _, b := range bands {
		all := requests(b)
		untouched := -math.Expm1(-all*stay)/all + (1-stay)*math.Exp(-all*stay)
		hits += b.ranks * b.mean * b.mean / all * (1 - untouched)
	}
	return 1 - hits/reads
}
