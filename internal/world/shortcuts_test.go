package world_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/strategies"
)

// wrapper closes every shortcut, by wrapping a read in nothing.
type wrapper struct{}

func (wrapper) Install(s *strategies.Stack) {
	read := s.Read
	s.Read = func(c *strategies.Call) error { return read(c) }
}

var wrap = strategies.Mechanism{Name: "wrap", New: func(strategies.Setup) strategies.Settings { return wrapper{} }}

// A canaryRelease changes one instance, and not the first.
type canaryRelease struct {
	Hook string `key:"hook" oneof:"door due read"`
}

func (r *canaryRelease) Install(s *strategies.Stack) {
	reject := func(*strategies.Call) error { return strategies.ErrRejected }
	switch {
	case s.Instance != 1:
	case r.Hook == "door":
		s.Door = append(s.Door, reject)
	case r.Hook == "due":
		s.Due = append(s.Due, func(*strategies.Call) strategies.Due { return strategies.RefreshNow })
	default:
		s.Read = reject
	}
}

var canary = strategies.Mechanism{Name: "canary", New: func(strategies.Setup) strategies.Settings { return &canaryRelease{Hook: "door"} }}

// everything returns a line for each thing that the cell measures.
func everything(t *testing.T, cell world.Cell) (lines []string) {
	t.Helper()
	measured, err := world.Run(cell)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range metrics.Catalog {
		lines = append(lines, fmt.Sprint(m.Name, " ", m.Of(measured.Tallies[0]), measured.Timeline.Column(m.Name)))
	}
	return append(lines, fmt.Sprint(measured.HotKeys))
}

// sameEveryWay runs the file as it is, with a witness, for whom every hit takes a worker, and with no shortcut at all.
func sameEveryWay(t *testing.T, write func(dice) string) {
	t.Helper()
	for trial, valid := int64(0), 0; valid < *trials; trial++ {
		text := write(dice{rand.New(rand.NewPCG(uint64(trial), 0))})
		cell, err := loadCell(t, text, trial)
		if err != nil && trial > 20*int64(valid+5) {
			t.Fatalf("too few are valid: %v", err)
		} else if err != nil {
			continue
		}
		valid++
		witnessed, wrapped := cell, cellOf(t, strings.Replace(text, "use = [", `use = ["wrap", `, 1), trial)
		witnessed.Witness = func(world.Outcome) {}
		differs := difference(t, cell, witnessed)
		if differs == "" && difference(t, cell, wrapped) != "" {
			// Two events in one nanosecond may come in either order. A nudge parts them, and hides no fault.
			cell.Config.Redis.Network.P50 += 13 * min(1, cell.Config.Redis.Network.P50)
			wrapped.Config.Redis = cell.Config.Redis
			differs = difference(t, cell, wrapped)
		}
		if differs != "" {
			t.Fatalf("%s\nwith seed = %d:\n%s", differs, trial, text)
		}
	}
}

func difference(t *testing.T, a, b world.Cell) string {
	t.Helper()
	want := everything(t, b)
	for i, line := range everything(t, a) {
		if line != want[i] {
			return line + "\nand the longer way:\n" + want[i]
		}
	}
	return ""
}

func TestShortcutsChangeNoResult(t *testing.T) {
	sameEveryWay(t, func(d dice) string {
		// With delays of zero, requests meet at one instant, where their order is arbitrary.
		text := strings.NewReplacer(`"0s"`, `"30us"`, "rows = 30", "rows = 300").Replace(d.experiment())
		if d.IntN(2) == 0 {
			text, _, _ = strings.Cut(text, "[[strategy]]")
			text += "[[strategy]]\nttl = \"50ms\"\nuse = [\"ttl-jitter\", \"null-cache\"" + d.pick(`]|, "bloom"]|, "cuckoo", "local-cache"]`)
		}
		return text
	})
}

