package results

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/cachelab/internal/metrics"
)

func metricNamed(name string) metrics.Metric { return metrics.Catalog[metrics.Find(name)] }

// summaryOf has a strategy, "a" and on, for each list of values by seed.
func summaryOf(metric string, firstSeed int64, strategies ...[]float64) *Summary {
	s := &Summary{Format: Format, Seeds: len(strategies[0]), FirstSeed: &firstSeed}
	for i, values := range strategies {
		s.Rows = append(s.Rows, Row{Strategy: string(rune('a' + i)), Metrics: Metrics{metric: NewStat(metricNamed(metric), values)}})
	}
	return s
}

func TestPairingFindsWhatTheSeedsWouldHide(t *testing.T) {
	s := summaryOf("db_qps", 1, []float64{100, 200, 300, 400, 500}, []float64{101, 202, 303, 404, 505})
	s.SetBaseline("a")
	d, margin := s.Baseline.Rows[0].Metrics["db_qps"], 2.776445*math.Sqrt(2.5/5) // t for 4 degrees of freedom, from tables
	if !d.Paired || d.Noise || d.Mean != 3 || math.Abs(*d.High-3-margin) > 1e-6 || math.Abs(3-*d.Low-margin) > 1e-6 {
		t.Errorf("%+v, from %v to %v", d, *d.Low, *d.High)
	}
	s.FirstSeed = nil
	if d := s.Difference("db_qps", &s.Rows[0], &s.Rows[1]); d.Paired || !d.Noise {
		t.Errorf("unpaired: %+v", d)
	}
}

func TestUnpairedIntervalsAreWelchs(t *testing.T) {
	a, b := summaryOf("db_qps", 1, []float64{11, 12, 13, 14, 15}), summaryOf("db_qps", 6, []float64{21, 22, 23, 24, 25})
	d := differ(metricNamed("db_qps"), sample{a.Rows[0].Metrics["db_qps"], a}, sample{b.Rows[0].Metrics["db_qps"], b})
	// Equal variances of 2.5 leave 8 degrees of freedom, and a standard error of 1.
	if d.Paired || math.Abs(*d.High-10-2.306004) > 1e-6 {
		t.Errorf("%+v, up to %v", d, *d.High)
	}
}

func TestSeedsWithoutAValueAreNotPairedWithOthers(t *testing.T) {
	nan := math.NaN()
	s := summaryOf("stale_age_max_ms", 1, []float64{1, nan, 3, 5}, []float64{2, nan, 5, 6}, []float64{nan, 2, 5, 6})
	if !s.Difference("stale_age_max_ms", &s.Rows[0], &s.Rows[1]).Paired || s.Difference("stale_age_max_ms", &s.Rows[0], &s.Rows[2]).Paired {
		t.Error("only the same seeds can be paired")
	}
}

func TestIntervalsOfDifferencesCoverTheTruth(t *testing.T) {
	const trials, truth = 4000, 7.0
	for name, c := range map[string]struct {
		n, m   int
		paired bool
	}{"paired": {3, 3, true}, "unpaired": {5, 8, false}, "a lone seed": {5, 1, false}} {
		random, covered := rand.New(rand.NewPCG(1, 2)), 0
		for range trials {
			from, to, firstSeed := make([]float64, c.n), make([]float64, c.m), int64(100)
			for i := range from {
				from[i] = 1000 + 10*random.NormFloat64()
			}
			for i := range to {
				if to[i] = 1000 + truth + 10*random.NormFloat64(); c.paired {
					to[i], firstSeed = from[i]+truth+random.NormFloat64(), 1
				}
			}
			a, b := summaryOf("db_qps", 1, from), summaryOf("db_qps", firstSeed, to)
			if d := differ(metricNamed("db_qps"), sample{a.Rows[0].Metrics["db_qps"], a}, sample{b.Rows[0].Metrics["db_qps"], b}); *d.Low <= truth && truth <= *d.High {
				covered++
			}
		}
		if share := float64(covered) / trials; math.Abs(share-0.95) > 0.012 {
			t.Errorf("%s: covered %v", name, share)
		}
	}
}

func TestAnUnseenFaultIsBoundedInBursts(t *testing.T) {
	r := Row{Metrics: Metrics{"writes": {Mean: 600}, "stale_ratio": {}, "error_ratio": {}, "dirty_reads": {Max: 1}}}
	r.BoundUnseen(5, 20*time.Second)
	stale, errors := r.Metrics["stale_ratio"].Unseen, r.Metrics["error_ratio"].Unseen
	// At the bound, 3,000 writes or 100 seconds pass without a burst one time in 20.
	if stale.Per != "write" || math.Abs(math.Exp(-stale.Bursts*3000)-0.05) > 1e-12 || errors.Per != "second" || math.Abs(math.Exp(-errors.Bursts*100)-0.05) > 1e-12 {
		t.Errorf("%+v, %+v", stale, errors)
	}
	if r.Metrics["dirty_reads"].Unseen != nil {
		t.Error("a fault that was seen has a bound")
	}
}
