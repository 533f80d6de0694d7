package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

// A heatMap shows which strategy is best by one metric, over two swept keys, with any others at their first values.
type heatMap struct {
	*results.Results
	x, y   string
	metric metrics.Metric
}

// heatMapsOf takes the first two keys that have several values.
func heatMapsOf(r *results.Results) (maps []heatMap) {
	keys := slices.DeleteFunc(slices.Clone(r.Sweep), func(key string) bool { return len(pointsAlong(r, key)) == 1 })
	for _, name := range chartedMetrics(r) {
		if len(keys) > 1 {
			maps = append(maps, heatMap{r, keys[0], keys[1], metricNamed(name)})
		}
	}
	return maps
}

// values returns a key's values in order of size if they have one, and otherwise as the file has them.
func (h heatMap) values(key string) (labels []string) {
	sizes := map[string]float64{}
	for _, p := range pointsAlong(h.Results, key) {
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

// A strategy may leave this share of requests more unanswered than the best, and still win.
const mostUnanswered = 0.001

// winners returns the best row and those that noise doesn't tell from it, from the best down.
func (h heatMap) winners(rows []results.Row) (winners []int) {
	least, name := 1.0, h.metric.Name
	for _, row := range rows {
		least = min(least, unanswered(&row))
	}
	for i, row := range rows {
		// Refusing requests is a way to have no load, no stale reads and no errors.
		if unanswered(&row) <= least+mostUnanswered && !math.IsNaN(h.cost(&row)) {
			winners = append(winners, i)
		}
	}
	if winners == nil {
		return nil
	}
	slices.SortStableFunc(winners, func(a, b int) int { return cmp.Compare(h.cost(&rows[a]), h.cost(&rows[b])) })
	best := &rows[winners[0]]
	return slices.DeleteFunc(winners, func(i int) bool {
		d := h.Difference(name, best, &rows[i])
		if h.cost(&rows[i]) == h.cost(best) {
			return false
		}
		// One wild seed widens the interval of a row that is far behind in all.
		return d == nil || !d.Noise || rows[i].Metrics[name].Min > 2*best.Metrics[name].Max
	})
}

// cost is lower for the better row, and NaN if the row can't be ranked.
func (h heatMap) cost(row *results.Row) float64 {
	switch stat, stale := row.Metrics[h.metric.Name], row.Metrics["stale_reads"]; {
	case stat == nil && h.metric.Is(metrics.OfStale) && stale != nil && stale.Max == 0:
		return 0
	case stat == nil:
		return math.NaN()
	case results.HigherIsBetter(h.metric.Name):
		return -stat.Mean
	default:
		return stat.Mean
	}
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
	body := chart.HeatMap{X: h.x, Y: h.y, Columns: h.values(h.x), Rows: h.values(h.y), Blank: "~ no clear winner"}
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
