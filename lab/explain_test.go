package lab

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

// busyRows has few rows and slow loads, so that every race comes up within two seconds.
const busyRows = `
duration = "2s"
warmup = "200ms"
seeds = 2
data.rows = 40
db.query = { p50 = "5ms", p99 = "30ms" }
db.write = "1ms"
redis.network = { p50 = "200us", p99 = "3ms" }
`

func onBusyRows(t testing.TB, more, strategy string, set ...string) *Experiment {
	t.Helper()
	if !strings.Contains(more, "workload =") {
		more += "\nworkload = [{ rate = 3000, writes = 0.05 }]"
	}
	e, err := Parse(t.Context(), "busy", []byte(busyRows+more), Options{Strategies: []string{strategy}, Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func explained(t *testing.T, e *Experiment, options ExplainOptions) *Explanation {
	t.Helper()
	x, err := e.Explain(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// In each case a lease, or the like, rules out every cause but those listed.
func TestEachStaleReadIsGivenItsCause(t *testing.T) {
	skipIfShort(t)
	const parts = `data.part = [{ name = "a", size = "1KB" }, { name = "b", size = "1KB" }]
workload = [{ rate = 2000 }, { name = "b", rate = 500, writes = 0.3, part = "b" }]`
	const pages = "data.group_size = 4\nworkload = [{ rate = 3000, writes = 0.05, list_reads = 0.5 }]"
	for _, c := range []struct {
		strategy, set, more string
		causes              []Cause
		shows               string
	}{
		{"write-then-delete", "", "", []Cause{"late fill"}, "after Writer's delete"},
		{"write-then-delete", "", pages, []Cause{"late fill"}, "after Writer's delete"},
		{"split", "", parts, []Cause{"late fill"}, ":b v"},
		{"replicas", "", "", []Cause{"late fill"}, "after Writer's delete"},
		{"write-then-set", "workload.writes=0.3", "", []Cause{"late fill"}, "'s update"},
		{"set-then-write", "", "", []Cause{"late fill"}, "makes the new value"},
		{"delete-before-commit+lease", "", "", []Cause{"late fill"}, "BEGIN"},
		{"lease", "", `event = [{ kind = "lose-deletes", at = "0s", until = "2s", share = 0.2 }]`, []Cause{"lost delete"}, "Writer's delete failed"},
		{"lease", "", `event = [{ kind = "failover", at = "1s", until = "1.001s", lag = "500ms" }]`, []Cause{"lost delete"}, "for good"},
		{"lease", "app.timeout=20ms db.write=25ms", "", []Cause{"lost delete"}, "timed out"},
		{"cdc+lease", "", "", []Cause{"invalidation still on its way"}, "was written"},
		{"outbox+lease", "", "", []Cause{"invalidation still on its way"}, "INSERT outbox"},
		{"mq-update+version-guard", "", "", []Cause{"invalidation still on its way"}, "set-if-newer"},
		{"lease", "db.replica_lag=20ms", "", []Cause{"replica lag"}, "from a replica"},
		{"lease+local-cache", "", "", []Cause{"local copy"}, "from its local cache"},
		{"lease", "strategy.lease.serve_stale=true", "", []Cause{"served stale on purpose"}, "marked"},
		{"ttl-only", "", "", []Cause{"served stale on purpose"}, "leaves the cache alone"},
		{"lease", "strategy.invalidate_lists=false", pages, []Cause{"served stale on purpose"}, "GET page:"},
		{"lease+singleflight", "", "", []Cause{"shared load"}, "shared the v"},
		{"lease", "workload.external_writes=0.5", "", []Cause{"write bypassed the app"}, "Another service"},
		{"write-behind", "", `event = [{ kind = "flush", at = "1.1s" }]`, []Cause{"write not in the database"}, "in Redis alone"},
		{"lease+bloom", "strategy.bloom.on_loss=reject", `event = [{ kind = "flush", at = "1s" }]`, []Cause{"filter lacks the row"}, "BF.EXISTS"},
		{"cdc+singleflight", "", "", []Cause{"invalidation still on its way", "late fill", "shared load"}, ""},
		{"lease", "", "", nil, ""},
	} {
		t.Run(c.strategy+" "+c.set, func(t *testing.T) {
			t.Parallel()
			e := onBusyRows(t, c.more, c.strategy, strings.Fields(c.set)...)
			x, sum := explained(t, e, ExplainOptions{}), 0.0
			var causes []Cause
			for _, count := range x.Causes {
				causes, sum = append(causes, count.Cause), sum+count.StaleReads
			}
			if slices.Sort(causes); !slices.Equal(causes, c.causes) {
				t.Fatalf("the causes are %q, want %q", causes, c.causes)
			}
			r, err := e.Run(t.Context(), RunOptions{})
			if err != nil {
				t.Fatal(err)
			}
			metrics := r.Rows[0].Metrics
			if want := metrics["stale_reads"].Mean; sum != want || x.StaleReads != want {
				t.Errorf("%v stale reads, and causes for %v; a run has %v", x.StaleReads, sum, want)
			}
			if x.Read == nil {
				return
			}
			if drawn := x.Read.Diagram; !strings.Contains(drawn.Text(), c.shows) || len(drawn.Steps) > 20 {
				t.Errorf("want a short diagram with %q:\n%s", c.shows, drawn.Text())
			}
			if oldest := metrics["stale_age_max_ms"]; x.Read.AgeMS != nil && !oldest.AtLeast && math.Abs(*x.Read.AgeMS/oldest.Max-1) > 0.01 {
				t.Errorf("the read drawn is %v ms stale, and a run's oldest %v", *x.Read.AgeMS, oldest.Max)
			}
		})
	}
}

func TestTheOptionsPickTheReadToDraw(t *testing.T) {
	e := onBusyRows(t, "", "cdc+singleflight")
	x := explained(t, e, ExplainOptions{Seed: new(int64(2)), Cause: "late fill", At: new(time.Second)})
	if r := x.Read; !slices.Equal(x.Seeds, []int64{2}) || r.Seed != 2 || r.Cause != "late fill" || r.AtMS < 1000 {
		t.Errorf("got %+v of the seeds %v", r, x.Seeds)
	}
	if first := explained(t, e, ExplainOptions{At: new(time.Second)}).Read; first.AtMS < 1000 || first.AtMS > 1010 {
		t.Errorf("hundreds of reads a second are stale, yet the first after a second came at %v ms", first.AtMS)
	}
	if x := explained(t, e, ExplainOptions{Cause: "replica lag"}); x.Read != nil {
		t.Errorf("there is no replica, but got\n%s", x.Read.Diagram.Text())
	}
}

// The tracer forgets old writes, after some thousands, unless a value that they outdated is still held.
func TestACauseIsRememberedForAsLongAsItsValueIsHeld(t *testing.T) {
	skipIfShort(t)
	const oneLostDelete = `
workload = [{ rate = 30_000, writes = 0.9, skew = 0 }, { name = "cold", rate = 100, skew = 0 }]
event = [{ kind = "lose-deletes", at = "300ms", until = "400ms", share = 1 }]`
	e := onBusyRows(t, oneLostDelete, "lease", "seeds=1", "data.rows=40000", "duration=3s", "db.workers=500", "workload.cold.rate=20000")
	x := explained(t, e, ExplainOptions{At: new(2900 * time.Millisecond)})
	if len(x.Causes) != 1 || !strings.Contains(x.Read.Diagram.Conclusion, "Writer's delete failed") || *x.Read.AgeMS < 2400 {
		t.Errorf("got %+v:\n%s", x.Causes, x.Read.Diagram.Text())
	}
}

// Within the explorer's assumptions no request times out, and each event here is one of its faults.
func TestWhereFreshHoldsNoSimulatedReadIsStale(t *testing.T) {
	skipIfShort(t)
	worlds := map[Fault]string{
		"evict": "redis.max_keys = 15", "failed-write": "db.write_failures = 0.3", "reorder": "queue.reorder = 0.5", "duplicate": "queue.duplicates = 0.5",
		"lost-delete": `event = [{ kind = "lose-deletes", at = "0s", until = "1s", share = 0.2 }]`, "replica-lag": `db.replica_lag = "20ms"`,
		"crash": `event = [{ kind = "crash", at = "500ms", until = "600ms" }]`,
	}
	const inline, deletes = "strategy.cdc.delete_inline=true", "workload.deletes=0.003"
	held, violated := 0, 0
	for _, c := range []struct {
		strategy, set string
		fault         Fault
		maxPause      time.Duration
	}{
		{strategy: "no-cache", fault: "crash"}, {strategy: "lease"}, {strategy: "lease+replicas"}, {strategy: "lease+tombstone"},
		{strategy: "lease+logical-expiry", set: "strategy.ttl=50ms"}, {strategy: "lease+xfetch", set: "strategy.ttl=50ms"},
		{strategy: "lease+null-cache", set: deletes}, {strategy: "lease+bloom"}, {strategy: "lease+delete-retry"},
		{strategy: "write-then-set+version-guard", fault: "failed-write"}, {strategy: "lease", fault: "evict"},
		{strategy: "lease", set: "strategy.lease.timeout=3ms", fault: "lock-expiry"}, {strategy: "tombstone", maxPause: time.Second},
		{strategy: "cdc+lease", set: inline, fault: "reorder"}, {strategy: "cdc+lease", set: inline, fault: "duplicate"},
		// These show that the simulation is able to find a stale read.
		{strategy: "write-then-delete"}, {strategy: "lock"}, {strategy: "lease+singleflight"}, {strategy: "lease+local-cache"}, {strategy: "cdc+lease"},
		{strategy: "lease", fault: "lost-delete"}, {strategy: "lease", fault: "replica-lag"}, {strategy: "write-then-set+version-guard", fault: "evict"},
	} {
		e := onBusyRows(t, worlds[c.fault], c.strategy, strings.Fields("app.timeout=never seeds=3 duration=1s "+c.set)...)
		options := ExploreOptions{Properties: []Property{"fresh"}, Quick: true, MaxPause: c.maxPause}
		if c.fault != "" {
			options.Faults = []Fault{c.fault}
		}
		found, exploreErr := e.Explore(t.Context(), options)
		r, err := e.Run(t.Context(), RunOptions{})
		if err := cmp.Or(exploreErr, err); err != nil {
			t.Fatal(err)
		}
		verdict, stale := found.Rows[0].Verdicts["fresh"], r.Rows[0].Metrics["stale_reads"].Max
		switch name := fmt.Sprint(c); {
		case verdict == Holds && stale == 0:
			held++
		case verdict == Violated && stale > 0:
			violated++
		default:
			t.Errorf("%s: fresh %s, and a simulation has %v stale reads", name, verdict, stale)
		}
	}
	if held != 15 || violated != 8 {
		t.Errorf("fresh holds in %d cases and is violated in %d", held, violated)
	}
}
