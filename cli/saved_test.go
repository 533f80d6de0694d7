package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/text/encoding/unicode"

	"example.com/cachelab/lab/results"
)

func comparison(t *testing.T, code int, args ...string) (c results.Comparison) {
	t.Helper()
	text, _ := cachelab(t, code, append([]string{"compare", "--json", "--no-report"}, args...)...)
	if err := json.Unmarshal([]byte(text), &c); err != nil {
		t.Fatal(err)
	}
	return c
}

// skipUnderRace shortens `make race`, in which other tests take the same goroutines through their paces.
func skipUnderRace(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
}

func sameFiles(t *testing.T, a, b string) {
	t.Helper()
	first, second := snapshot(t, a), snapshot(t, b)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(first)), slices.Collect(maps.Keys(second))) {
		if first[name] != second[name] {
			t.Errorf("%s differs between %s and %s", name, a, b)
		}
	}
}

// decompressed spells out the histograms in a file, since each release of Go may compress the same counts differently.
func decompressed(t *testing.T, text string) string {
	t.Helper()
	return regexp.MustCompile(`HISTF\S+`).ReplaceAllStringFunc(text, func(encoded string) string {
		histogram, err := hdrhistogram.Decode([]byte(encoded))
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(*histogram.Export())
	})
}

// testdata/format1 was saved by the first release. Never regenerate it.
func TestResultsOfTheFirstReleaseOpenWhole(t *testing.T) {
	skipUnderRace(t)
	old, err := filepath.Abs("testdata/format1")
	if err != nil {
		t.Fatal(err)
	}
	inFolder(t, "")
	out, _ := cachelab(t, 0, "report", old, "--out", "again")
	contains(t, out, `=旧, "plain"`, "event.at = 1500ms", "1 expectation holds")
	was, is := snapshot(t, old), snapshot(t, "again")
	for _, name := range []string{"summary.json", "summary.csv", "experiment.toml", "latency.hlog", "stale-age.hlog"} {
		if decompressed(t, was[name]) != decompressed(t, is[name]) {
			t.Errorf("%s has changed", name)
		}
	}
	before, after := parseCSV(t, was["timeline.csv"]), parseCSV(t, is["timeline.csv"])
	for column, heading := range before[0] {
		if at := slices.Index(after[0], heading); !slices.EqualFunc(before, after, func(a, b []string) bool { return a[column] == b[at] }) {
			t.Errorf("the timeline's %s has changed", heading)
		}
	}
	contains(t, is["charts/db-load-point2.svg"], ">wipe<", ">warm-up<", "Seed 7, in windows of 300ms")

	cachelab(t, 0, "run", filepath.Join(old, "experiment.toml"), "--out", "today")
	// Today's program meets the same requests, and draws its latencies in another order.
	if c := comparison(t, 0, old, "today"); len(c.Rows) != 4 || c.Count(results.Same) == 0 || c.Count(results.Better)+c.Count(results.Worse) > 0 {
		t.Errorf("%d rows, with %d figures the same, %d better and %d worse", len(c.Rows), c.Count(results.Same), c.Count(results.Better), c.Count(results.Worse))
	}
	cachelab(t, 0, "run", filepath.Join(old, "experiment.toml"), "--out", "slow", "--set", "db.query=20ms")
	out, _ = cachelab(t, 1, "compare", old, "slow", "--out", "changes")
	contains(t, out, "latency_p99_ms", "WORSE")
	contains(t, snapshot(t, "changes")["charts/latency-point1.svg"], ">old<", ">new<")
}

func TestReportRedrawsEveryFileWithoutTheTrace(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, small+"[sweep]\nduration = [\"1s\", \"1550ms\"]\n\"workload.from\" = [\"0s\", \"200ms\"]")
	write(t, "in/keys.txt", strings.Repeat("a\nb\nc\na\n", 200))
	write(t, "in/t.toml", "event = [{ kind = \"db-slow\" }]\n[[workload]]\nkind = \"trace\"\nfile = \"keys.txt\"\n[sweep]\n\"workload.rate\" = [500, 2e3]")
	for _, experiment := range []string{"x.toml", "in/t.toml"} {
		printed, _ := cachelab(t, 0, "run", experiment, "--out", "first", "--json")
		if experiment == "in/t.toml" {
			if err := os.RemoveAll("in"); err != nil {
				t.Fatal(err)
			}
		}
		if again, _ := cachelab(t, 0, "report", "first", "--out", "second", "--json"); again != printed {
			t.Errorf("%s: report prints another summary", experiment)
		}
		sameFiles(t, "first", "second")
	}
}

func TestNoCommandRemovesWhatAnotherWrote(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, small)
	cachelab(t, 0, "run", "x.toml", "--png")
	cachelab(t, 0, "compare", "results/x", "results/x", "--no-report")
	before := snapshot(t, "results")
	cachelab(t, 0, "report", "results/x")
	cachelab(t, 0, "report", "results/x", "--no-report")
	_, errs := cachelab(t, 2, "run", "x.toml", "--out", "results/x-compared")
	contains(t, errs, "compare.json is from another command")
	cachelab(t, 2, "report", "results/x", "--out", "results/x-compared")
	if !maps.Equal(before, snapshot(t, "results")) {
		t.Error("the files changed")
	}
}

func TestTheBaselineCanBeChosenAfterTheRun(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, small)
	out, _ := cachelab(t, 0, "run", "x.toml")
	contains(t, out, "Difference from plain", " ~", "<1/1.3s")
	out, _ = cachelab(t, 0, "report", "results/x", "--baseline", "lease+ttl-jitter")
	contains(t, out, "Difference from lease+ttl-jitter")
	cachelab(t, 0, "run", "x.toml", "--baseline", "lease+ttl-jitter", "--out", "direct")
	sameFiles(t, "results/x", "direct")
	_, errs := cachelab(t, 2, "run", "x.toml", "--baseline", "plan")
	contains(t, errs, "did you mean `plain`?")
}

