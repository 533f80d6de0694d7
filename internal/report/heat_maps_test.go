package report

import (
	"slices"
	"testing"

	"example.com/cachelab/internal/chart"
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
		h := contest{Results: &results.Results{Summary: results.Summary{Seeds: 3, FirstSeed: new(int64(1))}}, metric: metricNamed(c.metric)}
		for _, s := range c.strategies {
			h.Rows = append(h.Rows, results.Row{Metrics: results.Metrics{c.metric: results.NewStat(h.metric, s.values), "degraded_ratio": {Mean: s.refusing}}})
		}
		if got := h.winners(h.Rows); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestEachTileIsAtItsOwnValues(t *testing.T) {
	r := &results.Results{Summary: results.Summary{Seeds: 1, Sweep: []string{"ttl", "fixed", "rate"}}}
	for _, ttl := range []string{`"1m"`, `"5s"`} {
		for _, rate := range []string{"10", "20", "30"} {
			for _, strategy := range []string{"a", "b"} {
				load := 2.0
				if (strategy == "b") == (ttl == `"1m"` && rate == "30") {
					load = 1
				}
				params := results.Params{"ttl": []byte(ttl), "fixed": []byte("1"), "rate": []byte(rate)}
				r.Rows = append(r.Rows, results.Row{Strategy: strategy, Params: params, Metrics: results.Metrics{"db_qps": {Mean: load}}})
			}
		}
	}
	r.Details = make([]results.Detail, len(r.Rows))
	maps := heatMapsOf(r)
	body := maps[slices.IndexFunc(maps, func(h heatMap) bool { return h.metric.Name == "db_qps" })].figure().Body.(chart.HeatMap)
	var winners []int
	for _, tile := range slices.Concat(body.Tiles...) {
		winners = append(winners, tile.Winners...)
	}
	if !slices.Equal(body.Columns, []string{"5s", "1m"}) || !slices.Equal(winners, []int{0, 0, 0, 0, 0, 1}) {
		t.Errorf("columns %v, winners %v", body.Columns, winners)
	}
}
