package sweep

import (
	"slices"
	"testing"

	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

func TestWhoWinsATile(t *testing.T) {
	type strategy struct {
		values   []float64
		refusing float64
	}
	for name, c := range map[string]struct {
		metric     string
		strategies []strategy
		want       []int
	}{
		"a small lead in every seed":  {"db_qps", []strategy{{values: []float64{102, 202, 303}}, {values: []float64{100, 200, 300}}}, []int{1}},
		"a lead that is noise":        {"db_qps", []strategy{{values: []float64{90, 230, 300}}, {values: []float64{100, 200, 300}}, {values: []float64{900, 999, 1100}}}, []int{1, 0}},
		"far behind in every seed":    {"db_qps", []strategy{{values: []float64{30, 40, 900}}, {values: []float64{10, 11, 12}}}, []int{1}},
		"more hits":                   {"hit_ratio", []strategy{{values: []float64{0.5, 0.6, 0.7}}, {values: []float64{0.6, 0.7, 0.8}}}, []int{1}},
		"no load, by not answering":   {"db_qps", []strategy{{[]float64{0, 0, 0}, 0.5}, {[]float64{100, 200, 300}, 0}}, []int{1}},
		"no errors, by default reply": {"error_ratio", []strategy{{[]float64{0, 0, 0}, 0.5}, {[]float64{0.01, 0.01, 0.01}, 0}}, []int{1}},
	} {
		h := Contest{Results: &results.Results{Seeds: 3, FirstSeed: new(int64(1))}, Metric: words.Metric(c.metric)}
		for _, s := range c.strategies {
			h.Rows = append(h.Rows, results.Row{Metrics: results.Metrics{c.metric: results.NewStat(h.Metric, s.values), "degraded_ratio": {Mean: s.refusing}}})
		}
		if got := h.Winners(); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
