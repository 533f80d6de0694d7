package cli

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"example.com/cachelab/experiments"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

const small = `
duration = "2s"
seeds = 2
data.rows = 200
workload = [{ writes = 0.1 }]
event = [{ kind = "flush" }]
[[strategy]]
name = "plain"
ttl = "1s"
[[strategy]]
use = ["lease", "ttl-jitter"]
ttl = "1s"
`

// inFolder moves the test into an empty folder that holds x.toml.
func inFolder(t *testing.T, experiment string) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "x.toml", experiment)
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// cachelab runs a command that must end with that code, and returns what it printed.
func cachelab(t *testing.T, code int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	if got := Run(t.Context(), args, &out, &errs); got != code {
		t.Fatalf("cachelab %q exited %d, want %d\n%s%s", args, got, code, &out, &errs)
	}
	return out.String(), errs.String()
}

func summary(t *testing.T, code int, args ...string) *results.Summary {
	t.Helper()
	text, _ := cachelab(t, code, append([]string{"run", "--json", "--no-report"}, args...)...)
	s, err := results.ParseSummary([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func parseCSV(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestTheResultFilesAgreeWithEachOther(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, small)
	printed, _ := cachelab(t, 0, "run", "x.toml", "--json", "--png")
	files := snapshot(t, "results/x")
	for _, name := range []string{"summary.md", "stale-age.hlog", "charts/db-load.svg", "charts/latency.png", "charts/stale-reads.svg", "charts/stale-age.svg"} {
		if files[name] == "" {
			t.Errorf("there is no %s", name)
		}
	}
	s, err := results.ParseSummary([]byte(printed))
	if err != nil || printed != files["summary.json"] {
		t.Fatalf("--json must print summary.json: %v", err)
	}
	requests := s.Row("plain").Metrics["requests"].Mean
	contains(t, files["summary.csv"], "plain,,requests,"+strconv.FormatFloat(requests, 'f', -1, 64)+",")

	timeline, sum := parseCSV(t, files["timeline.csv"]), 0
	for _, row := range timeline[1:] {
		if n, _ := strconv.Atoi(row[slices.Index(timeline[0], "requests")]); row[0] == "plain" {
			sum += n
		}
	}
	histogram, err := hdr.NewHistogramLogReader(strings.NewReader(files["latency.hlog"])).NextIntervalHistogram()
	if err != nil || float64(sum) != 2*requests || histogram.TotalCount() != int64(sum) {
		t.Errorf("two seeds of %v requests, but the timeline has %d and the histogram %v (%v)", requests, sum, histogram, err)
	}
}

func TestTheSavedExperimentGivesTheSameResults(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, small+`
[sweep]
strategy.ttl = ["1s", "4s"]
"db.query" = ["1ms", { mean = "3ms" }]
[[expect]]
where = { "strategy.ttl" = "4000ms", "db.query" = { mean = "3ms" } }
metric = "hit_ratio"
min = 0.1
`)
	write(t, "in/keys.txt", strings.Repeat("a\nb\nc\na\n", 200))
	write(t, "in/t.toml", "[[workload]]\nkind = \"trace\"\nfile = \"keys.txt\"\n[sweep]\n\"workload.rate\" = [500, 2e3]")
	for _, args := range [][]string{{"x.toml", "--set", "redis.network.p99=1ms", "--seeds", "1"}, {"x.toml", "--strategy", "lock+bloom"}, {"in/t.toml"}} {
		cachelab(t, 0, append([]string{"run", "--out", "first"}, args...)...)
		cachelab(t, 0, "run", "first/experiment.toml", "--out", "second")
		if !maps.Equal(snapshot(t, "first"), snapshot(t, "second")) {
			t.Errorf("%q: the files differ", args)
		}
	}
}

func TestExitCodes(t *testing.T) {
	inFolder(t, small+"[[expect]]\nmetric = \"stale_reads\"\nmax = 0")
	out, _ := cachelab(t, 1, "run", "x.toml")
	contains(t, out, "FAIL  plain: stale_reads = ", "1 of 1 expectation failed")
	cachelab(t, 0, "run", "x.toml", "--strategy", "lease+ttl-jitter")
	cachelab(t, 3, "run", "x.toml", "--out", "x.toml/results")
	for _, args := range [][]string{{"frobnicate"}, {"run", "--nope"}, {"run", "a", "b"}, {"run", "."}, {"run", "--jobs", "0"}, {"run", "--seeds", "-1"}, {"check"}, {"list", "x"}} {
		if _, errs := cachelab(t, 2, args...); errs == "" {
			t.Errorf("%q says nothing", args)
		}
	}
	_, errs := cachelab(t, 2, "run", "avalanch")
	contains(t, errs, "did you mean `avalanche`?")
}

func TestARunReplacesItsOwnFilesAndNoOthers(t *testing.T) {
	inFolder(t, small)
	cachelab(t, 0, "run", "x.toml")
	write(t, "results/x/notes.txt", "mine")
	write(t, "results/x/charts/latency.svg", "touched up")
	cachelab(t, 0, "run", "x.toml", "--no-report", "--seeds", "1")
	files := snapshot(t, "results/x")
	if _, stale := files["charts/db-load.svg"]; stale || files["notes.txt"] != "mine" || files["charts/latency.svg"] != "touched up" {
		t.Errorf("left %v", slices.Sorted(maps.Keys(files)))
	}
	contains(t, files["summary.json"], `"seeds": 1`)

	_, errs := cachelab(t, 2, "run", "x.toml")
	contains(t, errs, "latency.svg", "didn't write")
	if !maps.Equal(files, snapshot(t, "results/x")) {
		t.Error("a refused run changed the folder")
	}
	write(t, "own/experiment.toml", small)
	cachelab(t, 2, "run", "own/experiment.toml", "--out", "own")
	if !maps.Equal(snapshot(t, "own"), map[string]string{"experiment.toml": small}) {
		t.Error("the user's own experiment.toml was not left alone")
	}
}

type interrupter struct{ cancel func() }

func (i interrupter) Install(*strategies.Stack) { i.cancel() }

func TestAnInterruptedRunLeavesEarlierResultsWhole(t *testing.T) {
	inFolder(t, small)
	cachelab(t, 0, "run", "x.toml")
	before := snapshot(t, "results")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctrlC := strategies.Mechanism{Name: "ctrl-c", New: func(strategies.Setup) strategies.Settings { return interrupter{cancel} }}
	code := Run(ctx, []string{"run", "x.toml", "--strategy", "ctrl-c", "--set", "duration=700h"}, io.Discard, io.Discard, ctrlC)
	if code != 130 || !maps.Equal(before, snapshot(t, "results")) {
		t.Errorf("exit %d, or the results changed", code)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `=cmd|<script>alert("延迟")</script> *x*`
	inFolder(t, "title = '"+name+"'"+strings.Replace(small, `"plain"`, "'"+name+"'", 1)+"[sweep]\n'strategy."+name+".ttl' = [\"1s\", \"2s\"]")
	cachelab(t, 0, "run", "x.toml")
	files := snapshot(t, "results/x")
	if got := parseCSV(t, files["summary.csv"])[1][0]; got != "'"+name {
		t.Errorf("the CSV has %q", got)
	}
	contains(t, files["summary.md"], `=cmd\|\<script\>alert("延迟")\</script\> \*x\*`)
	contains(t, files["charts/hit_ratio-by-key1.svg"], "&lt;script&gt;", "延迟")
	for file, text := range files {
		if strings.HasSuffix(file, ".svg") && (strings.Contains(text, "<script") || strings.Contains(text, "NaN") || xml.Unmarshal([]byte(text), new(struct{})) != nil) {
			t.Errorf("%s is not clean SVG", file)
		}
	}
	_, errs := cachelab(t, 2, "run", "x.toml", "--png")
	contains(t, errs, "PNG", "延")
}

func TestChartsSurviveRunsWithNothingToShow(t *testing.T) {
	inFolder(t, "duration = \"1s\"\nseeds = 2\ndb.query = \"0s\"\nstrategy = [{ use = [\"no-cache\"] }]\nsweep = { \"workload.rate\" = [0, 1, 500] }")
	cachelab(t, 0, "run", "x.toml")
	for file, text := range snapshot(t, "results/x") {
		// Scripts and base64 may spell anything.
		text = regexp.MustCompile(`(?s)base64,[^"]*|<div id="views".*`).ReplaceAllString(text, "")
		if strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
			t.Errorf("%s has a NaN or an infinity", file)
		}
	}
}

func TestOutputFitsOneHundredColumns(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, strings.Replace(small, `"plain"`, `"`+strings.Repeat("延迟双删", 20)+`"`, 1)+"[[expect]]\nmetric = \"goodput\"\nmin = 1")
	commands := [][]string{{"run", "x.toml", "--no-report"}, {"list"}, {"--help"}}
	for _, command := range newRoot(&app{}).Commands() {
		commands = append(commands, []string{command.Name(), "--help"})
	}
	for _, name := range strategies.Builtin().Names() {
		commands = append(commands, []string{"show", name})
	}
	for _, args := range commands {
		out, _ := cachelab(t, 0, args...)
		fitsATerminal(t, out)
	}
}

func TestShowAndCheckPrintExperimentsThatLoad(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, "")
	for _, name := range experiments.Names() {
		shown, _ := cachelab(t, 0, "show", name)
		write(t, name+".toml", shown)
		checked, _ := cachelab(t, 0, "check", name+".toml")
		write(t, "x.toml", checked)
		if again, _ := cachelab(t, 0, "check", "x.toml"); again != checked {
			t.Errorf("%s changes when it is checked again", name)
		}
	}
	out, _ := cachelab(t, 0, "check", "metastable")
	contains(t, out, "cells: 6", "about 5,400,000", "400 reads a second", `peak_window = "100ms"`, `db-limit.burst = "auto"`)
}

