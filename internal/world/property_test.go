package world_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

var trials = flag.Int("trials", 150, "random experiments in each property test")

// A dice writes random pieces of experiment files.
type dice struct{ *rand.Rand }

// pick returns one of the choices that "|" separates.
func (d dice) pick(choices string) string {
	all := strings.Split(choices, "|")
	return all[d.IntN(len(all))]
}

// keys writes each "key = a|b" with one of its values, or leaves it out.
func (d dice) keys(lines ...string) (text string) {
	for _, line := range lines {
		if key, values, _ := strings.Cut(line, " = "); d.IntN(2) == 0 {
			text += key + " = " + d.pick(values) + "\n"
		}
	}
	return text
}

// parameters gives every switch and choice of a table's fields a chance, and shortens its times to suit a short run.
func (d dice) parameters(prefix string, fields schema.Fields) (text string) {
	for _, f := range fields {
		switch n := f.Node(); {
		case n == nil || slices.Contains([]string{"name", "at", "until"}, f.Key):
		case n.Kind == schema.Bool:
			text += d.keys(prefix + f.Key + " = true|false")
		case len(f.Words()) > 1:
			text += d.keys(prefix + f.Key + ` = "` + strings.Join(f.Words(), `"|"`) + `"`)
		case n.Kind == schema.String && strings.HasSuffix(n.Text, "s"):
			text += d.keys(prefix + f.Key + ` = "2ms"|"30ms"|"200ms"`)
		case f.Key == "share":
			text += d.keys("share = 0.3")
		case slices.Contains([]string{"rate", "size", "capacity", "per_client", "threshold"}, f.Key):
			text += d.keys(prefix + f.Key + " = 8|300")
		}
	}
	return text
}

func (d dice) events(kinds ...string) (text string) {
	for range d.IntN(4) {
		kind := world.EventKinds()[d.IntN(len(world.EventKinds()))]
		if len(kinds) > 0 && !slices.Contains(kinds, kind.Name) {
			continue
		}
		at := d.IntN(900)
		text += fmt.Sprintf("[[event]]\nkind = %q\nat = \"%dms\"\n", kind.Name, at)
		if kind.Name != "flush" {
			text += fmt.Sprintf("until = \"%dms\"\n", at+1+d.IntN(400))
		}
		text += d.parameters("", schema.FieldsOf(kind.New()))
	}
	return text
}

func (d dice) strategy() string {
	var use []string
	parameters := d.keys(`ttl = "20ms"|"300ms"|"never"`, `load_from = "primary"`)
	registry := strategies.Builtin()
	for _, i := range d.Perm(len(registry))[:1+d.IntN(7)] {
		if m := registry[i]; m.Design == nil {
			parameters += d.parameters(m.Name+".", schema.FieldsOf(m.New(experiment.DefaultSetup())))
		}
		use = append(use, fmt.Sprintf("%q", registry[i].Name))
	}
	return "[[strategy]]\nuse = [" + strings.Join(use, ", ") + "]\n" + parameters
}

const scene = "duration = \"1s\"\n[data]\nrows = 30\npart = [{ name = \"a\" }, { name = \"b\", size = 50 }]\ngroup_size = 7\n"

func (d dice) experiment() string {
	evictions := schema.FieldsOf(new(world.DefaultConfig().Redis))
	text := scene + d.keys(`start = "cold"`, `value_size_p99 = "9KB"`) +
		"[app]\n" + d.keys("instances = 1|3", `timeout = "5ms"|"60ms"|"never"`, `redis_timeout = "3ms"`, "retries = 2", "retry_budget = 0.1", "db_pool = 1|4", "max_in_flight = 20") +
		"[redis]\n" + d.keys("shards = 3", "max_keys = 12", `max_memory = "30KB"`, `network = "0s"|{ p50 = "1ms", p99 = "9ms" }`, `eviction = "`+strings.Join(evictions[len(evictions)-1].Words(), `"|"`)+`"`) +
		"[db]\n" + d.keys("workers = 2", "queue = 0|5", `network = "1ms"`, `query = "0s"`, "write_failures = 0.2", `replica_lag = "40ms"`) +
		"[queue]\n" + d.keys("duplicates = 0.3", "reorder = 0.3", "consumers = 1", `retry = "20ms"`)
	for range 1 + d.IntN(2) {
		text += "[[workload]]\n" + d.pick("rate = 500|rate = 100\nshape = \"spike\"\npeak_rate = 2000\npeak_from = \"800ms\"|clients = 3\nthink = \"5ms\"") + "\n" +
			d.keys(`kind = "hot-key"|"mass-expiry"`, "writes = 0.05|0.4", "inserts = 0.1", "deletes = 0.05", "external_writes = 0.3", "list_reads = 0.2", `part = "a"|"b"`, "core = true")
	}
	text += d.pick("|[[workload]]\nkind = \"attack\"\nrate = 200\nids = \"" + d.pick("unique|repeated|invalid") + "\"\n|[[workload]]\nbypass = true\nrate = 50\n")
	return text + d.events() + d.strategy()
}