// The trips are long and the rows few, so that much happens to a row while a GET of it is on its way.
func TestLookingAheadChangesNoResult(t *testing.T) {
	sameEveryWay(t, func(d dice) string {
		text := "duration = \"1s\"\n" + d.keys(`window = "3ms"`, `warmup = "301ms"`) +
			"[data]\ngroup_size = 4\npart = [{ name = \"a\" }, { name = \"b\" }]\nrows = " + d.pick("3|40") + "\n" + d.keys(`start = "cold"`, `value_size_p99 = "90KB"`) +
			"[app]\n" + d.keys(`timeout = "3ms"|"9ms"`, `redis_timeout = "2500us"`, "retries = 1", "db_pool = 1") +
			"[redis]\nnetwork = { p50 = \"900us\", p99 = \"4ms\" }\n" + d.keys("shards = 3", "max_keys = 12", `eviction = "exact-lru"|"allkeys-lfu"`, `bandwidth = "100Mbps"`) +
			"[db]\n" + d.keys(`replica_lag = "9ms"`, "write_failures = 0.2")
		for range 1 + d.IntN(2) {
			text += "[[workload]]\nrate = 600\nwrites = 0.1\n" + d.keys("inserts = 0.05", "deletes = 0.05", "external_writes = 0.3", "list_reads = 0.2") + d.pick(`|||part = "a"`) + "\n"
		}
		return text + d.pick("|[[workload]]\nkind = \"attack\"\nrate = 100\nids = \"repeated\"\n") +
			d.events("flush", "failover", "redis-down", "redis-slow", "lose-deletes", "db-slow") + "[[strategy]]\n" + d.keys(`ttl = "20ms"|"never"`) +
			`use = ["` + d.pick("write-then-delete|ttl-only|set-then-write|write-then-set|delete-then-write|cdc|write-behind") + `"` +
			d.pick(`|, "lease"|, "singleflight"|, "lock"`) + d.pick(`|, "null-cache"|, "tombstone"|, "version-guard"`) + "]\n"
	})
}

func TestShortcutsChangeNoResultAtTheEdges(t *testing.T) {
	for name, text := range map[string]string{
		"commands that nobody awaits fill the backlog": `duration = "2500ms"
data.rows = 1000
app = { timeout = "100ms", max_in_flight = 50_000 }
redis = { shards = 2, network = "0s" }
workload = [{ rate = 60_000 }]
event = [{ kind = "redis-down", mode = "hang", shard = 0, at = "100ms", until = "2500ms" }]
strategy = [{ ttl = "never", use = ["write-then-delete"] }]`,
		"a write that has returned commits while a GET is on its way": `duration = "2s"
data.rows = 50
redis = { max_keys = 5, network = { p50 = "1ms", p99 = "4ms" } }
workload = [{ rate = 3000, from = "400ms" }, { rate = 150, writes = 1 }]
strategy = [{ use = ["write-behind"], write-behind.interval = "10ms" }]`,
		"rows share vouchers, and some values are too big for one": `duration = "100ms"
data = { rows = 400_000, big_rows = 3, big_size = "5MB" }
redis = { shards = 4, bandwidth = "unlimited" }
workload = [{ rate = 200_000, skew = 0.6, writes = 0.02 }]
strategy = [{ ttl = "2000h", use = ["write-then-delete"] }]`,
	} {
		wrapped := cellOf(t, strings.Replace(text, "use = [", `use = ["wrap", `, 1), 1)
		if differs := difference(t, cellOf(t, text, 1), wrapped); differs != "" {
			t.Errorf("%s: %s", name, differs)
		}
	}
}

func TestAMechanismOnOneInstanceOfFourSeesAQuarterOfTheReads(t *testing.T) {
	for _, hook := range []string{"door", "due", "read"} {
		cell := cellOf(t, `duration = "4s"
data.rows = 10
workload = [{ rate = 2000 }]
strategy = [{ use = ["canary"], canary.hook = "`+hook+`" }]`, 1)
		measured, err := world.Run(cell)
		if err != nil {
			t.Fatal(err)
		}
		if got := metrics.Catalog[metrics.Find("hit_ratio")].Of(measured.Tallies[0]); math.Abs(got-0.75) > 0.02 {
			t.Errorf("%s: %v of the reads hit", hook, got)
		}
	}
}
