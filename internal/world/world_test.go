package world_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/strategies"
)

// loadCell returns the first cell of an experiment.
func loadCell(t *testing.T, text string, seed int64) (world.Cell, error) {
	e, err := experiment.Load(t.Context(), experiment.File{Path: "test.toml", Text: []byte(text)}, experiment.Options{Registry: append(strategies.Builtin(), wrap, canary)})
	if err != nil {
		return world.Cell{}, err
	}
	p := e.Points[0]
	return world.Cell{Config: p.Config, Strategy: p.Strategies[0].Strategy, Seed: seed, Scopes: []metrics.Scope{p.Scope()}}, nil
}

func cellOf(t *testing.T, text string, seed int64) world.Cell {
	t.Helper()
	cell, err := loadCell(t, text, seed)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return cell
}

// witnessed runs a cell, and returns every request's outcome and the metrics.
func witnessed(t *testing.T, cell world.Cell) (outcomes []world.Outcome, metric func(string) float64) {
	t.Helper()
	cell.Witness = func(o world.Outcome) { outcomes = append(outcomes, o) }
	measured, err := world.Run(cell)
	if err != nil {
		t.Error(err)
		return outcomes, func(string) float64 { return math.NaN() }
	}
	return outcomes, func(name string) float64 { return metrics.Catalog[metrics.Find(name)].Of(measured.Tallies[0]) }
}

// register is one row whose writes take effect in the order of their versions.
var register = porcupine.Model{
	Init: func() any { return uint64(1) },
	Step: func(state, write, version any) (bool, any) {
		if write.(bool) {
			return version == state.(uint64)+1, version
		}
		return version == state, state
	},
}

// A read is fresh exactly when it and the writes are linearizable. Reads are
// checked one at a time, because staleness doesn't ask them to agree with each other.
func TestTheJudgeAgreesWithPorcupine(t *testing.T) {
	stale, fresh := 0, 0
	for _, use := range []string{`"ttl-only"`, `"write-then-delete"`, `"delayed-double-delete"`, `"lock"`, `"lease"`, `"lease", "singleflight"`, `"replicas"`} {
		for seed := range int64(4) {
			outcomes, _ := witnessed(t, cellOf(t, `
duration = "150ms"
data = { rows = 1, start = "cold" }
workload = [{ rate = 1_500, writes = 0.1 }]
strategy = [{ ttl = "40ms", use = [`+use+`] }]`, seed))
			operation := func(o world.Outcome) porcupine.Operation {
				return porcupine.Operation{Input: o.Writes(), Output: o.Answer.Version, Call: int64(o.At), Return: int64(o.EndedAt)}
			}
			var writes []porcupine.Operation
			for _, o := range outcomes {
				if o.Writes() {
					writes = append(writes, operation(o))
				}
			}
			for _, o := range outcomes {
				if o.Writes() {
					continue
				}
				if porcupine.CheckOperations(register, append(slices.Clip(writes), operation(o))) == o.Stale {
					t.Fatalf("%s, seed %d: Porcupine disagrees about %+v", use, seed, o)
				}
				if fresh++; o.Stale {
					stale, fresh = stale+1, fresh-1
				}
			}
		}
	}
	if stale < 200 || fresh < 200 {
		t.Errorf("only %d stale and %d fresh reads were compared", stale, fresh)
	}
}

