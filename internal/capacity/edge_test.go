package capacity

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/cachelab/lab/results"
)

// lineOf has values up to most, which are whole or have any digits.
func lineOf(start, most float64, whole bool, passes func(float64) bool) *line {
	l := &line{
		start: start, least: 0.001, run: passes, passed: map[float64]bool{}, wantsMore: func() bool { return true },
		round: func(x float64) float64 { return x }, allows: func(x float64) bool { return x > 0 && x <= most },
	}
	if whole {
		l.round, l.least = math.Round, 1
	}
	return l
}

func TestAnyThresholdIsFoundFromEitherSide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		start, limit := math.Exp(random.Float64()*9), math.Exp(random.Float64()*9)
		whole, find := random.IntN(2) == 0, []results.Direction{results.Highest, results.Lowest}[random.IntN(2)]
		if whole {
			start, limit = math.Round(start), math.Round(limit)+1
		}
		l := lineOf(start, 1e6, whole, func(x float64) bool { return !beyond(find, x, limit) })
		e := l.search(find, false)
		tight := max(e.pass, e.fail) <= precision*min(e.pass, e.fail) || whole && math.Abs(e.pass-e.fail) == 1
		if beyond(find, e.pass, limit) || !beyond(find, e.fail, limit) || !tight || !l.monotonic(find) || len(l.passed) > 20 {
			t.Fatalf("%s from %v with the limit %v: %+v after %d runs", find, start, limit, e, len(l.passed))
		}
	}
}

func TestAKeyOfUnknownDirectionIsSearchedBothWays(t *testing.T) {
	for _, start := range []float64{10, 100} {
		if e := lineOf(start, 1e6, true, func(x float64) bool { return x >= 37 }).search(results.Highest, true); e != (edge{results.Lowest, 37, 36}) {
			t.Errorf("from %v: %+v", start, e)
		}
	}
}

func TestAPocketOfFailuresBelowTheEdgeLowersIt(t *testing.T) {
	l := lineOf(100, 1e6, true, func(x float64) bool { return x < 1000 && (x < 460 || x > 520) })
	if e := l.search(results.Highest, false); e.pass >= 460 || e.pass < 450 || l.monotonic(results.Highest) {
		t.Errorf("%+v, after %v", e, l.passed)
	}
}

func TestTheSearchEndsAtTheKeysRange(t *testing.T) {
	if e := lineOf(3, 50, true, func(float64) bool { return true }).search(results.Highest, false); e.pass != 50 || !math.IsNaN(e.fail) {
		t.Errorf("everything passes: %+v", e)
	}
	if e := lineOf(3, 50, true, func(float64) bool { return false }).search(results.Highest, false); !math.IsNaN(e.pass) || e.fail != 3 {
		t.Errorf("nothing passes: %+v", e)
	}
}

func TestASearchCanStartAndEndAtZero(t *testing.T) {
	if e := lineOf(0, 1, false, func(x float64) bool { return x <= 0.3 }).search(results.Highest, false); e.pass > 0.3 || e.pass < 0.3/precision {
		t.Errorf("%+v", e)
	}
	if e := lineOf(0, 1, false, func(x float64) bool { return x == 0 }).search(results.Highest, false); e != (edge{results.Highest, 0, 0.001}) {
		t.Errorf("%+v", e)
	}
}
