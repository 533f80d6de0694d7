package results

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

func mustCompare(t *testing.T, old, latest *Summary, metrics ...string) *Comparison {
	t.Helper()
	c, err := Compare(old, latest, CompareOptions{Metrics: metrics})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestOutcomes(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		metric      string
		old, latest []float64
		want        Outcome
	}{
		{"db_qps", []float64{100, 110, 120}, []float64{100, 110, 120}, Same},
		{"db_qps", []float64{100, 110, 120}, []float64{130, 100, 125}, Noise},
		{"db_qps", []float64{100, 110, 120}, []float64{102, 112, 122.1}, Small},
		{"db_qps", []float64{100, 110, 120}, []float64{110, 121, 131}, Worse},
		{"db_qps", []float64{110, 121, 131}, []float64{100, 110, 120}, Better},
		{"hit_ratio", []float64{0.999, 0.9991, 0.9992}, []float64{0.998, 0.9981, 0.9983}, Worse},
		{"goodput", []float64{100, 101, 102}, []float64{80, 82, 82}, Worse},
		{"db_peak_qps", []float64{100, 110}, []float64{110, 120}, Unsure},
		// Bursts of very different sizes, which Student's interval takes for noise.
		{"stale_ratio", []float64{0, 0, 0}, []float64{0.001, 0.03, 0.002}, Worse},
		{"stale_ratio", []float64{0, 0, 0}, []float64{0, 0.03, 0}, Unsure},
		{"stale_ratio", []float64{0, 0, 0, 0, 0}, []float64{0, 0.014, 0.01, 0.0014, 0.0088}, Worse},
		{"lost_writes", []float64{0, 0, 0, 0, 0}, []float64{0, 9, 0, 1, 2}, Worse},
		{"hit_ratio", []float64{nan, nan, nan}, []float64{nan, 0.5, nan}, Lacking},
		{"stale_age_max_ms", []float64{1, nan, nan}, []float64{nan, 500, nan}, Unsure},
	} {
		got := mustCompare(t, summaryOf(c.metric, 1, c.old), summaryOf(c.metric, 1, c.latest))
		if outcome := got.Rows[0].Metrics[c.metric].Outcome; outcome != c.want || got.Regressed != (c.want == Worse) {
			t.Errorf("%s from %v to %v: %s, want %s", c.metric, c.old, c.latest, outcome, c.want)
		}
	}
}

func TestAFaultFromNowhereNeverPasses(t *testing.T) {
	none, rare := []float64{0, 0, 0, 0, 0}, []float64{0, 0, 1, 0, 0}
	for _, metric := range []string{"stale_ratio", "lost_writes", "dirty_reads", "wrong_not_found", "error_ratio"} {
		if c := mustCompare(t, summaryOf(metric, 1, none), summaryOf(metric, 1, rare)); c.OK || !c.Undecided {
			t.Errorf("%s: %+v", metric, c)
		}
		if !mustCompare(t, summaryOf(metric, 1, none, rare), summaryOf(metric, 1, rare, none)).OK {
			t.Errorf("%s: a fault that goes as it comes is noise", metric)
		}
	}
}

func TestNoStaleReadIsAStaleAgeOfZero(t *testing.T) {
	nan, age := math.NaN(), "stale_age_max_ms"
	old, latest := summaryOf(age, 1, []float64{nan, nan, nan, nan, nan}), summaryOf(age, 1, []float64{nan, 8000, 3000, 500, 1000})
	old.Rows[0].Metrics["stale_reads"] = &Stat{}
	want := NewStat(metricNamed(age), []float64{0, 8000, 3000, 500, 1000})
	for _, kept := range []bool{true, false} {
		if !kept {
			latest.FirstSeed, latest.Rows[0].Metrics[age].BySeed = nil, nil
		}
		c := mustCompare(t, old, latest, age)
		if got := c.Rows[0].Metrics[age]; *got.Old != 0 || *got.New != want.Mean || math.Abs(*got.Difference.High-*want.High) > 1e-6 || c.OK || kept && got.Outcome != Worse {
			t.Errorf("with by_seed %v: %+v, up to %v", kept, got, *got.Difference.High)
		}
	}
}

func TestALoneSeedNeverPassesAChangeThatItCannotJudge(t *testing.T) {
	for _, c := range []struct {
		seed                 int64
		load                 float64
		regressed, undecided bool
	}{{1, 103, false, false}, {1, 60, false, false}, {1, 140, false, true}, {1, 300, true, false}, {2, 300, false, true}} {
		got := mustCompare(t, summaryOf("db_qps", 1, []float64{100}), summaryOf("db_qps", c.seed, []float64{c.load}))
		if got.Regressed != c.regressed || got.Undecided != c.undecided || got.OK != (!c.regressed && !c.undecided) {
			t.Errorf("%+v: regressed %v, undecided %v", c, got.Regressed, got.Undecided)
		}
	}
}

