package report

import (
	"math"
	"slices"
	"strings"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/lab/results"
)

// A table is metrics by strategy and sweep point, for the terminal or Markdown to lay out.
type table struct {
	title    string
	sweep    []string
	columns  []column
	rows     []tableRow
	perPoint int
	notes    []string
}

type tableRow struct {
	strategy string
	params   results.Params
	// cells has a figure and its margin for each column.
	cells [][2]string
}

// tablesOf returns the measurements, and then their differences from the baseline if there is one.
func tablesOf(s *results.Summary) []table {
	t := table{sweep: s.Sweep, columns: columnsOf(s), perPoint: strategyCount(s), notes: footnotes(s)}
	for _, row := range s.Rows {
		cells := make([][2]string, len(t.columns))
		for i, c := range t.columns {
			cells[i][0], cells[i][1] = figure(&row, c.metric)
		}
		t.rows = append(t.rows, tableRow{row.Strategy, row.Params, cells})
	}
	if s.Baseline == nil {
		return []table{t}
	}
	return []table{t, baselineTable(s, t.columns)}
}

const (
	noise     = "~"
	noiseNote = "~ is a difference that these seeds can't tell from noise; pt is percentage points."
)

func baselineTable(s *results.Summary, columns []column) table {
	t := table{
		title: "Difference from " + s.Baseline.Strategy, sweep: s.Sweep, perPoint: strategyCount(s) - 1,
		notes: []string{"Mean differences, paired by seed, ± a 95% interval.", noiseNote},
		// A peak's mean would not add up with the worst seed's, which the first table shows.
		columns: slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
			return metricNamed(c.metric).Is(metrics.Peak) || !slices.Contains(results.KeyMetrics, c.metric)
		}),
	}
	for _, row := range s.Baseline.Rows {
		cells := make([][2]string, len(t.columns))
		for i, c := range t.columns {
			cells[i][0], cells[i][1] = differenceText(row.Metrics[c.metric], metricNamed(c.metric).Unit)
		}
		t.rows = append(t.rows, tableRow{row.Strategy, row.Params, cells})
	}
	return t
}

// differenceText returns a signed difference, or ~ if it is noise, and the reach of its interval.
func differenceText(d *results.Difference, unit metrics.Unit) (value, margin string) {
	if d == nil {
		return noValue, ""
	}
	if value = signed(d.Mean, unit); d.Noise {
		value = noise
	}
	if d.Low != nil && *d.Low < *d.High {
		margin = "±" + distance(*d.High-d.Mean, unit, 2)
	}
	return value, margin
}

func signed(x float64, unit metrics.Unit) string {
	switch text := distance(math.Abs(x), unit, 3); {
	case x < 0:
		return "-" + text
	case x > 0:
		return "+" + text
	}
	return "0"
}

// distance writes a ratio's in points, since "5%" would read as a share of the value.
func distance(x float64, unit metrics.Unit, digits int) string {
	return strings.Replace(withUnit(x, unit, digits), "%", "pt", 1)
}
