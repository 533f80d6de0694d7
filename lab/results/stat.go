package results

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/cachelab/internal/metrics"
)

// A Stat summarises one metric over seeds.
type Stat struct {
	Mean float64 `json:"mean"`
	// Low and High bound a 95% interval for the mean, and are nil with one seed.
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Min and Max are the extreme seeds.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
	// Seeds counts those that gave a value, if some gave none.
	Seeds int `json:"seeds,omitempty"`
	// AtLeast marks a stale age that the end of the run cut short.
	AtLeast bool `json:"at_least,omitempty"`
	// BySeed has each seed's value, nil where there is none. It is left out if all are the same.
	BySeed []*float64 `json:"by_seed,omitempty"`
	// Unseen bounds a fault that no seed saw.
	Unseen *Bound `json:"unseen,omitempty"`
}

// NewStat summarises one value from each seed, NaN where there is none. It
// returns nil if no seed has a value, or any is infinite.
//
// The interval is Student's: it takes seeds to be independent, which they are,
// and their values to be roughly normal, which rare events are not.
func NewStat(metric metrics.Metric, seeds []float64) *Stat {
	values := slices.DeleteFunc(slices.Clone(seeds), math.IsNaN)
	if len(values) == 0 || math.IsInf(slices.Max(values), 1) {
		return nil
	}
	s := &Stat{Min: slices.Min(values), Max: slices.Max(values)}
	s.Mean = max(s.Min, min(stat.Mean(values, nil), s.Max)) // rounding must not move equal values
	if len(values) < len(seeds) {
		s.Seeds = len(values)
	}
	if s.Min < s.Max || s.Seeds > 0 {
		s.BySeed = make([]*float64, len(seeds))
		for i, x := range seeds {
			if !math.IsNaN(x) {
				s.BySeed[i] = &x
			}
		}
	}
	if n := float64(len(values)); n > 1 {
		margin := 0.0
		if s.Min < s.Max {
			margin = reach(stat.StdErr(stat.StdDev(values, nil), n), n-1)
		}
		s.Low, s.High = new(max(0, s.Mean-margin)), new(s.Mean+margin)
		if metric.Unit == metrics.Ratio {
			*s.High = min(*s.High, 1)
		}
	}
	return s
}

// A quantile is slow to find, and a sweep asks for the same one thousands of times.
var quantiles sync.Map // by whole degrees of freedom

// reach returns half the width of a 95% interval.
func reach(stdErr, freedom float64) float64 {
	if known, ok := quantiles.Load(freedom); ok {
		return known.(float64) * stdErr
	}
	quantile := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975)
	if freedom == math.Trunc(freedom) {
		quantiles.Store(freedom, quantile)
	}
	return quantile * stdErr
}

// Value returns the number that tables show and expectations judge: the worst
// seed for maxima and peaks, and otherwise the mean.
func (s *Stat) Value(metric metrics.Metric) float64 {
	if metric.Is(metrics.Peak) {
		return s.Max
	}
	return s.Mean
}

// A Verdict is one expectation, judged for one strategy at one sweep point.
type Verdict struct {
	// Expectation numbers the file's [[expect]] tables from 1.
	Expectation int      `json:"expectation"`
	Claim       string   `json:"claim,omitempty"`
	Strategy    string   `json:"strategy"`
	Params      Params   `json:"params"`
	Metric      string   `json:"metric"`
	RelativeTo  string   `json:"relative_to,omitempty"`
	Workload    string   `json:"workload,omitempty"`
	From        string   `json:"from,omitempty"`
	Until       string   `json:"until,omitempty"`
	Min         *float64 `json:"min,omitempty"`
	Max         *float64 `json:"max,omitempty"`
	// Value is nil if there is none, and Reason says why.
	Value   *float64 `json:"value"`
	AtLeast bool     `json:"at_least,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	OK      bool     `json:"ok"`
}
