package lab

import (
	"errors"
	"runtime"
	"testing"
	"time"

	"example.com/cachelab/strategies"
)

func strategiesNamed(tb testing.TB, options Options, names ...string) *Experiment {
	tb.Helper()
	options.Strategies = names
	e, err := Strategies(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	return e
}

// timeSearches explores each case once in each round, and reports the slowest. None may be cut short.
func timeSearches(b *testing.B, names []string, cases func(name string) []ExploreOptions) {
	var slowest time.Duration
	var which ExploreRow
	for b.Loop() {
		slowest = 0
		for _, name := range names {
			for _, options := range cases(name) {
				runtime.GC()
				began := time.Now()
				found, err := strategiesNamed(b, Options{}, name).Explore(b.Context(), options)
				if err != nil || found.Rows[0].CutShort != "" {
					b.Fatal(name, options, found, err)
				}
				if took := time.Since(began); took > slowest {
					slowest, which = took, found.Rows[0]
				}
			}
		}
	}
	b.ReportMetric(slowest.Seconds(), "slowest-s")
	b.Logf("the slowest is %s %v, with %d states: %s", which.Strategy, which.Faults, which.States, which.Scenes[0])
}

func singleMechanisms() (names []string) {
	for _, m := range strategies.Builtin() {
		if m.Design == nil {
			names = append(names, m.Name)
		}
	}
	return names
}

func BenchmarkExploreDefaultScene(b *testing.B) {
	scenes := map[string][]ExploreOptions{}
	found, err := strategiesNamed(b, Options{}, singleMechanisms()...).Explore(b.Context(), ExploreOptions{Properties: []Property{"fresh"}})
	if err != nil {
		b.Fatal(err)
	}
	for _, row := range found.Rows {
		for _, scene := range row.Scenes {
			scenes[row.Strategy] = append(scenes[row.Strategy], ExploreOptions{Scenes: []Scene{scene}})
		}
	}
	timeSearches(b, singleMechanisms(), func(name string) []ExploreOptions { return scenes[name] })
}

func BenchmarkExploreThreeReadersTwoWriters(b *testing.B) {
	with := func(faults ...Fault) func(string) []ExploreOptions {
		return func(string) (cases []ExploreOptions) {
			for _, fault := range faults {
				cases = append(cases, ExploreOptions{Scenes: []Scene{{Readers: 3, Writers: 2}}, Faults: []Fault{fault}})
			}
			return cases
		}
	}
	b.Run("EachFault", func(b *testing.B) {
		timeSearches(b, []string{"write-then-delete", "lease", "cdc+lease"}, with(Faults()...))
	})
	b.Run("EachMechanism", func(b *testing.B) { timeSearches(b, singleMechanisms(), with("evict")) })
}

func BenchmarkExploreMatrix(b *testing.B) {
	for b.Loop() {
		options := MatrixOptions()
		options.Jobs = 2
		found, err := strategiesNamed(b, Options{}).Explore(b.Context(), options)
		if err != nil {
			b.Fatal(err)
		}
		var states, unknown int64
		for _, row := range found.Rows {
			if states += row.States; row.CutShort != "" {
				unknown++
			}
		}
		b.ReportMetric(float64(states), "states")
		b.ReportMetric(float64(unknown), "unknown-cells")
	}
}

// Explain runs each seed twice, and the second time follows every row that had a stale read.
func BenchmarkExplainAgainstRun(b *testing.B) {
	for _, strategy := range []string{"write-then-delete", "cdc", "ttl-only"} {
		b.Run(strategy, func(b *testing.B) {
			e, err := Load(b.Context(), "reference", Options{Strategies: []string{strategy}, Seeds: 1})
			var running, explaining time.Duration
			for b.Loop() && err == nil {
				began := time.Now()
				_, runErr := e.Run(b.Context(), RunOptions{})
				ran := time.Now()
				_, err = e.Explain(b.Context(), ExplainOptions{})
				running, explaining, err = running+ran.Sub(began), explaining+time.Since(ran), errors.Join(err, runErr)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(explaining)/float64(running), "x-run")
		})
	}
}
