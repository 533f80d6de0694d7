package fidelity

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cachelab/internal/redistest"
	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

var (
	update = flag.Bool("update", false, "rewrite docs/fidelity.md")
	seeds  = flag.Int("seeds", 0, "run this many seeds in place of the scenes' own")
	scenes = []string{"zipf", "attack", "mass-expiry"}
)

// A criterion says when a simulated mean is near enough to a live one. One without near is only shown.
type criterion struct {
	metric, heading string
	scale           float64
	near            func(simulated float64, live *results.Stat) bool
}

func within(share, absolute float64) func(float64, *results.Stat) bool {
	return func(simulated float64, live *results.Stat) bool {
		return math.Abs(simulated-live.Mean) <= max(share*live.Mean, absolute)
	}
}

var criteria = []criterion{
	{"hit_ratio", "hit ratio, %", 100, within(0, 0.01)},
	{"db_qps", "database qps", 1, within(0.05, 0)},
	{"latency_p50_ms", "p50, ms", 1, within(0.2, 0.1)},
	{"stale_ratio", "stale reads, %", 100, func(simulated float64, live *results.Stat) bool {
		return within(0.25, 0)(simulated, live) || live.Low != nil && *live.Low <= simulated && simulated <= *live.High
	}},
	{"latency_p99_ms", "p99, ms", 1, nil},
}

func load(t testing.TB, scene string, set ...string) *lab.Experiment {
	t.Helper()
	e, err := lab.Load(t.Context(), scene+".toml", lab.Options{StrategyFile: "strategies.toml", Set: set, Seeds: *seeds})
	return must(t, e, err)
}

func must[T any](t testing.TB, value T, err error) T {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestTheScenesLoad(t *testing.T) {
	for _, scene := range scenes {
		if n := len(load(t, scene).Strategies()); n < 6 {
			t.Errorf("%s has %d strategies", scene, n)
		}
	}
}

func BenchmarkFidelity(b *testing.B) {
	server, _ := redistest.Start(b)
	redis, err := lab.Connect(b.Context(), lab.RedisOptions{URL: server.URL})
	must(b, redis, err)
	defer func() { _ = redis.Close() }()
	var page string
	for _, scene := range scenes {
		var taken calibrations
		live, err := load(b, scene).RunLive(b.Context(), redis, lab.LiveOptions{BeforeCell: func() error {
			c, err := redis.Calibrate(b.Context(), lab.CalibrateOptions{Rate: 4000, Duration: 500 * time.Millisecond})
			taken = append(taken, c)
			return err
		}})
		if must(b, live, err).Troubled() {
			b.Fatal(report.Terminal(&live.Summary, false))
		}
		// Both modes get the same seeds: much of a short run's staleness is decided by its requests.
		simulated, err := load(b, scene, taken.settings()...).Run(b.Context(), lab.RunOptions{})
		must(b, simulated, err)
		comparison, err := results.Compare(&simulated.Summary, &live.Summary, results.CompareOptions{})
		page += "\n### " + live.Title + "\n\n" + table(b, simulated, live) + "\n" + verdicts(b, must(b, comparison, err), live) + taken.String()
		if *update && scene == "mass-expiry" {
			saveChart(b, comparison, simulated, live)
		}
	}
	if fmt.Println(page); *update {
		publish(b, page)
	}
}

func table(b *testing.B, simulated, live *results.Results) string {
	text := "| simulated / live |"
	for _, c := range criteria {
		text += " " + c.heading + " |"
	}
	text += "\n|---" + strings.Repeat("|--:", len(criteria)) + "|\n"
	for i, row := range live.Rows {
		text += "| " + row.Strategy + " |"
		for _, c := range criteria {
			model, seen := simulated.Rows[i].Metrics[c.metric].Mean, row.Metrics[c.metric]
			cell := words.Number(c.scale*model) + " / " + words.Number(c.scale*seen.Mean)
			if c.metric == "stale_ratio" && seen.Mean > 0 && seen.High != nil {
				cell += " ±" + words.Number(c.scale*(*seen.High-seen.Mean))
			}
			if c.near != nil && !c.near(model, seen) {
				b.Errorf("%s, %s: %s is %s", live.Title, row.Strategy, c.metric, cell)
				cell = "**" + cell + ", a miss**"
			}
			text += " " + cell + " |"
		}
		text += "\n"
	}
	return text
}

func verdicts(b *testing.B, c *results.Comparison, live *results.Results) string {
	var parts []string
	for _, r := range c.Rankings {
		at := slices.IndexFunc(criteria, func(c criterion) bool { return c.metric == r.Metric })
		if at < 0 {
			continue
		}
		parts = append(parts, fmt.Sprintf("`%s` %d, %d, %d", r.Metric, r.Alike, r.Close, len(r.Reversed)))
		if len(r.Reversed) > 0 && criteria[at].near != nil {
			b.Errorf("%s: by %s the order is reversed: %+v", live.Title, r.Metric, r.Reversed)
		}
	}
	var median, late float64
	for _, row := range live.Rows {
		median, late = max(median, row.Live.LateP50Millis), max(late, row.Live.LateP99Millis)
	}
	return fmt.Sprintf("Pairs ranked alike, too close to call, and reversed: %s.\nRequests were let in at most %s ms late at p50, and %s ms at p99.\n",
		strings.Join(parts, "; "), words.Number(median), words.Number(late))
}

const docs = "../../docs"

func saveChart(b *testing.B, c *results.Comparison, simulated, live *results.Results) {
	dir := b.TempDir()
	must(b, dir, lab.SaveComparison(b.Context(), c, simulated, live, dir, lab.SaveOptions{}))
	chart, err := os.ReadFile(filepath.Join(dir, "charts", "db-load.svg"))
	must(b, chart, err)
	must(b, chart, os.WriteFile(filepath.Join(docs, "fidelity.svg"), chart, 0o644))
}

func publish(b *testing.B, figures string) {
	path := filepath.Join(docs, "fidelity.md")
	page, err := os.ReadFile(path)
	page = regexp.MustCompile(`(?s)<!-- measured -->.*<!-- end -->`).ReplaceAllLiteral(must(b, page, err), []byte("<!-- measured -->\n"+figures+"<!-- end -->"))
	must(b, page, os.WriteFile(path, page, 0o644))
}
