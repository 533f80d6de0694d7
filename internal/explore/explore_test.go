package explore

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/strategies"
)

// question reads "a+b key=value ...".
func question(t *testing.T, spec string, extra ...strategies.Mechanism) Question {
	t.Helper()
	words := strings.Fields(spec)
	registry, err := strategies.Builtin().With(extra...)
	if err != nil {
		t.Fatal(err)
	}
	options := experiment.Options{Strategies: words[:1], Registry: registry}
	for _, setting := range words[1:] {
		options.Set = append(options.Set, "strategy."+setting)
	}
	text := `data.part = [{ name = "a", size = "1KB" }, { name = "b", size = "1KB" }]`
	e, err := experiment.Load(t.Context(), experiment.File{Path: "test", Text: []byte(text)}, options)
	if err != nil {
		t.Fatal(err)
	}
	return Question{Name: words[0], Strategy: e.Points[0].Strategies[0].Strategy, Properties: Properties}
}

func answer(t *testing.T, q Question) *Answer {
	t.Helper()
	a, err := Explore(t.Context(), q)
	if err != nil {
		t.Fatalf("%s %v: %v", q.Name, q.Faults, err)
	}
	return a
}

func scene(readers, writers int, place Place, more ...string) []Scene {
	s := Scene{readers, writers, place, Empty, Update}
	for _, word := range more {
		if Start(word) == Cached || Start(word) == Due {
			s.Start = Start(word)
		} else {
			s.Write = Write(word)
		}
	}
	return []Scene{s}
}

func faults(fault Fault) []Fault {
	if fault == "" {
		return nil
	}
	return []Fault{fault}
}

// These verdicts are those of independent explorers.
func TestTheKnownVerdicts(t *testing.T) {
	for _, c := range []struct {
		strategy         string
		fault            Fault
		converges, fresh Verdict
	}{
		{"delete-then-write", "", Violated, Violated},
		{"write-then-delete", "", Violated, Violated},
		{"write-then-set", "", Violated, Violated},
		{"delayed-double-delete", "", Violated, Violated},
		{"write-then-delete+lock", "", Violated, Violated},
		{"write-then-delete+lease", "", Holds, Holds},
		{"write-then-delete+lease+singleflight", "", Holds, Violated},
		{"write-then-delete+lease+replicas", "", Holds, Holds},
		{"write-then-delete+lease+logical-expiry", "", Holds, Holds},
		{"cdc", "", Violated, Violated},
		{"cdc+lease", "", Holds, Violated},
		{"mq-update+version-guard", "", Holds, Violated},
		{"mq-update+version-guard", Evict, Violated, Violated},
	} {
		q := question(t, c.strategy)
		q.Faults, q.Properties = faults(c.fault), []Property{Converges, Fresh}
		if got := answer(t, q).Verdicts; got[Converges] != c.converges || got[Fresh] != c.fresh {
			t.Errorf("%s %s: got %v, want %s and %s", c.strategy, c.fault, got, c.converges, c.fresh)
		}
	}
}

// Each fault and each property has a case in which it decides the verdict.
func TestEachFaultBreaksWhatItShould(t *testing.T) {
	for _, c := range []struct {
		strategy string
		fault    Fault
		property Property
		scenes   []Scene
	}{
		{"lease", LostDelete, Converges, nil},
		{"write-then-set+version-guard", LostDelete, Converges, nil},
		{"lease+local-cache", LostNotice, Converges, scene(1, 1, Apart)},
		{"lease", Crash, Converges, nil},
		{"lease", ReplicaLag, Converges, nil},
		{"lock", Evict, SingleLoad, nil},
		{"lock", LockExpiry, SingleLoad, nil},
		{"set-then-write", FailedWrite, Committed, nil},
		{"write-behind", Crash, Committed, scene(1, 1, Apart)},
		{"write-then-set+version-guard", Evict, Monotonic, nil},
		{"cdc+lease cdc.action=update", Reorder, Converges, nil},
		{"cdc+lease cdc.action=update", Duplicate, Converges, nil},
		{"lease+local-cache local-cache.clear_on_reconnect=false", Disconnect, Converges, scene(1, 1, Apart)},
		{"lease+bloom bloom.on_loss=reject", Evict, Fresh, scene(1, 0, Apart)},
	} {
		q := question(t, c.strategy)
		q.Properties, q.Scenes = []Property{c.property}, c.scenes
		without := answer(t, q).Verdicts[c.property]
		q.Faults = faults(c.fault)
		if with := answer(t, q).Verdicts[c.property]; without != Holds || with != Violated {
			t.Errorf("%s: %s %s without %s, and %s with it", c.strategy, c.property, without, c.fault, with)
		}
	}
}

