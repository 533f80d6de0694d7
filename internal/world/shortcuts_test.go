package world_test

import (
	"fmt"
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
			`use = ["` + d.pick("write-then-delete|ttl-only|set-then-write|write-then-set|delete-then-write|cdc") + `"` +
			d.pick(`|, "lease"|, "singleflight"|, "lock"`) + d.pick(`|, "null-cache"|, "tombstone"|, "version-guard"`) + "]\n"
	})
}
