package page

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

const spike = 987654

// noisy makes results that compress as badly as any. One window of each row's load is a spike.
func noisy(points, strategies, windows, nameLength int) *results.Results {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(length int) (text string) {
		for range length {
			text += string(rune(0x4e00 + random.IntN(20_000)))
		}
		return text
	}
	r := &results.Results{TOML: word(10 * nameLength), Title: word(10 * nameLength), Seeds: 1, Sweep: []string{"rate"}}
	var names []string
	for range strategies {
		names = append(names, word(nameLength))
	}
	for i := range points * strategies {
		row := results.Row{Strategy: names[i%strategies], Params: results.Params{"rate": fmt.Append(nil, 1+i/strategies)}, Metrics: results.Metrics{}}
		for _, m := range metrics.Catalog {
			row.Metrics[m.Name] = results.NewStat(m, []float64{random.Float64()})
		}
		values := make([]float64, windows*len(metrics.OnTimeline))
		for k := range values {
			values[k] = random.Float64()
		}
		timeline := metrics.TimelineOf(time.Second, values)
		timeline.Row(random.IntN(windows))[slices.IndexFunc(metrics.OnTimeline, func(m metrics.Metric) bool { return m.Name == "db_qps" })] = spike
		d := results.Detail{Duration: time.Duration(windows) * time.Second, Timelines: []metrics.Timeline{timeline}, Latency: metrics.NewPacked(), StaleAge: metrics.NewPacked()}
		for range 30 {
			_ = d.Latency.RecordValues(1+random.Int64N(1e6), 1+random.Int64N(1000))
		}
		r.Rows, r.Details = append(r.Rows, row), append(r.Details, d)
		if i < strategies {
			r.Expectations = append(r.Expectations, results.Verdict{Expectation: i, Claim: word(nameLength), Strategy: row.Strategy, Params: row.Params, Metric: "db_qps", Max: new(1.0)})
		}
	}
	return r
}

func unpack(t *testing.T, page []byte) (views map[string]struct{ Plots []struct{ Lines [][]float64 } }) {
	t.Helper()
	packed := regexp.MustCompile(`<div id="views" hidden>([^<]*)`).FindSubmatch(page)[1]
	text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(packed)))
	if err == nil {
		err = json.NewDecoder(text).Decode(&views)
	}
	if err != nil {
		t.Fatal(err)
	}
	return views
}

func TestThePageStaysUnder2MBAndKeepsEveryPeak(t *testing.T) {
	const noTimelines = "It has no timelines"
	for name, c := range map[string]struct {
		points, strategies, windows, nameLength int
		admits                                  string
	}{
		"10,000 windows": {1, 12, 10_000, 5, ""},
		"400 rows":       {40, 10, 250, 5, ""},
		"2,400 rows":     {200, 12, 20, 5, noTimelines},
		"600 long names": {1, 600, 1, 200, "of 600 verdicts"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, page := noisy(c.points, c.strategies, c.windows, c.nameLength), new(bytes.Buffer)
			if err := Write(page, r, StaleCases(r)); err != nil || page.Len() >= 2e6 {
				t.Fatalf("%d bytes, %v", page.Len(), err)
			}
			views := unpack(t, page.Bytes())
			if !strings.Contains(page.String(), c.admits) || len(views) != c.points {
				t.Errorf("it has %d of %d points, and must say %q", len(views), c.points, c.admits)
			}
			for at, v := range views {
				for _, line := range v.Plots[0].Lines {
					if c.admits != noTimelines && slices.Max(line) != spike {
						t.Fatalf("at %s the peak is %g", at, slices.Max(line))
					}
				}
			}
		})
	}
}

func TestSlidersThatMustSkipValuesKeepBothEndsAndSaySo(t *testing.T) {
	p := page{Results: noisy(9, 2, 1, 5), room: 7}
	if _, kept := p.addSliders(); !slices.Equal(kept[0], []string{"1", "3", "5", "7", "9"}) || !strings.Contains(p.LeftOut[0], "5 of the 9 values of rate") {
		t.Errorf("it keeps %q, and says %q", kept, p.LeftOut)
	}
}