// A mechanism that waits for traffic, or for time to pass, must not hide a race by doing so.
func TestThresholdsHideNoRace(t *testing.T) {
	for _, strategy := range []string{
		"lease+singleflight+rate-limit rate-limit.rate=1", "lease+singleflight+key-limit key-limit.rate=1",
		"lease+local-cache+hot-key-detect", "lease+local-cache",
	} {
		q := question(t, strategy)
		q.Properties, q.Quick = []Property{Fresh}, true
		if got := answer(t, q).Verdicts[Fresh]; got != Violated {
			t.Errorf("%s: fresh %s", strategy, got)
		}
	}
}

func TestADelayIsEnoughOnlyIfPausesAreShorter(t *testing.T) {
	for _, c := range []struct {
		strategy string
		fault    Fault
		pause    time.Duration
		want     Verdict
	}{
		{"delayed-double-delete", "", 499 * time.Millisecond, Holds},
		{"delayed-double-delete", "", 501 * time.Millisecond, Violated},
		{"delayed-double-delete delayed-double-delete.via=timer", "", 499 * time.Millisecond, Holds},
		{"delayed-double-delete delayed-double-delete.via=timer", "", 501 * time.Millisecond, Violated},
		{"delayed-double-delete delayed-double-delete.via=sleep delayed-double-delete.delay=2s", "", time.Second, Holds},
		// The replica's lag and the reader's pause add up.
		{"delayed-double-delete", ReplicaLag, 240 * time.Millisecond, Holds},
		{"delayed-double-delete", ReplicaLag, 260 * time.Millisecond, Violated},
		{"tombstone", "", 1999 * time.Millisecond, Holds},
		{"tombstone", "", 2001 * time.Millisecond, Violated},
		{"tombstone", Evict, time.Second, Violated},
		{"delayed-double-delete+db-limit db-limit.concurrency=100", "", 499 * time.Millisecond, Holds},
		{"write-then-delete", "", time.Millisecond, Violated},
	} {
		q := question(t, c.strategy)
		q.Properties, q.Faults, q.MaxPause, q.Scenes = []Property{Converges}, faults(c.fault), c.pause, slices.Concat(scene(2, 1, Apart), scene(2, 1, Shared))
		if got := answer(t, q).Verdicts[Converges]; got != c.want {
			t.Errorf("%s %s with pauses up to %s: got %s, want %s", c.strategy, c.fault, c.pause, got, c.want)
		}
	}
}

// trickyStrategies use memory, tasks, notices, jobs, drafts or choices, or nearly hold.
var trickyStrategies = []string{
	"lease", "lease lease.serve_stale=true", "lease+singleflight", "lease+singleflight singleflight.recheck=true", "lock", "lease+replicas",
	"lease+logical-expiry", "xfetch", "lease+tombstone", "lease+breaker", "lease+delete-retry", "lease+warm-up", "lease+split", "lease+null-cache",
	"lease+bloom", "lease+cuckoo cuckoo.place=local", "lease+local-cache", "lease+local-cache local-cache.invalidation=tracking",
	"lease+local-cache local-cache.guard_fills=false", "lease+local-cache local-cache.order=local-first", "lease+local-cache local-cache.refresh_after=1s",
	"lease+local-cache+hot-key-detect", "cdc+lease", "outbox+lease", "mq-update+version-guard", "set-then-write", "write-behind",
	"delayed-double-delete delayed-double-delete.via=timer", "no-cache",
}

var thorough = flag.Bool("thorough", false, "compare the pruned and the full search on larger scenes, which takes minutes")

// outcomes returns the verdicts, and every way in which the stores can come to rest.
func outcomes(t *testing.T, q Question) map[string]bool {
	t.Helper()
	found := map[string]bool{}
	q.atRest = func(s *state) {
		values := []string{"db " + story.Value(s.truth.view.row)}
		for _, k := range s.redis.view {
			values = append(values, fmt.Sprint(k.Key, story.Value(k.Entry), k.Token != 0))
		}
		for _, in := range s.instances {
			for _, h := range in.memory.holds {
				values = append(values, fmt.Sprint("local", h.key, story.Value(h.entry)))
			}
		}
		slices.Sort(values)
		found[strings.Join(values, ", ")] = true
	}
	a := answer(t, q)
	for p, verdict := range a.Verdicts {
		found[fmt.Sprint(p, " ", verdict)] = true
	}
	if a.CutShort != "" {
		t.Errorf("%v, %v: %s", q.Faults, q.Scenes, a.CutShort)
	}
	return found
}

