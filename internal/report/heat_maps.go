package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

// A heatMap shows which strategy is best by one metric, over two swept keys, with any others at their first values.
type heatMap struct {
	contest
	x, y string
}

// variedKeys returns the swept keys that have several values.
func variedKeys(r *results.Results) []string {
	return slices.DeleteFunc(slices.Clone(r.Sweep), func(key string) bool { return len(pointsAlong(r, key)) == 1 })
}

// heatMapsOf takes the first two keys that have several values.
func heatMapsOf(r *results.Results) (maps []heatMap) {
	keys := variedKeys(r)
	for _, name := range chartedMetrics(r) {
		if len(keys) > 1 {
			maps = append(maps, heatMap{contest{r, metricNamed(name)}, keys[0], keys[1]})
		}
	}
	return maps
}

// sweptValues returns a key's values in order of size if they have one, and otherwise as the file has them.
func sweptValues(r *results.Results, key string) (labels []string) {
	sizes := map[string]float64{}
	for _, p := range pointsAlong(r, key) {
		label := paramText(p.rows[0].Params, key)
		if size, ok := schema.ParseValue(label, schema.Pos{}).Float(); ok {
			sizes[label] = size
		}
		labels = append(labels, label)
	}
	if len(sizes) == len(labels) {
		slices.SortFunc(labels, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	}
	return labels
}

func (h heatMap) tile(rows []results.Row) chart.Tile {
	winners := h.winners(rows)
	if winners == nil {
		return chart.Tile{Name: noValue}
	}
	value := math.Abs(h.cost(&rows[winners[0]]))
	tile := chart.Tile{Value: withUnit(value, h.metric.Unit, 3), Heat: value}
	if last := withUnit(math.Abs(h.cost(&rows[winners[len(winners)-1]])), h.metric.Unit, 3); last != tile.Value {
		tile.Value += " – " + last
	}
	if len(winners) < len(rows) {
		tile.Winners = slices.Sorted(slices.Values(winners))
	} else if len(rows) > 1 {
		tile.Name = noise
	}
	return tile
}

func (h heatMap) figure() chart.Figure {
	body := chart.HeatMap{X: h.x, Y: h.y, Columns: sweptValues(h.Results, h.x), Rows: sweptValues(h.Results, h.y), Blank: "~ no clear winner"}
	for range body.Rows {
		body.Tiles = append(body.Tiles, make([]chart.Tile, len(body.Columns)))
	}
	hottest := 0.0
	for _, p := range pointsAlong(h.Results, h.x, h.y) {
		params, tile := p.rows[0].Params, h.tile(p.rows)
		row, column := slices.Index(body.Rows, paramText(params, h.y)), slices.Index(body.Columns, paramText(params, h.x))
		if row >= 0 && column >= 0 { // a summary that was edited may not be a grid
			body.Tiles[row][column], hottest = tile, max(hottest, tile.Heat)
		}
	}
	title, method := "Lowest "+h.metric.Name, fmt.Sprintf("Means of %d seeds; strategies share a tile (~) where the seeds don't tell them from the best", h.Seeds)
	if results.HigherIsBetter(h.metric.Name) {
		title = "Highest " + h.metric.Name
	}
	if h.Seeds == 1 {
		method = "One seed, so a narrow win may be noise"
	}
	method += ". One that leaves 0.1% more of its requests unanswered than another can't win"
	if body.Names = h.Strategies(); len(body.Names) == 1 {
		title, method = h.metric.Name+" of "+body.Names[0], "Mean over seeds, from white at 0 to the darkest at "+withUnit(hottest, h.metric.Unit, 3)
		body.Names = nil
		for _, tiles := range body.Tiles {
			for i := range tiles {
				tiles[i].Heat /= cmp.Or(hottest, 1)
			}
		}
	}
	return chart.Figure{Title: title, Note: sentences(headline(&h.Summary), heldLabel(h.Results, h.x, h.y), method), Body: body}
}
