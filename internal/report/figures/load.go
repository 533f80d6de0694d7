package figures

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

// A timeline is drawn with at most this many pairs of points: each stretch's lowest and highest.
const timelineStretches = 700

func loadPanels(d *results.Detail) chart.Panels {
	return chart.Panels{
		X: chart.Axis{Label: "time (s)", Format: words.Number}, Y: chart.Axis{Label: "queries offered a second", Format: words.Number},
		End: d.Duration.Seconds(), Marks: Marks(d),
	}
}

// Marks returns the warm-up and the events, in seconds and in order of time.
func Marks(d *results.Detail) (marks []chart.Mark) {
	if d.Warmup > 0 {
		marks = append(marks, chart.Mark{Label: "warm-up", Until: d.Warmup.Seconds()})
	}
	for _, m := range d.Marks {
		marks = append(marks, chart.Mark{Label: m.Name, At: m.At.Seconds(), Until: m.Until.Seconds()})
	}
	slices.SortStableFunc(marks, func(a, b chart.Mark) int { return cmp.Compare(a.At, b.At) })
	return marks
}

// loadPoints shows one seed: a mean over seeds would flatten stampedes that fall at different times.
func loadPoints(d *results.Detail) (points []chart.Point) {
	load, window := d.Timelines[0].Column("db_qps"), d.Timelines[0].Window
	step := (len(load) + timelineStretches - 1) / timelineStretches
	for from := 0; from < len(load); from += step {
		stretch := load[from:min(from+step, len(load))]
		first, second := Extremes(stretch)
		if math.IsNaN(stretch[first]) {
			continue // a timeline that was read from a file may have gaps
		}
		for _, at := range slices.Compact([]int{first, second}) {
			middle := (float64(from+at) + 0.5) * window.Seconds()
			points = append(points, chart.Point{X: min(middle, d.Duration.Seconds()), Y: stretch[at]})
		}
	}
	return points
}

// Extremes returns the positions of the lowest and the highest value, the earlier first. Gaps count only if all are gaps.
func Extremes(values []float64) (first, second int) {
	low, high := 0, 0
	for i, x := range values {
		if x < values[low] || math.IsNaN(values[low]) {
			low = i
		}
		if x > values[high] || math.IsNaN(values[high]) {
			high = i
		}
	}
	return min(low, high), max(low, high)
}

// LoadMethod says what a timeline shows.
func LoadMethod(d *results.Detail) string {
	return fmt.Sprintf("Seed %d, in windows of %s", d.FirstSeed, schema.FormatDuration(min(d.Timelines[0].Window, d.Duration)))
}

const sameScale = "; every panel has the same scale"

func (p point) dbLoad() chart.Figure {
	body := loadPanels(&p.Details[0])
	for i, row := range p.Rows {
		body.Series = append(body.Series, chart.Series{Name: row.Strategy, Aside: sweep.Shed(&row), Look: chart.Look(i), Points: loadPoints(&p.Details[i])})
	}
	return chart.Figure{Title: "Database load over time", Note: p.note(LoadMethod(&p.Details[0]) + sameScale), Body: body}
}
