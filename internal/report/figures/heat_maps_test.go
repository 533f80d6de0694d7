package figures

import (
	"slices"
	"testing"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/lab/results"
)

func TestEachTileIsAtItsOwnValues(t *testing.T) {
	r := &results.Results{Seeds: 1, Sweep: []string{"ttl", "fixed", "rate"}}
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
