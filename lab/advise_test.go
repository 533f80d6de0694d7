package lab

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

const besieged = `
duration = "3s"
seeds = 2
data.rows = 500
db = { workers = 8, query = { p50 = "2ms", p99 = "20ms" } }
workload = [{ rate = 1000, writes = 0.1 }, { kind = "attack", rate = 2000, from = "2s", until = "2.5s" }]
expect = [{ metric = "stale_reads", max = 0 }, { metric = "db_peak_qps", max = 700 }]
`

// only returns every built-in mechanism but those named, for Without. Small searches keep the tests quick.
func only(names ...string) []string {
	return slices.DeleteFunc(strategies.Builtin().Names(), func(name string) bool { return name == "write-then-delete" || slices.Contains(names, name) })
}

func adviceFor(t *testing.T, text string, options AdviseOptions, own ...strategies.Mechanism) *results.Advice {
	t.Helper()
	a, err := parse(t, text, Options{Mechanisms: own}).Advise(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if len(a.Passing) > 0 {
		if r := runWith(t, a.Runnable, Options{Mechanisms: own}, RunOptions{}); r.Failed() > 0 || len(r.Expectations) == 0 {
			t.Errorf("the advice fails when it is run: %+v", r.Expectations)
		}
	}
	return a
}

func advised(t *testing.T, a *results.Advice, want string) results.Choice {
	t.Helper()
	if len(a.Passing) == 0 || strings.Join(a.Passing[0].Use, "+") != want {
		t.Fatalf("want %s, got:\n%s%+v", want, a.TOML, a.Closest)
	}
	return a.Passing[0]
}

func nothingPasses(t *testing.T, a *results.Advice) {
	t.Helper()
	if len(a.Passing) > 0 || a.TOML != "" || len(a.Closest) == 0 || len(a.Closest[0].Expectations) == 0 {
		t.Fatalf("want nothing but near misses, got:\n%s%+v", a.TOML, a.Closest)
	}
}

func ttlOf(t *testing.T, c results.Choice) time.Duration {
	t.Helper()
	ttl, err := time.ParseDuration(c.Settings.Text("ttl"))
	if err != nil {
		t.Fatal(err)
	}
	return ttl
}

func TestAdviceCombinesACureForEachExpectation(t *testing.T) {
	skipIfShort(t)
	a := adviceFor(t, besieged, AdviseOptions{})
	if best := a.Passing[0]; len(best.Use) != 3 || best.Use[1] != "lease" || best.Use[2] != "bloom" && best.Use[2] != "cuckoo" {
		t.Errorf("advised %s", a.TOML)
	}
	file := filepath.Join(t.TempDir(), "advice.toml")
	if err := os.WriteFile(file, []byte(a.TOML), 0o600); err != nil {
		t.Fatal(err)
	}
	r := runWith(t, besieged, Options{StrategyFile: file}, RunOptions{})
	if r.Failed() > 0 || r.Rows[0].Metrics["db_peak_qps"].Max != *a.Passing[0].Metrics["db_peak_qps"] {
		t.Errorf("the TOML doesn't give the figures that came with it: %+v", r.Expectations)
	}
	if fresh := a.Passing[0].Confirmations[0]; fresh.Stage != results.StageFresh || *fresh.Metrics["db_qps"] == *a.Passing[0].Metrics["db_qps"] {
		t.Errorf("no fresh seeds: %+v", fresh)
	}
}

func TestAdviceIsTheSameAtAnyJobs(t *testing.T) {
	options := AdviseOptions{Jobs: 1, Without: only("lease", "bloom", "cdc"), TTLs: []time.Duration{time.Minute}}
	one := adviceFor(t, besieged, options)
	advised(t, one, "write-then-delete+lease+bloom")
	if options.Jobs = 5; !reflect.DeepEqual(one, adviceFor(t, besieged, options)) {
		t.Error("five jobs advise something else")
	}
}

// No cache can help: the rows are too many, and the reads even.
const uncacheable = `
duration = "1s"
seeds = 1
data = { rows = 50_000, start = "cold" }
workload = [{ rate = 3000, skew = 0 }]
[[expect]]
metric = "db_qps"
max = 1500
`

func TestRefusingToAnswerWinsOnlyIfTheFileAllowsIt(t *testing.T) {
	skipIfShort(t)
	options := AdviseOptions{Without: only("db-limit", "degrade"), Tests: 30}
	nothingPasses(t, adviceFor(t, uncacheable, options))
	const allow = "[[expect]]\nmax = 0.9\nmetric = "
	advised(t, adviceFor(t, uncacheable+allow+`"error_ratio"`, options), "write-then-delete+db-limit")
	advised(t, adviceFor(t, uncacheable+allow+`"degraded_ratio"`, options), "write-then-delete+db-limit+degrade")
	// Errors that are allowed for a while are not allowed throughout.
	nothingPasses(t, adviceFor(t, uncacheable+allow+`"error_ratio"`+"\nuntil = \"0.5s\"", options))
}

// A denier answers a share of its misses with "not found", without asking the database.
type denier struct {
	Share float64 `key:"share" max:"1"`
}

func (d *denier) Install(s *strategies.Stack) {
	reload := s.Reload
	s.Reload = func(c *strategies.Call) error {
		if !c.Chance(d.Share) {
			return reload(c)
		}
		c.NotFound()
		return nil
	}
}

func TestAUsersMechanismIsTunedButCannotWinByWrongAnswers(t *testing.T) {
	skipIfShort(t)
	deny := strategies.Mechanism{Name: "deny", Layer: strategies.LayerNull, New: func(strategies.Setup) strategies.Settings { return &denier{0.2} }}
	options := AdviseOptions{Without: only(), Tests: 30}
	nothingPasses(t, adviceFor(t, uncacheable, options, deny))
	a := adviceFor(t, uncacheable+"[[expect]]\nmetric = \"wrong_not_found\"\nmax = 3000", options, deny)
	if best := advised(t, a, "write-then-delete+deny"); best.Settings.Text("deny.share") != "0.8" {
		t.Errorf("advised %s", a.TOML)
	}
}

func TestWriteBehindIsAdvisedOnlyIfWritesMayBeLost(t *testing.T) {
	skipIfShort(t)
	const scene = `
duration = "3s"
seeds = 1
workload = [{ kind = "hot-key", rate = 500, writes = 0.5 }]
data.rows = 10
[[expect]]
metric = "db_qps"
max = 50
`
	options := AdviseOptions{Without: only("write-behind"), Tests: 20}
	nothingPasses(t, adviceFor(t, scene, options))
	advised(t, adviceFor(t, scene+"[[expect]]\nmetric = \"lost_writes\"\nmax = 10", options), "write-behind")
}

// Nothing that another service writes is invalidated, so only the TTL ends its staleness.
const unheard = `
duration = "4s"
seeds = 1
data = { rows = 200 }
workload = [{ rate = 500 }, { rate = 20, writes = 1, external_writes = 1, from = "2s" }]
`

func TestARunTooShortForTheTTLDoesNotPassIt(t *testing.T) {
	skipIfShort(t)
	for expect, most := range map[string]time.Duration{`"stale_age_max_ms", max = 30_000`: 30 * time.Second, `"stale_ratio", max = 0.5`: 10 * time.Second} {
		text := unheard + "expect = [{ metric = " + expect + " }]"
		if r := runWith(t, text, Options{}, RunOptions{}); r.Failed() > 0 {
			t.Fatalf("%s: the default TTL should pass so short a run", expect)
		}
		if ttl := ttlOf(t, advised(t, adviceFor(t, text, AdviseOptions{Without: only()}), "write-then-delete")); ttl > most {
			t.Errorf("%s: advised a TTL of %s", expect, ttl)
		}
	}
}

func TestALongTTLDoesNotHideAHerdOrAnAvalanche(t *testing.T) {
	skipIfShort(t)
	const herd = `
duration = "2s"
seeds = 1
data.rows = 1
db.query = "100ms"
workload = [{ kind = "hot-key", rate = 500 }]
expect = [{ metric = "db_peak_qps", max = 100 }]
`
	advised(t, adviceFor(t, herd, AdviseOptions{Without: only("singleflight", "validate")}), "write-then-delete+singleflight")

	const avalanche = `
duration = "4s"
seeds = 1
data.rows = 500
workload = [{ kind = "mass-expiry", rate = 2000, skew = 0 }]
strategy = [{ ttl = "2s" }]
expect = [{ metric = "db_peak_qps", max = 800 }]
`
	if ttl := ttlOf(t, advised(t, adviceFor(t, avalanche, AdviseOptions{Without: only("ttl-jitter")}), "write-then-delete+ttl-jitter")); ttl != 2*time.Second {
		t.Errorf("the avalanche was moved to %s", ttl)
	}
}

func TestAdviceHoldsAtEverySweepPointAndAgainstABaseline(t *testing.T) {
	skipIfShort(t)
	a := adviceFor(t, `
duration = "1s"
seeds = 1
data.rows = 100
workload = [{ rate = 500 }, { kind = "attack" }]
strategy = [{ name = "now" }, { use = ["lock"] }]
sweep = { "workload.attack.ids" = ["invalid", "unique"], "strategy.ttl" = ["1m", "2m"] }
expect = [{ metric = "db_reads", relative_to = "now", max = 0.2 }]
`, AdviseOptions{Without: only("validate", "bloom")})
	if best := advised(t, a, "write-then-delete+bloom"); len(a.Passing) != 1 || len(a.Sweep) != 1 || best.Expectations[0].RelativeTo != "now" || !strings.Contains(a.TOML, `name = "now"`) {
		t.Errorf("advised %s", a.TOML)
	}
}

func TestAdviseRefusesABadQuestionAndStopsWhenAsked(t *testing.T) {
	const claims = `strategy = [{ name = "a" }, { name = "b" }]
expect = [{ strategy = "a", metric = "db_qps", max = 1 }]`
	for _, c := range []struct{ text, without, want string }{{claims, "lock", "needs an objective"}, {besieged, "leese", "did you mean `lease`"}} {
		_, err := parse(t, c.text, Options{}).Advise(t.Context(), AdviseOptions{Without: []string{c.without}})
		if _, input := errors.AsType[InputError](err); !input || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	_, err := parse(t, besieged, Options{}).Advise(ctx, AdviseOptions{Progress: func(results.Stage, int, float64) { cancel() }})
	if cancel(); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

// Fills are so quick and writes so rare that no run has a race.
const calm = `
duration = "1s"
seeds = 1
workload = [{ rate = 200, writes = 0.05, write_keys = "uniform" }]
expect = [{ metric = "stale_age_max_ms", max = 100 }]
`

func TestLuckDoesNotMeetABoundOnStaleness(t *testing.T) {
	skipIfShort(t)
	options := AdviseOptions{Without: only("lease"), TTLs: []time.Duration{time.Minute}}
	a := adviceFor(t, calm, options)
	if best := advised(t, a, "write-then-delete+lease"); best.Explorer["converges"] != "holds" || a.Risk != "" || a.Racy[0].Strategy != "write-then-delete" {
		t.Errorf("%+v, and passed over %+v", best, a.Racy)
	}
	// A lease doesn't help against a lagging replica.
	if best := advised(t, adviceFor(t, calm+`db.replica_lag = "1ms"`, options), "write-then-delete+lease"); best.Settings.Text("load_from") != "primary" {
		t.Errorf("%+v", best)
	}
	for _, options := range []AdviseOptions{{Without: only("lease"), TTLs: options.TTLs, AllowRaces: true}, {Without: only(), TTLs: options.TTLs}} {
		if a = adviceFor(t, calm, options); advised(t, a, "write-then-delete").Explorer["converges"] != "violated" || a.Risk != "converges" {
			t.Errorf("the risk is %q", a.Risk)
		}
	}
}

// The explorer can't prove anything of a mechanism that reads the clock.
func TestAnUnknownVerdictIsNoProof(t *testing.T) {
	skipIfShort(t)
	lease, _ := strategies.Builtin().Find("lease")
	timed := lease
	timed.Name, timed.New = "timed", func(setup strategies.Setup) strategies.Settings {
		return install(func(s *strategies.Stack) {
			settings := lease.New(setup)
			settings.(strategies.Shrinker).Shrink()
			settings.Install(s)
			s.Shape = append(s.Shape, func(c *strategies.Call) { c.Now() })
		})
	}
	options := AdviseOptions{Without: only("lease"), TTLs: []time.Duration{time.Minute}}
	a := adviceFor(t, calm, options, timed)
	if advised(t, a, "write-then-delete+lease"); len(a.Passing) != 1 || a.Risk != "" {
		t.Errorf("advised, at the risk of %q:\n%s", a.Risk, a.TOML)
	}
	// Failing a proof, it is still better than a known race.
	options.Without = only()
	a = adviceFor(t, calm, options, timed)
	if best := advised(t, a, "write-then-delete+timed"); best.Explorer["converges"] != "unknown" || a.Risk != "converges" {
		t.Errorf("the verdicts are %v, and the risk is %q", best.Explorer, a.Risk)
	}
}

// A version guard makes write-through converge, but only while nothing is dropped from the cache.
func TestTheProofCoversEverySweepPointAndListPages(t *testing.T) {
	skipIfShort(t)
	const guarded = `strategy = [{ use = ["write-then-set", "version-guard"], ttl = "1m" }]` + "\n"
	options := AdviseOptions{Without: only("write-then-set", "version-guard"), TTLs: []time.Duration{time.Minute}}
	for more, risk := range map[string]string{
		"":                                     "",
		`sweep."workload.deletes" = [0, 0.01]`: "converges",
		"data.group_size = 10\n" + `sweep."workload.list_reads" = [0, 0.1]`: "converges",
	} {
		if a := adviceFor(t, calm+guarded+more, options); len(a.Passing) == 0 || a.Risk != risk || len(a.Unexplored) != strings.Count(more, "list_reads") {
			t.Errorf("%s: the risk is %q, with %q left out:\n%s", more, a.Risk, a.Unexplored, a.TOML)
		}
	}
}

func TestAShortScreenKeepsALateAttack(t *testing.T) {
	skipIfShort(t)
	a := adviceFor(t, `
duration = "40s"
seeds = 1
data.rows = 100
workload = [{ rate = 10_000 }, { kind = "attack", ids = "invalid", rate = 2000, from = "30s" }]
expect = [{ metric = "db_qps", from = "30s", max = 100 }]
`, AdviseOptions{Without: only("validate"), TTLs: []time.Duration{time.Minute}})
	advised(t, a, "write-then-delete+validate")
	plain := a.Screened[0]
	if load, missed := *plain.Metrics["db_qps"], plain.Expectations[0]; load < 480 || load > 520 || missed.From != "30s" || *missed.Value < 1900 {
		t.Errorf("the attack should have a quarter of the screen at its full rate: %v a second, and %+v", load, missed)
	}
}