func comparePruning(t *testing.T, q Question, less pruning) {
	t.Helper()
	pruned := outcomes(t, q)
	q.pruning = less
	for outcome := range outcomes(t, q) {
		if !pruned[outcome] {
			t.Errorf("%v, %v: the pruned search misses %q", q.Faults, q.Scenes, outcome)
		}
		delete(pruned, outcome)
	}
	if len(pruned) > 0 {
		t.Errorf("%v, %v: only the pruned search finds %v", q.Faults, q.Scenes, pruned)
	}
}

func TestTheShortcutsChangeNoOutcome(t *testing.T) {
	for i, strategy := range trickyStrategies {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			q, scenes := question(t, strategy), [][]Scene{scene(2, 0, Shared), scene(1, 1, Apart, "due"), scene(1, 1, Apart, "insert")}
			if *thorough {
				scenes = append(scenes, scene(2, 1, Shared), scene(2, 1, ByRole), scene(2, 1, Apart), scene(1, 2, Apart, "cached", "delete"))
			} else if strategy == "lease+local-cache" || strings.Contains(strategy, "singleflight") {
				scenes = append(scenes, scene(2, 1, Places[1+i%2]))
			}
			for _, q.Scenes = range scenes {
				comparePruning(t, q, pruning{noShortcuts: true})
			}
			for n, fault := range Faults {
				if q.Faults, q.Scenes = faults(fault), scene(1, 1, Places[(i+n)%2]); *thorough || (i+n)%3 == 0 {
					comparePruning(t, q, pruning{noShortcuts: true})
				}
			}
		})
	}
}

func TestTheShortcutsChangeNoOutcomeWithBoundedPauses(t *testing.T) {
	for _, strategy := range []string{
		"delayed-double-delete", "delayed-double-delete delayed-double-delete.via=timer", "delayed-double-delete delayed-double-delete.via=sleep",
		"tombstone+singleflight tombstone.hold=500ms", "delayed-double-delete+local-cache",
	} {
		q := question(t, strategy)
		for _, q.MaxPause = range []time.Duration{300 * time.Millisecond, 600 * time.Millisecond} {
			q.Scenes = scene(1, 1, Shared)
			comparePruning(t, q, pruning{noShortcuts: true})
		}
	}
}

func TestTryingEveryScheduleToItsEndChangesNoOutcome(t *testing.T) {
	for _, strategy := range trickyStrategies {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			q, scenes := question(t, strategy), [][]Scene{scene(1, 1, Shared), scene(1, 1, Apart, "due")}
			if small, _ := q.Strategy.OnOneRow(1); len(small.Stack(0).Jobs) > 0 {
				t.Skip("a job's schedules are too many, and a poller's have no end")
			}
			if strategy == "set-then-write" || *thorough && strategy == "lease" {
				scenes = append(scenes, scene(2, 1, Shared))
			}
			for _, q.Scenes = range scenes {
				comparePruning(t, q, pruning{noMemory: true})
			}
		})
	}
	q := question(t, "lease")
	q.Scenes = scene(1, 1, Apart)
	comparePruning(t, q, pruning{noMemory: true, noShortcuts: true})
}

func TestASearchThatIsCutShortNeverSaysHolds(t *testing.T) {
	for reason, limit := range map[string]func(*Question){
		"1ns":          func(q *Question) { q.Timeout = time.Nanosecond },
		"of memory":    func(q *Question) { q.MaxBytes = 1 << 20 },
		"5,000 states": func(q *Question) { q.MaxStates = 5000 },
	} {
		q := question(t, "lease")
		q.Scenes = scene(MostRequests, MostRequests, Apart)
		limit(&q)
		a := answer(t, q)
		if a.Verdicts[Converges] != Unknown || strings.Contains(fmt.Sprint(a.Verdicts), string(Holds)) || !strings.Contains(a.CutShort, reason) {
			t.Errorf("%s: got %v, because %s", reason, a.Verdicts, cmp.Or(a.CutShort, "of nothing"))
		}
	}
}