// The run has enough writes to make the judge forget many times, while some entries stay cached throughout.
func TestStaleAgesMatchTheWholeHistory(t *testing.T) {
	outcomes, metric := witnessed(t, cellOf(t, `
duration = "30s"
data = { rows = 3_000, start = "cold" }
workload = [{ rate = 10_000, writes = 0.7, skew = 1.2 }]
strategy = [{ ttl = "never", use = ["ttl-only"] }]`, 1))
	writes := map[int64][]world.Outcome{} // by row: those that raised its floor, in order of return
	for _, o := range outcomes {
		if earlier := writes[o.ID]; o.Writes() && (earlier == nil || o.Answer.Version > earlier[len(earlier)-1].Answer.Version) {
			writes[o.ID] = append(earlier, o)
		}
	}
	var ages []float64
	for _, o := range outcomes {
		history := writes[o.ID]
		first := sort.Search(len(history), func(i int) bool { return history[i].Answer.Version > o.Answer.Version })
		if !o.Writes() && first < len(history) && history[first].EndedAt < o.At {
			ages = append(ages, float64(o.At-history[first].EndedAt)/1e6)
		}
	}
	slices.Sort(ages)
	if metric("stale_reads") != float64(len(ages)) || metric("stale_age_max_ms") != slices.Max(ages) {
		t.Errorf("%v stale reads up to %v ms, want %d up to %v", metric("stale_reads"), metric("stale_age_max_ms"), len(ages), slices.Max(ages))
	}
	if got, want := metric("stale_age_p50_ms"), ages[len(ages)/2]; got < want*0.999 || got > want*1.002 {
		t.Errorf("median age %v, want %v", got, want)
	}
}

func TestEveryStrategyMeetsTheSameRequests(t *testing.T) {
	var first []world.Outcome
	for _, m := range strategies.Builtin() {
		outcomes, _ := witnessed(t, cellOf(t, fmt.Sprintf(`
duration = "1s"
data = { rows = 100, part = [{ name = "a" }] }
workload = [{ writes = 0.1 }, { kind = "attack" }]
strategy = [{ use = [%q] }]`, m.Name), 1))
		slices.SortFunc(outcomes, func(a, b world.Outcome) int { return int(a.At - b.At) })
		if first == nil {
			first = outcomes
		}
		if !slices.EqualFunc(first, outcomes, func(a, b world.Outcome) bool { return a.Request == b.Request }) {
			t.Errorf("%s met other requests", m.Name)
		}
	}
}

func TestSteadyStateAllocatesNothingPerRequest(t *testing.T) {
	// These keep a record for each write until it commits.
	allocatePerWrite := []string{"set-then-write", "write-behind"}
	for _, m := range strategies.Builtin() {
		if slices.Contains(allocatePerWrite, m.Name) {
			continue
		}
		cell := cellOf(t, fmt.Sprintf(`
duration = "20s"
data = { rows = 1_000, part = [{ name = "a" }] }
workload = [{ rate = 10_000, writes = 0.05 }]
strategy = [{ ttl = "1s", use = [%q] }]`, m.Name), 1)
		var from, until runtime.MemStats
		cell.Pulse = func(now time.Duration) error {
			if now >= 10*time.Second && from.Mallocs == 0 {
				runtime.ReadMemStats(&from)
			} else if now >= 19*time.Second && now < 20*time.Second {
				runtime.ReadMemStats(&until)
			}
			return nil
		}
		if _, err := world.Run(cell); err != nil {
			t.Fatal(err)
		}
		// Pools and maps still reach a new high now and then.
		if allocations := until.Mallocs - from.Mallocs; until.Mallocs == 0 || allocations > 500 {
			t.Errorf("%s: %d allocations in 100,000 requests", m.Name, allocations)
		}
	}
}

func TestMemoryDoesNotGrowWithTheRun(t *testing.T) {
	cell := cellOf(t, `
duration = "200s"
window = "10s"
data.rows = 1_000
workload = [{ rate = 5_000, writes = 0.5 }, { kind = "attack" }]
strategy = [{ ttl = "never", use = ["ttl-only", "null-cache"], null-cache.ttl = "2s" }]`, 1)
	var heaps []uint64
	cell.Pulse = func(now time.Duration) error {
		if now >= time.Duration(40+150*len(heaps))*time.Second {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heaps = append(heaps, stats.HeapAlloc)
		}
		return nil
	}
	if _, err := world.Run(cell); err != nil {
		t.Fatal(err)
	}
	if heaps[1] > heaps[0]+1<<20 {
		t.Errorf("the heap grew from %d to %d bytes", heaps[0], heaps[1])
	}
}
