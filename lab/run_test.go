package lab

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

const busy = `
duration = "2s"
seeds = 3
data.rows = 300
redis = { shards = 3, max_keys = 200 }
db = { workers = 3, queue = 40 }
workload = [{ writes = 0.1 }, { kind = "attack", from = "500ms" }]
event = [{ kind = "flush" }]
sweep = { "strategy.ttl" = ["100ms", "1m"] }
[[strategy]]
use = ["lease", "singleflight", "ttl-jitter", "replicas"]
[[strategy]]
use = ["delayed-double-delete", "lock", "xfetch", "bloom", "null-cache"]
`

func summaryOf(t *testing.T, r *results.Results) []byte {
	t.Helper()
	text, err := r.JSON()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTheSummaryIsTheSameBytesAtAnyNumberOfJobs(t *testing.T) {
	first := summaryOf(t, runWith(t, busy, Options{}, RunOptions{Jobs: 1}))
	for _, jobs := range []int{1, 2, 7} {
		if !bytes.Equal(first, summaryOf(t, runWith(t, busy, Options{}, RunOptions{Jobs: jobs}))) {
			t.Errorf("%d jobs gave another summary", jobs)
		}
	}
	if bytes.Equal(first, summaryOf(t, runWith(t, busy, Options{Set: []string{"seed=2"}}, RunOptions{}))) {
		t.Error("another seed gave the same summary")
	}
}

func TestAddingAStrategyOrAnExpectationChangesNoOtherNumber(t *testing.T) {
	skipIfShort(t)
	before := runWith(t, busy, Options{}, RunOptions{})
	more := strings.Replace(busy, "[[strategy]]", "[[strategy]]\nname = \"new\"\n[[strategy]]", 1) +
		"[[expect]]\nmetric = \"goodput\"\nmin = 1\nfrom = \"333ms\"\nuntil = \"1234ms\""
	after := runWith(t, more, Options{Set: []string{"window=70ms"}}, RunOptions{})
	if !reflect.DeepEqual(before.Rows, slices.DeleteFunc(after.Rows, func(r results.Row) bool { return r.Strategy == "new" })) {
		t.Error("the rows changed")
	}
}

func TestTheOrderOfUseDoesNotMatter(t *testing.T) {
	a, b := try(t, racing, "lease+singleflight+replicas+bloom"), try(t, racing, "bloom+replicas+singleflight+lease")
	if !reflect.DeepEqual(a.Metrics, b.Metrics) {
		t.Error("the metrics differ")
	}
}

// install is a mechanism without parameters.
type install func(*strategies.Stack)

func (i install) Install(s *strategies.Stack) { i(s) }

func mechanism(name string, i install) []strategies.Mechanism {
	return []strategies.Mechanism{{Name: name, Layer: strategies.LayerFilter, New: func(strategies.Setup) strategies.Settings { return i }}}
}

func TestABrokenMechanismEndsTheRunByName(t *testing.T) {
	usual := patience
	defer func() { patience = usual }()
	release := make(chan struct{})
	defer close(release)
	for want, load := range map[string]strategies.Step{
		"panic: oops":            func(*strategies.Call) error { panic("oops") },
		"only through its ports": func(*strategies.Call) error { <-release; return nil },
		"never comes":            func(c *strategies.Call) error { return c.Await(c.NewSignal()) },
		"stopped advancing": func(c *strategies.Call) error {
			for !testing.Short() {
				_ = c.Sleep(0)
			}
			panic("stopped advancing")
		},
	} {
		// On a busy machine, a short patience could cut off the others.
		if patience = usual; want == "only through its ports" {
			patience = 0
		}
		e, err := Parse(t.Context(), "x", []byte(`duration = "100ms"`+"\napp.timeout = \"never\"\ndata = { rows = 10, start = \"cold\" }"), Options{
			Strategies: []string{"broken"}, Seeds: 1, Mechanisms: mechanism("broken", func(s *strategies.Stack) { s.Load = load }),
		})
		if err == nil {
			_, err = e.Run(t.Context(), RunOptions{})
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `"broken"`) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancellingStopsARunThatWouldTakeHours(t *testing.T) {
	e, err := Parse(t.Context(), "x", []byte(`duration = "700h"`), Options{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err = e.Run(ctx, RunOptions{Progress: func(float64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}

func TestVerdicts(t *testing.T) {
	skipIfShort(t)
	const scene = `
duration = "4s"
seeds = 3
data.rows = 100
workload = [{ name = "early", until = "2s" }, { name = "late", rate = 3_000, from = "2s" }]
strategy = [{ use = ["no-cache"] }, { use = ["lease"], ttl = "never" }]
[[expect]]
`
	for expect, want := range map[string]string{
		`metric = "db_reads"; max = 0`:                                                         "fail ok",
		`strategy = "no-cache"; metric = "db_qps"; min = 1900; max = 2100`:                     "ok",
		`strategy = "no-cache"; metric = "db_qps"; from = "2s"; min = 2900`:                    "ok",
		`strategy = "no-cache"; metric = "db_qps"; until = "2s"; min = 2900`:                   "fail",
		`metric = "requests"; workload = "late"; until = "2s"; max = 0`:                        "ok ok",
		`metric = "latency_p50_ms"; relative_to = "no-cache"; max = 0.2`:                       "ok",
		`metric = "db_reads"; relative_to = "lease"; min = 0`:                                  "fail: lease has zero, so there is no ratio",
		`strategy = "lease"; metric = "write_p99_ms"; max = 1e9`:                               "fail: there was nothing to measure",
		`strategy = "lease"; metric = "stale_age_max_ms"; max = 1`:                             "ok: no read was stale",
		`strategy = "lease"; metric = "stale_age_p99_ms"; min = 1`:                             "fail: no read was stale",
		`strategy = "lease"; metric = "hit_ratio"; workload = "early"; from = "3s"; min = 0.5`: "fail: there was nothing to measure",
	} {
		var got []string
		for _, v := range runWith(t, scene+strings.ReplaceAll(expect, "; ", "\n"), Options{}, RunOptions{}).Expectations {
			got = append(got, strings.TrimSuffix(map[bool]string{true: "ok", false: "fail"}[v.OK]+": "+v.Reason, ": "))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", expect, got, want)
		}
	}
}

func TestAPeakIsJudgedOnItsWorstSeed(t *testing.T) {
	r := runWith(t, "duration = \"1s\"\ndata.rows = 100\n[[expect]]\nmetric = \"latency_max_ms\"\nmax = 1e6", Options{}, RunOptions{})
	if stat := r.Rows[0].Metrics["latency_max_ms"]; *r.Expectations[0].Value != stat.Max || stat.Max == stat.Mean {
		t.Errorf("judged %v of %+v", *r.Expectations[0].Value, stat)
	}
}