// eachValid runs a check on random experiments, passing over those that are refused.
func eachValid(t *testing.T, write func(dice) string, check func(t *testing.T, cell world.Cell)) {
	t.Helper()
	for trial, valid := 0, 0; valid < *trials && !t.Failed(); trial++ {
		text := write(dice{rand.New(rand.NewPCG(uint64(trial), 0))})
		if cell, err := loadCell(t, text, int64(trial)); err == nil {
			valid++
			if check(t, cell); t.Failed() {
				t.Logf("with seed = %d:\n%s", trial, text)
			}
		} else if trial > 20*(valid+5) {
			t.Fatalf("too few are valid: %v", err)
		}
	}
}

func TestAnyStrategyUnderAnyEvents(t *testing.T) {
	goroutines := runtime.NumGoroutine()
	eachValid(t, dice.experiment, func(t *testing.T, cell world.Cell) {
		outcomes, metric := witnessed(t, cell)
		if again, _ := witnessed(t, cell); !reflect.DeepEqual(outcomes, again) {
			t.Error("the same seed gave another result")
		}
		var failed, degraded, answered, victims float64
		writes := map[int64][]time.Duration{} // by row, then by page from -1 down
		for _, o := range outcomes {
			if o.Writes() {
				writes[o.ID], writes[-1-(o.ID-1)/7] = append(writes[o.ID], o.At), append(writes[-1-(o.ID-1)/7], o.At)
			}
			if o.ID < 1 || o.ID > workloads.MaxRows {
				continue
			}
			switch victims++; {
			case o.Err != nil:
				failed++
			case o.Degraded:
				degraded++
			default:
				answered++
			}
		}
		if float64(len(outcomes)) != metric("requests") || math.Round(metric("goodput")) != answered ||
			victims > 0 && (math.Round(metric("error_ratio")*victims) != failed || math.Round(metric("degraded_ratio")*victims) != degraded) {
			t.Errorf("%d outcomes (%v answered, %v failed, %v degraded) of %v requests", len(outcomes), answered, failed, degraded, metric("requests"))
		}
		if cell.Config.Data.Start == "cold" {
			checkAnswers(t, outcomes, writes, 1+cell.Config.App.Retries)
		}
	})
	for tries := 0; runtime.NumGoroutine() > goroutines; tries++ {
		if time.Sleep(time.Millisecond); tries == 5000 {
			t.Fatalf("%d goroutines leaked", runtime.NumGoroutine()-goroutines)
		}
	}
}

// checkAnswers finds values that no write had attempted. A warm start has writes that no witness sees.
func checkAnswers(t *testing.T, outcomes []world.Outcome, writes map[int64][]time.Duration, attempts int) {
	t.Helper()
	for _, o := range outcomes {
		if o.Writes() || o.Err != nil || o.Degraded {
			continue
		}
		id, begun := o.ID, 0
		if o.Kind == workloads.ReadList {
			id = -1 - (o.ID-1)/7
		}
		for _, at := range writes[id] {
			if at <= o.EndedAt {
				begun += attempts
			}
		}
		isRow := o.ID >= 1 && o.ID <= workloads.MaxRows
		if version := o.Answer.Version; !o.Answer.Has || !isRow && !o.Answer.Null || o.Answer.IsDraft() && begun == 0 || !o.Answer.IsDraft() && version > uint64(1+begun) {
			t.Errorf("%+v, after %d attempts to write", o, begun)
			return
		}
	}
}

