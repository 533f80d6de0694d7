package results

import (
	"math"
	"testing"

	"example.com/cachelab/internal/metrics"
)

func TestTheIntervalIsStudents(t *testing.T) {
	s := NewStat(metrics.Metric{}, []float64{11, 12, 13, 14, 15})
	margin := 2.776445 * math.Sqrt(2.5/5) // t for 4 degrees of freedom, from tables
	if s.Mean != 13 || s.Min != 11 || s.Max != 15 || math.Abs(*s.High-13-margin) > 1e-6 || math.Abs(13-*s.Low-margin) > 1e-6 {
		t.Errorf("%+v, from %v to %v", s, *s.Low, *s.High)
	}
}

func TestEdges(t *testing.T) {
	ratio, nan := metrics.Metric{Unit: metrics.Ratio}, math.NaN()
	if s := NewStat(ratio, []float64{0.5}); s.Low != nil || s.High != nil {
		t.Error("one seed has no interval")
	}
	if s := NewStat(ratio, []float64{0.1, 0.1, 0.1}); s.Mean != 0.1 || *s.Low != 0.1 || *s.High != 0.1 {
		t.Errorf("equal seeds gave %+v", s)
	}
	if s := NewStat(ratio, []float64{0.1, 0.9}); *s.Low != 0 || *s.High != 1 {
		t.Error("a ratio's interval stays from 0 to 1")
	}
	if s := NewStat(ratio, []float64{nan, 0.25, 0.75}); s.Mean != 0.5 || s.Seeds != 2 {
		t.Errorf("a seed without a value must be left out and said so: %+v", s)
	}
	if NewStat(ratio, []float64{nan, nan}) != nil || NewStat(ratio, []float64{1, math.Inf(1)}) != nil {
		t.Error("no value, or a never, has no Stat")
	}
}
