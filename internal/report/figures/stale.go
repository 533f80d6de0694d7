package figures

import (
	"math"
	"strings"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
)

func (p point) staleReads() chart.Figure {
	body := chart.Bars{X: chart.Axis{Label: "share of answered reads that were stale", Format: words.Formatter(metrics.Ratio)}}
	for i, row := range p.Rows {
		stat := row.Metrics["stale_ratio"]
		bar := barOf(stat)
		switch bar.Name, bar.Look = row.Strategy, chart.Look(i); {
		case stat == nil:
			bar.Text = "no reads answered"
		case stat.Max > 0:
			share, _ := words.Figure(&row, "stale_ratio")
			oldest, _ := words.Figure(&row, "stale_age_max_ms")
			bar.Text = strings.TrimSuffix(share+", oldest "+oldest, ", oldest "+words.NoValue)
		case stat.Unseen != nil && stat.Unseen.Per == "write":
			bar.Text = "none seen: under one burst in " + words.Significant(words.BurstSpacing(stat.Unseen), 2) + " writes"
		default:
			bar.Text = "none"
		}
		bar.Text += sweep.Shed(&row)
		body.Bars = append(body.Bars, bar)
	}
	return chart.Figure{Title: "Stale reads by strategy", Note: p.note(withIntervals(words.Metric("stale_ratio"), p.Seeds)), Body: body}
}

func (p point) staleAge() chart.Figure {
	body := chart.Lines{
		X: chart.Axis{Label: "age", Log: true, Format: words.Formatter(metrics.Millis)},
		Y: chart.Axis{Label: "reads at least this stale", Log: true, Format: words.Formatter(metrics.Ratio)},
	}
	// Lines start together, where the first hundredth of some strategy's stale reads ends.
	start := int64(math.MaxInt64)
	for _, d := range p.Details {
		if d.StaleAge.TotalCount() > 0 {
			start = min(start, max(d.StaleAge.ValueAtPercentile(1), 1))
		}
	}
	start = int64(math.Pow(10, math.Floor(math.Log10(float64(start)))))
	for i, row := range p.Rows {
		series := chart.Series{Name: row.Strategy, Aside: " (none)", Look: chart.Look(i)}
		if ages := p.Details[i].StaleAge; ages.TotalCount() > 0 && row.Metrics["stale_ratio"] != nil {
			series.Aside, series.Points = "", olderThan(ages, start, row.Metrics["stale_ratio"].Mean)
			if row.Metrics["stale_age_max_ms"].AtLeast {
				series.Aside = " (at least: still ageing at the end)"
			}
		}
		series.Aside += sweep.Shed(&row)
		body.Series = append(body.Series, series)
	}
	method := "All seeds together. A line starts at the strategy's share of stale reads and ends at its oldest"
	return chart.Figure{Title: "Stale reads by age", Note: p.note(method), Body: body}
}

// olderThan gives, for ages from start up, the share of all reads that were at least that old.
func olderThan(ages *hdr.PackedHistogram, start int64, staleRatio float64) (points []chart.Point) {
	left, total := ages.TotalCount(), float64(ages.TotalCount())
	add := func(nanos int64) {
		points = append(points, chart.Point{X: float64(nanos) / nanosPerMilli, Y: staleRatio * float64(left) / total})
	}
	last, lastLeft := start, left
	ages.ForEachBucket(func(nanos, count int64) bool {
		if nanos >= start && len(points) == 0 {
			add(start)
		}
		// A point for each 3% of movement either way, and one for the oldest.
		if nanos >= start && (nanos > last+last/32 || left < lastLeft-lastLeft/32 || left == count) {
			add(nanos)
			last, lastLeft = nanos, left
		}
		left -= count
		return true
	})
	return points
}