func TestThinningKeepsBothExtremesInTheirOrder(t *testing.T) {
	gap := math.NaN()
	got, _ := thin([]float64{1, 9, 5, gap, 7, 0.99999, gap, gap, gap, 4}, 3).MarshalJSON()
	if want := "[1,9,7,0.99999,null,null,4,4]"; string(got) != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestHighlightsClaimOnlyWhatTheTableAndTheSeedsShow(t *testing.T) {
	type strategy map[string][]float64
	usual := strategy{
		"stale_ratio": {0.1, 0.1, 0.1}, "stale_age_max_ms": {500, 500, 500}, "db_qps": {100, 200, 300}, "db_peak_qps": {900, 900, 900},
		"latency_p99_ms": {5, 5, 5}, "error_ratio": {0, 0, 0}, "lost_writes": {0, 0, 0},
	}
	lighter := func(metric string, seeds ...float64) strategy {
		return strategy{"db_qps": {50, 150, 250}, metric: seeds}
	}
	const wins = "b, with 150 queries a second; the worst is 200, for a."
	for name, c := range map[string]struct {
		changes            []strategy // from the usual, for a, b and so on
		lead, want, beaten string
	}{
		"the same":                {[]strategy{nil, nil}, load.lead, "All are level, at 200 queries a second.", ""},
		"the same in the table":   {[]strategy{nil, {"latency_p99_ms": {5.001, 5.001, 5.001}}}, tail.lead, "All are level, at 5ms.", ""},
		"noise":                   {[]strategy{nil, {"db_qps": {130, 150, 290}}}, load.lead, "These seeds can't tell b (190) from a (200).", ""},
		"better":                  {[]strategy{nil, lighter("lost_writes", 0, 0, 0)}, load.lead, wins, "a (by b)."},
		"two are worst":           {[]strategy{nil, lighter("lost_writes", 0, 0, 0), nil}, load.lead, "b, with 150 queries a second; the worst is 200, for a and c.", "a (by b) and c (by b)."},
		"at a cost":               {[]strategy{nil, lighter("lost_writes", 3, 3, 3)}, load.lead, wins + " b pays in lost writes (3; the best is 0).", ""},
		"at a cost in one seed":   {[]strategy{nil, lighter("lost_writes", 0, 6, 0)}, load.lead, wins + " b pays in lost writes (2; the best is 0).", ""},
		"older in its worst seed": {[]strategy{nil, lighter("stale_age_max_ms", 10, 10, 700)}, load.lead, wins, ""},
		"with a higher peak":      {[]strategy{nil, lighter("db_peak_qps", 5000, 5000, 5000)}, "Lowest database peak", "a, with 900 queries a second; the worst is 5,000, for b. a pays in database queries a second (200; the best is 150).", ""},
		"all at the timeout": {[]strategy{{"error_ratio": {0.5, 0.5, 0.5}}, {"error_ratio": {0.2, 0.2, 0.2}}}, tail.lead,
			"None is: each leaves over 1% of its requests unanswered, and those count as no faster than app.timeout.", "a (by b)."},
		"by refusing": {[]strategy{nil, {"db_qps": {0, 0, 0}, "error_ratio": {0.5, 0.5, 0.5}}}, load.lead,
			"a, with 200 queries a second. This leaves out b (0, with 50% unanswered).", ""},
		"by refusing more": {[]strategy{{"error_ratio": {0.2, 0.2, 0.2}}, {"db_qps": {0, 0, 0}, "error_ratio": {0.5, 0.5, 0.5}}}, staleness.lead,
			"a, with 10%. This leaves out b (10%, with 50% unanswered). a itself leaves 20% unanswered.", ""},
		"each winner's price": {[]strategy{nil, {"stale_ratio": {0, 0, 0}, "lost_writes": {1, 1, 1}}, {"stale_ratio": {0, 0, 0}}, {"stale_ratio": {0, 0, 0}, "latency_p99_ms": {9, 9, 9}}}, staleness.lead,
			"c, b and d, with 0%; the worst is 10%, for a. None seen is no proof: the race explorer tells whether a read can be stale. b pays in lost writes (1; the best is 0). d pays in p99 latency (9ms; the best is 5ms).", "a (by c), b (by c) and d (by c)."},
	} {
		p := point{&results.Results{Seeds: 3, FirstSeed: new(int64(1))}}
		for i, changes := range c.changes {
			p.Rows = append(p.Rows, results.Row{Strategy: string(rune('a' + i)), Metrics: results.Metrics{}})
			for _, s := range []strategy{usual, changes} {
				for metric, values := range s {
					p.Rows[i].Metrics[metric] = results.NewStat(words.Metric(metric), values)
				}
			}
		}
		all, told := p.standings(), map[string]highlight{}
		for _, h := range all.highlights(all.beaters()) {
			told[h.Lead] = h
		}
		if h := told[c.lead]; strings.Join(append([]string{h.Text}, h.Details...), " ") != c.want || told["Beaten outright"].Text != c.beaten {
			t.Errorf("%s: %q", name, told)
		}
	}
}

func TestTheCommandsKeepNamesAsWords(t *testing.T) {
	for name, want := range map[string]string{"lease+bloom": "lease+bloom", "旧": "旧", "a b": "'a b'", "$(x)": "'$(x)'", "it's": `'it'\''s'`, "=ls": "'=ls'"} {
		if got := shellWord(name); got != want {
			t.Errorf("%q is written %s", name, got)
		}
	}
}

func TestPlotsSayWhyTheySeemToDifferFromTheTable(t *testing.T) {
	p := point{noisy(1, 2, 3, 1)}
	for i := range p.Rows {
		p.Rows[i].Metrics["error_ratio"], p.Rows[i].Metrics["degraded_ratio"] = &results.Stat{Mean: 0.4 * float64(i), Max: 1}, nil
		p.Details[i].Timelines[0] = metrics.TimelineOf(time.Second, make([]float64, len(metrics.OnTimeline)))
	}
	if dots := p.frontier("", tail, []int{-1, -1}).Dots; dots[0].Aside != "" || dots[1].Aside != " (40% unanswered)" {
		t.Errorf("%v", dots)
	}
	if _, plots, _ := p.timelines(10); !slices.ContainsFunc(plots, func(p plot) bool { return p.Title == "Errors (none in this seed)" }) {
		t.Errorf("%v", plots)
	}
}