func TestManyNoisyRowsAreNoRegressionAndHideNone(t *testing.T) {
	const trials, rows = 200, 60
	random := rand.New(rand.NewPCG(3, 4))
	for name, draw := range map[string]func() float64{
		"normal": func() float64 { return 1000 + 100*random.NormFloat64() },
		"skewed": func() float64 { return math.Exp(random.NormFloat64()) },
		"bursty": func() float64 { return float64(random.IntN(2)) * math.Exp(random.NormFloat64()) },
	} {
		side := func(added float64) *Summary {
			values := make([][]float64, rows)
			for i := range values {
				values[i] = []float64{draw(), draw(), draw(), draw(), draw()}
			}
			for seed := range values[0] {
				values[0][seed] += added
			}
			return summaryOf("db_qps", 1, values...)
		}
		alarms, found := 0, 0
		for range trials {
			if mustCompare(t, side(0), side(0)).Regressed {
				alarms++
			}
			if mustCompare(t, side(0), side(1500)).Rows[0].Metrics["db_qps"].Outcome == Worse {
				found++
			}
		}
		if alarms > trials/20 || found < trials*19/20 {
			t.Errorf("%s: %d false alarms, and %d regressions found, in %d", name, alarms, found, trials)
		}
	}
}

// Of many rows of small counts, some have the same count in every seed.
func TestSeedsThatAgreeByChanceAreNoRegression(t *testing.T) {
	const trials, rows = 100, 240
	random := rand.New(rand.NewPCG(5, 6))
	side := func(added float64) *Summary {
		values := make([][]float64, rows)
		for i := range values {
			count := distuv.Poisson{Lambda: 2 + float64(i)/rows, Src: random}
			values[i] = []float64{10 + count.Rand(), 10 + count.Rand(), 10 + count.Rand()}
		}
		floats.AddConst(added, values[0])
		return summaryOf("db_qps", 1, values...)
	}
	alarms, found := 0, 0
	for range trials {
		if mustCompare(t, side(0), side(0), "db_qps").Regressed {
			alarms++
		}
		if mustCompare(t, side(0), side(40), "db_qps").Rows[0].Metrics["db_qps"].Outcome == Worse {
			found++
		}
	}
	if alarms > trials/20 || found < trials*19/20 {
		t.Errorf("%d false alarms, and %d regressions found, in %d", alarms, found, trials)
	}
}

func TestNeverRecoveringIsARegression(t *testing.T) {
	old, latest := summaryOf("recovery_s", 1, []float64{1, 2}), summaryOf("recovery_s", 1, []float64{1, math.Inf(1)})
	latest.Rows[0].NeverRecovers = true
	if !mustCompare(t, old, latest).Regressed || mustCompare(t, latest, old).Count(Better) != 1 || !mustCompare(t, latest, latest).OK {
		t.Error("never must be worse than any time, and no worse than never")
	}
}

func TestRowsAndExpectationsMatchByMeaning(t *testing.T) {
	old, latest := summaryOf("db_qps", 1, []float64{1, 2}, []float64{8, 9}), summaryOf("db_qps", 1, []float64{8, 9}, []float64{1, 2})
	latest.Rows[0].Strategy, latest.Rows[1].Strategy = "b", "a"
	for i := range old.Rows {
		old.Rows[i].Params, latest.Rows[i].Params = Params{"ttl": []byte(`"1m"`)}, Params{"ttl": []byte(`"60s"`)}
	}
	old.Expectations = []Verdict{{Expectation: 1, Strategy: "b", Metric: "db_qps", Max: new(5.0)}, {Expectation: 2, Strategy: "a", Metric: "db_qps", Max: new(5.0), OK: true}}
	latest.Expectations = []Verdict{{Expectation: 7, Strategy: "b", Metric: "db_qps", Max: new(5.0)}}
	if c := mustCompare(t, old, latest); !c.OK || c.Count(Same) != 2 || len(c.Dropped) != 1 {
		t.Errorf("%+v", c)
	}
	latest.Expectations = append(latest.Expectations, Verdict{Strategy: "a", Metric: "evicted_keys", Max: new(5.0)})
	if c := mustCompare(t, old, latest); len(c.NewlyFailing) != 1 {
		t.Errorf("a new expectation that fails: %+v", c)
	}
	if latest.Live = new(Live); !mustCompare(t, old, latest).OK {
		t.Error("what a live run can't measure is no regression")
	}
}
