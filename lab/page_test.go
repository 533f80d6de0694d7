package lab

import (
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cachelab/internal/report/page"
	"example.com/cachelab/lab/results"
)

const (
	markup      = `<script>console.error("ran")</script><img src=//elsewhere.invalid/x>&amp;`
	pagedSource = `
title = '</title>` + markup + `'
duration = "4s"
warmup = "250ms"
seeds = 2
data.rows = 50
workload = [{ writes = 0.1 }]
event = [{ kind = "db-slow", name = '` + markup + `', at = "2s", until = "3s" }]
strategy = [{ name = '` + markup + `', use = ["ttl-only"] }, { name = "租约", use = ["lease"] }]
sweep = { "workload.rate" = [2000, 500], "strategy.ttl" = ["1s", "1m"] }
expect = [{ claim = "Holds.", metric = "requests", min = 1 }, { claim = '` + markup + `', metric = "stale_reads", max = 0 }]
`
)

func runPaged(t *testing.T) *results.Results {
	t.Helper()
	e, err := Parse(t.Context(), "paged.toml", []byte(pagedSource), Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := e.Run(t.Context(), RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func savePage(t *testing.T, r *results.Results) (path, text string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "report.html")
	if err := Save(t.Context(), r, filepath.Dir(path), SaveOptions{}); err != nil {
		t.Fatal(err)
	}
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, html.UnescapeString(string(contents))
}

func TestADiagramIsOfTheVeryRun(t *testing.T) {
	skipIfShort(t)
	r := runPaged(t)
	const diagram, command = `<g class="step">`, "cachelab explain experiment.toml"
	if _, text := savePage(t, r); !strings.Contains(text, diagram) || !strings.Contains(text, "(served stale on purpose)") {
		t.Error("there is no diagram")
	}
	for _, change := range [][2]string{{"writes = 0.1", "writes = 0.2"}, {`"lease"`, `"somebody-elses"`}} {
		other := *r
		other.TOML = strings.Replace(r.TOML, change[0], change[1], 1)
		if _, text := savePage(t, &other); strings.Contains(text, diagram) || !strings.Contains(text, command) {
			t.Errorf("with %s there must be a command in place of the diagram", change[1])
		}
	}

	r.Live = &results.Live{Server: "Redis 8", Topology: "standalone"}
	for i := range r.Rows {
		r.Rows[i].Live = &results.LiveRow{LateP99Millis: 7, LateMaxMillis: 9}
	}
	r.Rows[5].Live.Troubles = []string{"seed 2: it closed the connection"}
	_, text := savePage(t, r)
	for _, want := range []string{"live on Redis 8", "The generator fell behind", "it closed the connection", "--redis URL"} {
		if !strings.Contains(text, want) || strings.Contains(text, command) {
			t.Errorf("a live run's page must have %q, and no simulated explanation", want)
		}
	}
}

func TestTheReportsDiagramsAreThoseOfItsCommands(t *testing.T) {
	const source = `
duration = "3s"
warmup = "500ms"
seeds = 2
data.rows = 200
workload = [{ rate = 2000, writes = 0.1 }]
event = [{ kind = "lose-deletes", at = "1s", share = 0.05 }]
strategy = [{ use = ["ttl-only"] }, { use = ["write-then-delete"] }, { use = ["cdc", "local-cache"] }, { use = ["delayed-double-delete", "singleflight"] }]
`
	ctx := t.Context()
	r := must(must(Parse(ctx, "x.toml", []byte(source), Options{}))(t).Run(ctx, RunOptions{}))(t)
	cases := page.StaleCases(r)
	if explainCases(ctx, r, cases, nil); len(cases) != len(r.Rows) {
		t.Fatalf("%d cases", len(cases))
	}
	for _, c := range cases {
		row := r.Rows[c.Row]
		x := must(must(Parse(ctx, "x.toml", []byte(source), Options{Strategies: []string{row.Strategy}}))(t).Explain(ctx, ExplainOptions{Seed: c.Seed}))(t)
		if c.Diagram == nil || c.Diagram.Text() != x.Read.Diagram.Text() || *x.Read.AgeMS != row.Metrics["stale_age_max_ms"].Max {
			t.Errorf("the report has %+v, and explain\n%s", c.Diagram, x.Read.Diagram.Text())
		}
	}
}

// BenchmarkReport gives what the charts and report.html add to the tour, in seconds and over the rest of the run.
func BenchmarkReport(b *testing.B) {
	ctx := b.Context()
	e := must(Load(ctx, "tour", Options{}))(b)
	var added, ratios []float64
	for b.Loop() {
		timed := func(options SaveOptions) float64 {
			began := time.Now()
			r := must(e.Run(ctx, RunOptions{}))(b)
			must(r, Save(ctx, r, b.TempDir(), options))(b)
			return time.Since(began).Seconds()
		}
		without, with := timed(SaveOptions{NoReport: true}), timed(SaveOptions{})
		added, ratios = append(added, with-without), append(ratios, (with-without)/without)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slices.Sorted(slices.Values(added))[len(added)/2], "s-added")
	b.ReportMetric(slices.Sorted(slices.Values(ratios))[len(ratios)/2], "added/run")
}
