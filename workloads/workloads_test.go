package workloads

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/cachelab/sim"
)

func drain(t *testing.T, settings Settings, scene *Scene) (all []Request) {
	t.Helper()
	source, err := settings.Open(scene)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = source.Close() }()
	for batch := make([]Request, 100); ; {
		n, err := source.Fill(batch)
		if err != nil {
			t.Fatal(err)
		}
		if all = append(all, batch[:n]...); n < len(batch) {
			return all
		}
	}
}

func steady(rate float64) Arrivals {
	a := newArrivals()
	a.Rate = rate
	return a
}

// fits reports whether counts are plausible for those weights, by a chi-squared test.
func fits(counts, weights []float64) bool {
	expected := slices.Clone(weights)
	floats.Scale(floats.Sum(counts)/floats.Sum(weights), expected)
	return distuv.ChiSquared{K: float64(len(counts) - 1)}.Survival(stat.ChiSquare(counts, expected)) > 1e-4
}

func TestRanksFollowZipfAtAnySkew(t *testing.T) {
	const ranks = 3000
	for _, skew := range []float64{0, 0.5, 0.99, 1, 1.3} {
		sampler, stream := newRankSampler(ranks, skew), sim.NewStream(1, "test")
		counts, weights := make([]float64, ranks), make([]float64, ranks)
		for range 2_000_000 {
			counts[sampler.draw(stream)-1]++
		}
		for i := range weights {
			weights[i] = math.Pow(float64(i+1), -skew)
		}
		if !fits(counts, weights) {
			t.Errorf("skew %v doesn't fit", skew)
		}
	}
}

// In one band at a steep skew, the rejection step alone makes the slope.
func TestRanksSlopeWithinABand(t *testing.T) {
	const first, width, skew = 1280, 10, 100
	sampler := newRankSampler(first+width, skew)
	sampler.bands, sampler.table = []band{{first: first, width: width}}, newAliasTable([]float64{1})
	stream, counts, weights := sim.NewStream(1, "test"), make([]float64, width), make([]float64, width)
	for range 200_000 {
		counts[sampler.draw(stream)-first]++
	}
	for i := range weights {
		weights[i] = math.Pow(float64(first+i)/first, -skew)
	}
	if !fits(counts, weights) {
		t.Errorf("counts: %v", counts)
	}
}

func TestAnOrderIsAPermutation(t *testing.T) {
	for rows := int64(1); rows < 300; rows++ {
		order, seen := (&Scene{Seed: rows, Rows: rows}).order(byReads), map[int64]bool{}
		for rank := int64(1); rank <= rows; rank++ {
			if id := order.id(rank); id >= 1 && id <= rows {
				seen[id] = true
			}
		}
		if int64(len(seen)) != rows {
			t.Fatalf("%d rows map onto %d", rows, len(seen))
		}
	}
}

func TestRequestsMatchTheRatesThatAWarmStartAssumes(t *testing.T) {
	common, mix := steady(20_000), Mix{Writes: 0.15, Deletes: 0.05}
	common.From, common.Until = time.Second, 11*time.Second
	for name, settings := range map[string]Settings{
		"same":        &Zipf{common, "", 0.99, mix, "same"},
		"independent": &Zipf{common, "", 0.99, mix, "independent"},
		"uniform":     &Zipf{common, "", 0.99, mix, "uniform"},
		"hot-key":     &HotKey{Arrivals: common, Keys: 100, Mix: mix},
	} {
		scene := &Scene{Seed: 1, Rows: 100, Duration: time.Minute}
		rates, counts, weights := make([]float32, 200), make([]float64, 200), make([]float64, 200)
		for r := range settings.(Steady).Rates(scene) {
			copy(rates[r.Before:], r.Reads)
			copy(rates[100+r.Before:], r.Writes)
		}
		requests, gaps := drain(t, settings, scene), []float64{}
		for i, r := range requests {
			counts[int(r.ID-1)+100*r.side()]++
			if i > 0 {
				gaps = append(gaps, float64(r.At-requests[i-1].At))
			}
		}
		for i, rate := range rates {
			weights[i] = float64(rate)
		}
		if !fits(counts, weights) || math.Abs(floats.Sum(weights)-20_000) > 1 {
			t.Errorf("%s: the requests don't fit the rates", name)
		}
		mean, deviation := stat.MeanStdDev(gaps, nil)
		if math.Abs(mean/50e3-1) > 0.01 || math.Abs(deviation/mean-1) > 0.02 || requests[0].At < common.From || requests[len(requests)-1].At >= common.Until {
			t.Errorf("%s: gaps of %v ± %v ns are not Poisson within the span", name, mean, deviation)
		}
	}
}