func TestCompareExitsOneOnEachKindOfRegression(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, small+"[[expect]]\nmetric = \"writes\"\nmin = 100")
	run := func(code int, out string, args ...string) {
		cachelab(t, code, append([]string{"run", "x.toml", "--no-report", "--seeds", "3", "--out", out}, args...)...)
	}
	run(0, "base")
	run(0, "other-seeds", "--set", "seed=50")
	run(0, "short-ttl", "--set", "strategy.ttl=200ms")
	run(0, "fewer", "--strategy", "plain")
	run(1, "failing", "--set", "workload.writes=0.01")
	comparison(t, 0, "base", "other-seeds")
	if c := comparison(t, 1, "base", "short-ttl"); c.Rows[0].Metrics["db_qps"].Outcome != results.Worse || !c.Rows[0].Metrics["db_qps"].Difference.Paired {
		t.Errorf("%+v", c.Rows[0].Metrics["db_qps"])
	}
	comparison(t, 0, "short-ttl", "base", "--metric", "db_qps,hit_ratio")
	comparison(t, 0, "base", "short-ttl", "--metric", "db_qps", "--tolerance", "0.95")
	out, _ := cachelab(t, 1, "compare", "base", "fewer")
	contains(t, out, "Rows that the new results lack", "lease+ttl-jitter", "1 row is missing")
	comparison(t, 0, "fewer", "base")
	out, _ = cachelab(t, 1, "compare", "base", "failing", "--metric", "db_qps")
	contains(t, out, "2 expectations newly fail")
	comparison(t, 0, "failing", "failing")
	run(0, "lone", "--seeds", "1")
	run(0, "lone-busier", "--seeds", "1", "--set", "workload.rate=1500")
	if !comparison(t, 2, "lone", "lone-busier", "--metric", "requests").Undecided {
		t.Error("one seed decided")
	}
}

func TestCompareTakesASummaryAsAShellSavedIt(t *testing.T) {
	inFolder(t, small)
	printed, _ := cachelab(t, 0, "run", "x.toml", "--json", "--no-report")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(printed, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{printed, "\ufeff" + printed, utf16} {
		write(t, "baseline.json", text)
		out, _ := cachelab(t, 0, "compare", "baseline.json", "results/x")
		contains(t, out, "No regression in 2 rows")
	}
}

func TestDamagedResultsAreRefusedByName(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, small)
	cachelab(t, 0, "run", "x.toml", "--no-report", "--out", "good")
	cachelab(t, 0, "run", "x.toml", "--no-report", "--out", "other", "--set", "db.query=9ms")
	good := snapshot(t, "good")
	edited := func(old, replacement string) string {
		return strings.Replace(good["summary.json"], old, replacement, 1)
	}
	for _, damage := range [][2]string{
		{"summary.json", "{}"}, {"summary.json", `{"format": 1}`}, {"summary.json", good["summary.json"][:500]},
		{"summary.json", edited(`"format": 1`, `"format": 2`)}, {"summary.json", edited(`"seeds": 2`, `"seeds": 3`)},
		{"summary.json", edited(`"experiment": "x"`, `"experiment": "../x"`)}, {"summary.json", edited(`"title": ""`, `"title": "\u001b[2J"`)},
		{"timeline.csv", good["timeline.csv"][:strings.LastIndex(good["timeline.csv"], "lease")]}, {"timeline.csv", ""},
		{"latency.hlog", snapshot(t, "other")["latency.hlog"]}, {"stale-age.hlog", ""}, {"experiment.toml", "= ="},
	} {
		for name, text := range good {
			write(t, "bad/"+name, text)
		}
		write(t, "bad/"+damage[0], damage[1])
		_, errs := cachelab(t, 2, "compare", "good", "bad")
		contains(t, errs, damage[0])
	}
	_, errs := cachelab(t, 2, "compare", "good", "other", "--out", "good")
	if contains(t, errs, "summary.json is from another command"); !maps.Equal(good, snapshot(t, "good")) {
		t.Error("a comparison replaced results")
	}
	for _, args := range [][]string{{"report", "."}, {"report", "nowhere"}, {"report", "good/summary.json"}, {"compare", "good"}, {"compare", "good", "good", "--tolerance", "5"}, {"compare", "good", "good", "--metric", "x"}} {
		cachelab(t, 2, args...)
	}
}

func TestALiveRunIsSetBesideASimulatedOne(t *testing.T) {
	inFolder(t, small)
	s := summary(t, 0, "x.toml", "--seeds", "4", "--strategy", "no-cache", "--strategy", "plain")
	save := func() {
		text, err := s.JSON()
		if err != nil {
			t.Fatal(err)
		}
		write(t, "live.json", string(text))
	}
	s.Live, s.Rows[0].Metrics["stale_ratio"] = &results.Live{}, nil
	save()
	out, _ := cachelab(t, 0, "compare", "results/x", "live.json")
	contains(t, out, "From simulated to live", "hit_ratio", "db_qps", "latency_p50_ms", "latency_p99_ms", "The strategies rank alike", "1 lacking")

	s.Rows[0].Metrics["db_qps"], s.Rows[1].Metrics["db_qps"] = s.Rows[1].Metrics["db_qps"], s.Rows[0].Metrics["db_qps"]
	save()
	out, _ = cachelab(t, 1, "compare", "live.json", "results/x")
	contains(t, out, "From live to simulated", "don't rank alike", "db_qps: 0 of 1 pair alike; live prefers no-cache, and simulated plain")
}
