package results

import (
	"math"

	"example.com/cachelab/internal/metrics"
)

// A Ranking tells whether both sides put the strategies in the same order by one metric.
// It takes each pair of strategies at each sweep point.
type Ranking struct {
	Metric string `json:"metric"`
	// Alike counts the pairs that are in the same order on both sides, or level on both.
	Alike int `json:"alike"`
	// Close counts those that one side tells apart, while the other has them level and not in that order.
	Close int `json:"close"`
	// Reversed has those that both sides tell apart, and in opposite orders.
	Reversed []Reversal `json:"reversed"`
}

// A Reversal names which of two strategies is the better on each side.
type Reversal struct {
	Params Params `json:"params"`
	Old    string `json:"old_prefers"`
	New    string `json:"new_prefers"`
}

// RankAlike reports whether no Ranking has a Reversal.
func (c *Comparison) RankAlike() bool {
	for _, r := range c.Rankings {
		if len(r.Reversed) > 0 {
			return false
		}
	}
	return true
}

func (c *Comparison) rank(old, latest *Summary) {
	perPoint := len(latest.Strategies())
	for _, name := range c.Metrics {
		r := Ranking{Metric: name, Reversed: []Reversal{}}
		for i, a := range c.Rows {
			for _, b := range c.Rows[i+1:] {
				if a.NewRow/perPoint != b.NewRow/perPoint {
					break
				}
				was, wasApart := c.lead(old, name, a.OldRow, b.OldRow)
				is, isApart := c.lead(latest, name, a.NewRow, b.NewRow)
				switch {
				case math.IsNaN(was * is):
				case was*is > 0 || !wasApart && !isApart:
					r.Alike++
				case wasApart != isApart:
					r.Close++
				case was > 0:
					r.Reversed = append(r.Reversed, Reversal{a.Params, a.Strategy, b.Strategy})
				default:
					r.Reversed = append(r.Reversed, Reversal{a.Params, b.Strategy, a.Strategy})
				}
			}
		}
		if r.Alike+r.Close+len(r.Reversed) > 0 {
			c.Rankings = append(c.Rankings, r)
		}
	}
}

// lead returns how much better row a is than row b, or NaN, and whether that is beyond both noise and the tolerance.
func (c *Comparison) lead(s *Summary, metric string, a, b int) (lead float64, apart bool) {
	d := s.Difference(metric, &s.Rows[a], &s.Rows[b])
	if d == nil {
		return math.NaN(), false
	}
	if lead = d.Mean; HigherIsBetter(metric) {
		lead = -lead
	}
	between := s.Rows[a].Metrics[metric].Mean + d.Mean/2
	return lead, !d.Noise && math.Abs(lead) > allowance(metrics.Catalog[metrics.Find(metric)], between, c.Tolerance)
}