func TestChangingRatesFollowTheirShapes(t *testing.T) {
	// Requests in each of ten seconds, from 1,000 a second to a peak of 9,000.
	for shape, want := range map[string][]float64{
		"spike": {1000, 1000, 9000, 9000, 9000, 9000, 1000, 1000, 1000, 1000},
		"ramp":  {1000, 1000, 2000, 4000, 6000, 8000, 9000, 9000, 9000, 9000},
		"cycle": {2454, 7546, 7546, 2454, 2454, 7546, 7546, 2454, 2454, 7546}, // 5,000 ∓ 4,000 × 2/π
	} {
		a := steady(1000)
		a.Shape, a.PeakRate, a.PeakFrom, a.PeakUntil, a.Period = shape, 9000, 2*time.Second, 6*time.Second, 4*time.Second
		counts := make([]float64, len(want))
		for _, r := range drain(t, &Attack{Arrivals: a}, &Scene{Duration: 10 * time.Second}) {
			counts[r.At/time.Second]++
		}
		if total := floats.Sum(want); !fits(counts, want) || math.Abs(floats.Sum(counts)/total-1) > 0.015 || math.Abs(a.Requests(10*time.Second)-total) > 3 {
			t.Errorf("%s: %v, and %v were expected in all", shape, counts, a.Requests(10*time.Second))
		}
	}
}

func TestInsertsTakeFreshIDsAndRecentReadsFollowThem(t *testing.T) {
	z := &Zipf{Arrivals: steady(10_000), Preset: "ycsb-d"}
	z.ApplyPreset()
	scene := &Scene{Rows: 1000, Duration: 10 * time.Second, Spare: map[string]IDRange{"": {1001, SpareRows(z, 10*time.Second)}}}
	next, ahead, reads := int64(1001), 0.0, 0.0
	for _, r := range drain(t, z, scene) {
		switch {
		case r.ID > next || r.ID < 1 || r.Writes() && r.ID != next:
			t.Fatalf("%+v, when the next row is %d", r, next)
		case r.Writes():
			next++
		default:
			if reads++; r.ID == next {
				ahead++
			}
		}
	}
	// The first of 1,000 ranks at skew 0.99 has 12.9% of the weight.
	if math.Abs(float64(next-1001)/5000-1) > 0.05 || math.Abs(ahead/reads-0.129) > 0.005 {
		t.Errorf("%d inserts, and %v of reads were ahead of them", next-1001, ahead/reads)
	}
}

func TestAHotKeyStartsAtZipfsTopRowAndMoves(t *testing.T) {
	scene := &Scene{Seed: 3, Rows: 100_000, Duration: 4 * time.Second}
	top := drain(t, &Zipf{Arrivals: steady(10), Skew: 50}, scene)[0].ID
	var ids []int64
	for _, r := range drain(t, &HotKey{Arrivals: steady(1000), Keys: 1, MoveEvery: time.Second}, scene) {
		ids = append(ids, r.ID)
	}
	if ids = slices.Compact(ids); len(ids) != 4 || ids[0] != top {
		t.Errorf("hot rows %v, and the top row is %d", ids, top)
	}
}

func TestAttacksAskOnlyForMissingRows(t *testing.T) {
	for _, ids := range []string{"unique", "repeated", "invalid"} {
		requests := drain(t, &Attack{steady(1000), ids, 7}, &Scene{Rows: MaxRows, Duration: time.Second})
		distinct := map[int64]bool{}
		for _, r := range requests {
			if distinct[r.ID] = true; r.Writes() || r.ID > 0 && (r.ID <= MaxRows || ids == "invalid") {
				t.Fatalf("%s: %+v", ids, r)
			}
		}
		if want := map[bool]int{true: 7, false: len(requests)}[ids == "repeated"]; len(distinct) != want {
			t.Errorf("%s: %d distinct ids, want %d", ids, len(distinct), want)
		}
	}
}
