package results

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/cachelab/internal/metrics"
)

// A Difference is one mean over seeds less another, in the metric's own unit.
type Difference struct {
	Mean float64 `json:"mean"`
	// Low and High bound its 95% interval, and are nil if one seed on each side is all there is.
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Paired means that each seed was set against itself, which takes out the noise of the traffic.
	Paired bool `json:"paired"`
	// Noise means that the interval holds zero.
	Noise bool `json:"noise"`

	stdErr, freedom float64
}

// A sample is a Stat, with what it takes to set it against another.
type sample struct {
	*Stat
	of *Summary
}

func (s sample) count() float64 { return float64(cmp.Or(s.Seeds, s.of.Seeds)) }

func (s sample) at(seed int) *float64 {
	if s.BySeed == nil {
		return &s.Mean
	}
	return s.BySeed[seed]
}

// variance is that of one seed. It comes from the interval, which all saved results have.
func (s sample) variance(metric metrics.Metric) float64 {
	n := s.count()
	switch {
	case s.Low == nil || s.Min == s.Max:
		return 0
	case metric.Unit == metrics.Ratio && *s.Low == 0 && *s.High == 1:
		// Both ends were cut off, so take the most that the extreme seeds allow.
		return (s.Max - s.Mean) * (s.Mean - s.Min) * n / (n - 1)
	}
	stdErr := max(*s.High-s.Mean, s.Mean-*s.Low) / reach(1, n-1)
	return stdErr * stdErr * n
}

// countAboveZero gives the least that can be, for results that kept no seed's own value.
func (s sample) countAboveZero() (n float64) {
	if s.Min > 0 {
		return s.count()
	}
	for _, x := range s.BySeed {
		if x != nil && *x > 0 {
			n++
		}
	}
	if s.BySeed == nil && s.Max > 0 {
		return math.Ceil(s.Mean*s.count()/s.Max - 1e-9)
	}
	return n
}

// withZeros gives a stale age of zero to the seeds in which nothing was stale.
// It works from the mean and variance, which all saved results have.
func (s sample) withZeros(metric metrics.Metric, row *Row) sample {
	if stale := row.Metrics["stale_reads"]; s.Stat == nil && stale != nil && stale.Max == 0 {
		return sample{NewStat(metric, make([]float64, s.of.Seeds)), s.of}
	} else if s.Stat == nil || s.Seeds == 0 {
		return s
	}
	k, n := s.count(), float64(s.of.Seeds)
	variance := ((k-1)*s.variance(metric) + k*(1-k/n)*s.Mean*s.Mean) / (n - 1)
	whole := &Stat{Mean: s.Mean * k / n, Max: s.Max}
	margin := reach(math.Sqrt(variance/n), n-1)
	whole.Low, whole.High = new(max(0, whole.Mean-margin)), new(whole.Mean+margin)
	for _, x := range s.BySeed {
		whole.BySeed = append(whole.BySeed, cmp.Or(x, new(0.0)))
	}
	return sample{whole, s.of}
}

// pairs returns to less from for each seed, or nil unless the same seeds gave both their values.
func pairs(from, to sample) (differences []float64) {
	if a, b := from.of, to.of; a.FirstSeed == nil || b.FirstSeed == nil || *a.FirstSeed != *b.FirstSeed || a.Seeds != b.Seeds {
		return nil
	}
	for seed := range from.of.Seeds {
		if a, b := from.at(seed), to.at(seed); a != nil && b != nil {
			differences = append(differences, *b-*a)
		} else if a != nil || b != nil {
			return nil
		}
	}
	return differences
}

// differ uses Student's paired interval where it can, and Welch's otherwise.
func differ(metric metrics.Metric, from, to sample) Difference {
	d, n, m := Difference{Mean: to.Mean - from.Mean}, from.count(), to.count()
	if n == 1 && m == 1 {
		return d
	}
	if differences := pairs(from, to); differences != nil {
		if d.Paired, d.freedom = true, n-1; slices.Min(differences) < slices.Max(differences) {
			d.stdErr = stat.StdErr(stat.StdDev(differences, nil), n)
		}
	} else if a, b := from.variance(metric), to.variance(metric); n == 1 || m == 1 {
		// A lone seed is taken to vary as the other side's do.
		d.stdErr, d.freedom = math.Sqrt((a+b)*(1/n+1/m)), max(n, m)-1
	} else {
		a, b = a/n, b/m
		if d.stdErr, d.freedom = math.Sqrt(a+b), n+m-2; a+b > 0 {
			d.freedom = (a + b) * (a + b) / (a*a/(n-1) + b*b/(m-1))
		}
	}
	margin := 0.0
	if d.stdErr > 0 {
		margin = reach(d.stdErr, d.freedom)
	}
	d.Low, d.High, d.Noise = new(d.Mean-margin), new(d.Mean+margin), math.Abs(d.Mean) <= margin
	return d
}

// Difference returns a metric of one of the summary's rows less that of another, or nil if either has no value.
func (s *Summary) Difference(metric string, from, to *Row) *Difference {
	m, a, b := metrics.Find(metric), from.Metrics[metric], to.Metrics[metric]
	if m < 0 || a == nil || b == nil {
		return nil
	}
	return new(differ(metrics.Catalog[m], sample{a, s}, sample{b, s}))
}

// A Baseline sets each other strategy against one, at each sweep point.
type Baseline struct {
	Strategy string     `json:"strategy"`
	Rows     []Contrast `json:"rows"`
}

// A Contrast is a row's KeyMetrics less the baseline's, where both have a value.
type Contrast struct {
	Strategy string                 `json:"strategy"`
	Params   Params                 `json:"params"`
	Metrics  map[string]*Difference `json:"metrics"`
}

// KeyMetrics names what a choice of strategy turns on.
var KeyMetrics = []string{
	"hit_ratio", "stale_ratio", "stale_age_max_ms", "db_qps", "db_peak_qps", "latency_p50_ms", "latency_p99_ms",
	"goodput", "error_ratio", "degraded_ratio", "dirty_reads", "lost_writes", "wrong_not_found", "recovery_s",
}

// SetBaseline sets the other strategies against the one of that name. It reports false if there is none.
func (s *Summary) SetBaseline(strategy string) bool {
	points := s.Points()
	base := slices.Index(s.Strategies(), strategy)
	if base < 0 || s.Seeds == 1 || len(points[0]) == 1 {
		return base >= 0
	}
	s.Baseline = &Baseline{Strategy: strategy}
	for _, rows := range points {
		for i := range rows {
			if i == base {
				continue
			}
			c := Contrast{rows[i].Strategy, rows[i].Params, map[string]*Difference{}}
			for _, metric := range KeyMetrics {
				if d := s.Difference(metric, &rows[base], &rows[i]); d != nil {
					c.Metrics[metric] = d
				}
			}
			s.Baseline.Rows = append(s.Baseline.Rows, c)
		}
	}
	return true
}
