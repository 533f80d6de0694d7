package figures

import (
	"cmp"
	"math"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// A heatMap shows which strategy is best by one metric, over two swept keys, with any others at their first values.
type heatMap struct {
	*results.Results
	metric metrics.Metric
	x, y   string
}

// heatMapsOf takes the first two keys that have several values.
func heatMapsOf(r *results.Results) (maps []heatMap) {
	keys := sweep.VariedKeys(r)
	for _, name := range chartedMetrics(r) {
		if len(keys) > 1 {
			maps = append(maps, heatMap{r, words.Metric(name), keys[0], keys[1]})
		}
	}
	return maps
}

func (h heatMap) tile(p *results.Results) chart.Tile {
	c := sweep.Contest{Results: p, Metric: h.metric}
	winners := c.Winners()
	if winners == nil {
		return chart.Tile{Name: words.NoValue}
	}
	best := &p.Rows[winners[0]]
	if math.IsInf(c.Cost(best), 0) {
		return chart.Tile{Name: c.Text(best)}
	}
	tile := chart.Tile{Value: c.Text(best), Heat: math.Abs(c.Cost(best))}
	if last := c.Text(&p.Rows[winners[len(winners)-1]]); last != tile.Value {
		tile.Value += " – " + last
	}
	if len(winners) < len(p.Rows) {
		tile.Winners = winners
	} else if len(p.Rows) > 1 {
		tile.Name = words.Noise
	}
	return tile
}

func (h heatMap) figure() chart.Figure {
	body := chart.HeatMap{X: h.x, Y: h.y, Columns: sweep.Values(h.Results, h.x), Rows: sweep.Values(h.Results, h.y), Blank: "~ no clear winner"}
	for range body.Rows {
		body.Tiles = append(body.Tiles, make([]chart.Tile, len(body.Columns)))
	}
	hottest := 0.0
	for _, p := range sweep.Along(h.Results, h.x, h.y) {
		params, tile := p.Rows[0].Params, h.tile(p)
		row, column := slices.Index(body.Rows, words.Param(params, h.y)), slices.Index(body.Columns, words.Param(params, h.x))
		if row >= 0 && column >= 0 { // a summary that was edited may not be a grid
			body.Tiles[row][column], hottest = tile, max(hottest, tile.Heat)
		}
	}
	title, method := "Lowest "+h.metric.Name, overSeeds(h.metric, h.Seeds)+". Strategies share a tile (~), the best first, where the seeds don't tell them from it"
	if results.HigherIsBetter(h.metric.Name) {
		title = "Highest " + h.metric.Name
	}
	if h.Seeds == 1 {
		method = "One seed, so a narrow win may be noise"
	}
	method += ". One that " + sweep.Rule + " can't win"
	if body.Names = h.Strategies(); len(body.Names) == 1 {
		title, method = h.metric.Name+" of "+body.Names[0], overSeeds(h.metric, h.Seeds)+", from white at 0 to the darkest at "+words.WithUnit(hottest, h.metric.Unit, 3)
		body.Names = nil
		for _, tiles := range body.Tiles {
			for i := range tiles {
				tiles[i].Heat /= cmp.Or(hottest, 1)
			}
		}
	}
	return chart.Figure{Title: title, Note: words.Sentences(words.Headline(&h.Summary), sweep.Held(h.Results, h.x, h.y), method), Body: body}
}
