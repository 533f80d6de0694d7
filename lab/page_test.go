package lab

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/cachelab/internal/browsertest"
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

func TestTheReportInABrowser(t *testing.T) {
	r := runPaged(t)
	path, _ := savePage(t, r)
	tab := browsertest.Open(t, "file://"+filepath.ToSlash(path), "")
	tab.Await(`charts.length > 0`)
	texts := func(selector string, want ...string) {
		t.Helper()
		if got := tab.Texts(selector); len(got) < len(want) || !slices.Equal(got[:len(want)], want) {
			t.Errorf("%s: %q, want %q", selector, got, want)
		}
	}
	texts("h1", "</title>"+markup)
	texts(".verdicts b", "FAIL", "ok")
	texts(".figures tbody th", markup, "租约")
	texts("#toml pre", strings.TrimSpace(r.TOML))

	// Sliders are in order of size, so the first view is the file's third point.
	shows := func(row int) {
		t.Helper()
		load := browsertest.Eval[float64](tab, `+document.querySelector(".figures tbody tr").cells[4].dataset.value`)
		line := browsertest.Eval[[]float64](tab, `charts[0].data[1]`)
		if want := r.Rows[row].Metrics["db_qps"].Mean; fmt.Sprintf("%.5g", load) != fmt.Sprintf("%.5g", want) || !slices.Equal(line, r.Details[row].Timelines[0].Column("db_qps")) {
			t.Errorf("the page has a load of %g and %v, and row %d has %g", load, line, row, want)
		}
	}
	shows(4)
	tab.Press(`[name="workload.rate"]`, kb.ArrowRight)
	shows(0)
	tab.Press(`[name="strategy.ttl"]`, kb.End)
	shows(2)
	texts("#sweep output", "2000", "1m")

	tab.Press(`[data-key=stale_ratio] button`, kb.Enter)
	texts(".figures tbody th", "租约", markup)
	tab.Press(`[data-key=stale_ratio] button`, kb.Enter)
	texts(".figures tbody th", markup, "租约")

	holds := func(what, condition string) {
		t.Helper()
		if !browsertest.Eval[bool](tab, condition) {
			t.Errorf("%s: not so that %s", what, condition)
		}
	}
	tab.Press(".plot", strings.Repeat(kb.ArrowRight, 21), "+")
	holds("the timelines share a cursor and a zoom", `charts.slice(0, 3).every(u => u.cursor.idx == 20 && Math.abs(u.scales.x.max - u.scales.x.min - 2) < 1e-9)`)
	texts(".readout b", "2–2.1s · "+markup)
	tab.Press(".plot", strings.Repeat(kb.ArrowLeft, 5), "0")
	holds("the cursor keeps its time through a zoom", `charts.slice(0, 3).every(u => u.cursor.idx == 15)`)
	area := browsertest.Eval[struct{ X, Y, Width float64 }](tab, `charts[0].over.getBoundingClientRect().toJSON()`)
	x, y := area.X+area.Width/4, area.Y+20
	tab.Do(chromedp.MouseEvent("mouseMoved", x, y), chromedp.MouseEvent(chromedp.MousePressed, x, y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseMoved", x+area.Width/4, y, chromedp.ButtonLeft), chromedp.MouseEvent("mouseReleased", x+area.Width/4, y, chromedp.ButtonLeft))
	holds("a drag zooms them all", `charts.slice(0, 3).every(u => Math.abs(u.scales.x.min - 1) < 0.02 && Math.abs(u.scales.x.max - 2) < 0.02)`)
	tab.Press(".legend input", " ")
	holds("the legend hides a strategy", `charts.every(u => !u.series[1].show && u.series[2].show)`)

	tab.Press(`[data-step=start]`, kb.Enter, kb.ArrowRight)
	holds("the diagram steps", `document.querySelectorAll(".step:not(.later)").length == 1 && document.querySelectorAll(".later").length > 1`)
	tab.Await(`[...document.images].every(i => i.src && i.complete)`)
	holds("the pictures show", `document.images.length == 21 && [...document.images].every(i => i.naturalWidth > 0)`)
	holds("no name became an element", `document.scripts.length == 1 && [...document.images].every(i => i.src.startsWith("data:"))`)
}

func TestADiagramIsOfTheVeryRun(t *testing.T) {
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
