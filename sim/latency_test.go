package sim

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestSamplersMatchTheirDistributionsFarIntoTheTail(t *testing.T) {
	const draws = 4_000_000
	for name, c := range map[string]struct {
		latency  Latency
		quantile func(float64) float64
	}{
		"lognormal":   {Latency{P50: 2 * ms, P99: 20 * ms}, distuv.LogNormal{Mu: math.Log(2e6), Sigma: math.Log(10) / distuv.UnitNormal.Quantile(0.99)}.Quantile},
		"exponential": {Latency{Mean: 10 * ms}, distuv.Exponential{Rate: 1 / 10e6}.Quantile},
	} {
		shares := []float64{0.001, 0.5, 0.9, 0.99, 0.999, 0.9999, 0.99999}
		limits, above := make([]float64, len(shares)), make([]float64, len(shares))
		for i, share := range shares {
			limits[i] = c.quantile(share)
		}
		sampler, sum := c.latency.Sampler(NewStream(1, name)), 0.0
		for range draws {
			x := float64(sampler.Draw())
			sum += x
			for i := 0; i < len(limits) && x > limits[i]; i++ {
				above[i]++
			}
		}
		for i, share := range shares {
			if want := draws * (1 - share); math.Abs(above[i]-want) > 4*math.Sqrt(want*share) {
				t.Errorf("%s: %v draws above the %v quantile, want %v", name, above[i], share, want)
			}
		}
		if mean := float64(c.latency.Average()); math.Abs(sum/draws/mean-1) > 0.003 {
			t.Errorf("%s: mean %v, want %v", name, sum/draws, mean)
		}
	}
}

func TestFixedAndSampledLatenciesGiveOnlyTheirValues(t *testing.T) {
	for _, c := range []struct {
		latency Latency
		want    []time.Duration
	}{
		{Latency{}, []time.Duration{0}},
		{Latency{Fixed: ms}, []time.Duration{ms}},
		{Latency{P50: ms, P99: ms}, []time.Duration{ms}},
		{Latency{Samples: []time.Duration{9 * ms, 0, ms}}, []time.Duration{0, ms, 9 * ms}},
	} {
		sampler, drawn := c.latency.Sampler(NewStream(1, "test")), make([]time.Duration, 200)
		for i := range drawn {
			drawn[i] = sampler.Draw()
		}
		if slices.Sort(drawn); !slices.Equal(slices.Compact(drawn), c.want) {
			t.Errorf("%+v gave %v", c.latency, slices.Compact(drawn))
		}
	}
}

func TestAStreamDependsOnItsSeedAndNameAlone(t *testing.T) {
	first := NewStream(1, "a").Uint64()
	if NewStream(1, "a").Uint64() != first || NewStream(2, "a").Uint64() == first || NewStream(1, "b").Uint64() == first {
		t.Error("streams must agree exactly when seed and name do")
	}
}