// Flushes, evictions, timeouts and outages may cost a filter its use, but never a row.
func TestAFilterNeverTurnsAwayARowThatExists(t *testing.T) {
	turnedAway := 0.0
	eachValid(t, func(d dice) string {
		filter := d.pick("bloom|cuckoo")
		return "duration = \"1s\"\ndata.rows = " + d.pick("20|2500") + "\n" +
			d.keys(`app.timeout = "8ms"`, "redis.max_keys = 10", "redis.shards = 2", "db.workers = 2", "db.write_failures = 0.2", `db.write = { p50 = "4ms", p99 = "90ms" }`) +
			"[[workload]]\nrate = 1500\nwrites = 0.05\ninserts = 0.1\ndeletes = 0.1\n" + d.events("flush", "db-slow", "db-down", "redis-slow", "deploy", "pause") +
			d.pick("|[[event]]\nkind = \"flush\"\nat = \"300ms\"\n") +
			// With no cache and no replica, only the filter can give a wrong answer.
			"[[strategy]]\nuse = [\"no-cache\", \"" + filter + "\"]\n" + d.keys(filter+".capacity = 10", filter+".error_rate = 0.5")
	}, func(t *testing.T, cell world.Cell) {
		_, metric := witnessed(t, cell)
		if turnedAway += metric("filtered"); metric("stale_reads") > 0 {
			t.Errorf("%v rows were turned away", metric("stale_reads"))
		}
	})
	if turnedAway == 0 {
		t.Error("the filters never turned anything away")
	}
}

// This holds if no write fails or times out, beside any mechanism that neither shares an answer nor makes one up.
func TestALeaseKeepsEveryReadFresh(t *testing.T) {
	eachValid(t, func(d dice) string {
		use := `"` + d.pick("write-then-delete|delayed-double-delete|outbox|cdc") + `", "lease"`
		for other := range strings.FieldsSeq("replicas split null-cache ttl-jitter tombstone version-guard hot-key-detect warm-up db-limit delete-retry " + d.pick("xfetch|logical-expiry")) {
			use += d.pick(`|, "` + other + `"`)
		}
		inline := map[bool]string{true: "delayed-double-delete.first = \"after\"\n"}[strings.Contains(use, "double")]
		for _, policy := range []string{"outbox", "cdc"} {
			inline += map[bool]string{true: policy + ".delete_inline = true\n"}[strings.Contains(use, policy)]
		}
		return scene + "[app]\ntimeout = \"never\"\n[redis]\n" + d.keys("shards = 3", "max_keys = 12", `network = { p50 = "1ms", p99 = "9ms" }`) +
			"[[workload]]\nwrites = 0.1\n" + d.keys("inserts = 0.1", "deletes = 0.05", "list_reads = 0.2", `part = "a"`) +
			"[[workload]]\nwrites = 0.1\n" + d.keys(`part = "b"`) + d.events("flush", "pause", "db-slow", "redis-slow", "queue-stall") +
			"[[strategy]]\nuse = [" + use + "]\n" + inline + d.keys(`ttl = "30ms"`, `lease.timeout = "3ms"`)
	}, func(t *testing.T, cell world.Cell) {
		if _, metric := witnessed(t, cell); metric("stale_reads") > 0 {
			t.Errorf("%v stale reads", metric("stale_reads"))
		}
	})
}

func TestWriteBehindLosesNothingWhileRedisAndTheAppAreWell(t *testing.T) {
	eachValid(t, func(d dice) string {
		return "duration = \"1s\"\ndata = { rows = " + d.pick("1|20") + ", group_size = 4 }\n" + d.keys(`redis.network = { p50 = "1ms", p99 = "3ms" }`, "app.instances = 1|9") +
			"[[workload]]\nwrites = " + d.pick("0.05|0.5") + "\n" + strings.ReplaceAll(d.events("deploy", "db-slow", "db-down"), "new_prefix = true", "") +
			"[[strategy]]\nuse = [\"write-behind\"" + d.pick(`|, "lease"|, "xfetch"|, "replicas"`) + "]\nwrite-behind.interval = " + d.pick(`"7ms"|"100ms"`)
	}, func(t *testing.T, cell world.Cell) {
		// With copies, an older write's SET can land on one after the newer write has been committed there.
		if _, metric := witnessed(t, cell); metric("lost_writes")+metric("dirty_reads") > 0 || metric("stale_reads") > 0 && cell.Strategy.KeysPerRow() == 1 {
			t.Errorf("%v lost, %v dirty, %v stale", metric("lost_writes"), metric("dirty_reads"), metric("stale_reads"))
		}
	})
}
