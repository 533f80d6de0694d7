package report

import (
	"math"
	"slices"
	"strings"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// A Table is metrics by strategy and sweep point, for the terminal, Markdown or a page to lay out.
type Table struct {
	Title    string
	sweep    []string
	Columns  []Column
	Rows     []TableRow
	perPoint int
	Notes    []string
}

// A TableRow is one strategy at one sweep point.
type TableRow struct {
	Strategy string
	params   results.Params
	// Cells has a figure and its margin for each column.
	Cells [][2]string
}

// Tables returns the measurements, and then their differences from the baseline if there is one.
func Tables(s *results.Summary) []Table {
	t := Table{sweep: s.Sweep, Columns: columnsOf(s), perPoint: len(s.Strategies()), Notes: footnotes(s)}
	for _, row := range s.Rows {
		cells := make([][2]string, len(t.Columns))
		for i, c := range t.Columns {
			cells[i][0], cells[i][1] = words.Figure(&row, c.Metric)
		}
		t.Rows = append(t.Rows, TableRow{row.Strategy, row.Params, cells})
	}
	if s.Baseline == nil {
		return []Table{t}
	}
	return []Table{t, baselineTable(s, t.Columns)}
}

const noiseNote = words.Noise + " is a difference that these seeds can't tell from noise; pt is percentage points."

func baselineTable(s *results.Summary, columns []Column) Table {
	t := Table{
		Title: "Difference from " + s.Baseline.Strategy, sweep: s.Sweep, perPoint: len(s.Strategies()) - 1,
		Notes: []string{"Mean differences, paired by seed, ± a 95% interval.", noiseNote},
		// A peak's mean would not add up with the worst seed's, which the first table shows.
		Columns: slices.DeleteFunc(slices.Clone(columns), func(c Column) bool {
			return words.Metric(c.Metric).Is(metrics.Peak) || !slices.Contains(results.KeyMetrics, c.Metric)
		}),
	}
	for _, row := range s.Baseline.Rows {
		cells := make([][2]string, len(t.Columns))
		for i, c := range t.Columns {
			cells[i][0], cells[i][1] = differenceText(row.Metrics[c.Metric], words.Metric(c.Metric).Unit)
		}
		t.Rows = append(t.Rows, TableRow{row.Strategy, row.Params, cells})
	}
	return t
}

// differenceText returns a signed difference, or ~ if it is noise, and the reach of its interval.
func differenceText(d *results.Difference, unit metrics.Unit) (value, margin string) {
	if d == nil {
		return words.NoValue, ""
	}
	if value = signed(d.Mean, unit); d.Noise {
		value = words.Noise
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
	return strings.Replace(words.WithUnit(x, unit, digits), "%", "pt", 1)
}