func TestTheCommandLineNarrowsAnExperiment(t *testing.T) {
	inFolder(t, small+`
[sweep]
"workload.rate" = [100, 200]
"strategy.lease.poll" = ["1ms", "2ms"]
[[expect]]
strategy = "lease+ttl-jitter"
metric = "stale_reads"
max = 0
[[expect]]
where = { "workload.rate" = 200 }
metric = "requests"
min = 300
`)
	s := summary(t, 0, "x.toml", "--strategy", "plain", "--set", "workload.rate=50")
	if len(s.Rows) != 1 || len(s.Expectations) != 0 || s.Rows[0].Metrics["requests"].Max > 150 {
		t.Errorf("%d rows and %d expectations", len(s.Rows), len(s.Expectations))
	}
	out, errs := cachelab(t, 0, "check", "x.toml", "--strategy", "lock+xfetch", "--set", "strategy.lock.poll=7ms")
	contains(t, out, `name = "lock+xfetch"`, `ttl = "1s"`, `lock.poll = "7ms"`)
	contains(t, errs, "the sweep of strategy.lease.poll", "the expectation on stale_reads")

	// Homework can't pass by leaving out the strategy that is judged.
	write(t, "homework.toml", "[[strategy]]\nname = \"mine\"\nuse = [\"lease\"]")
	_, errs = cachelab(t, 2, "run", "x.toml", "--strategies", "homework.toml")
	contains(t, errs, `no strategy is called "lease+ttl-jitter"`)
	write(t, "homework.toml", "[[strategy]]\nname = \"lease+ttl-jitter\"\nuse = [\"lease\", \"bloom\"]")
	if s := summary(t, 0, "x.toml", "--strategies", "homework.toml"); len(s.Rows) != 4 {
		t.Errorf("%d rows", len(s.Rows))
	}
}
