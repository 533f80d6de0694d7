package page

import (
	"fmt"
	"math"
	"strings"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/report/files"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// A sheet is a table that can be sorted.
type sheet struct {
	Title    string
	Headings []sheetHeading
	Rows     []sheetRow
	Notes    string
}

type sheetHeading struct{ Metric, Top, Bottom, Help string }

type sheetRow struct {
	// Strategy is in the pieces between which a line may break.
	Strategy []string
	Cells    []sheetCell
}

// Order is the number that a cell sorts by, if it has one.
type sheetCell struct{ Text, Margin, Order string }

func (p point) sheets(mostRows int) (sheets []sheet) {
	// A live run's notes are about the whole run, and stand above its views.
	s := results.Summary{Seeds: p.Seeds, Rows: p.Rows, Baseline: p.Baseline}
	for _, t := range report.Tables(&s) {
		if len(t.Rows) > mostRows {
			t.Rows, t.Notes = t.Rows[:mostRows], append(t.Notes, fmt.Sprintf("Only the first %d strategies fit here; summary.md has them all.", mostRows))
		}
		out := sheet{Title: t.Title, Notes: clip(strings.Join(t.Notes, " "))}
		for _, c := range t.Columns {
			out.Headings = append(out.Headings, sheetHeading{c.Metric, c.Top, c.Bottom, words.Metric(c.Metric).Help})
		}
		for i, row := range t.Rows {
			cells := make([]sheetCell, len(t.Columns))
			for k, c := range t.Columns {
				if cells[k] = (sheetCell{Text: row.Cells[k][0], Margin: row.Cells[k][1]}); t.Title == "" {
					cells[k].Order = order(&p.Rows[i], words.Metric(c.Metric))
				} else if d := s.Baseline.Rows[i].Metrics[c.Metric]; d != nil {
					cells[k].Order = fmt.Sprintf("%.4g", d.Mean)
				}
			}
			out.Rows = append(out.Rows, sheetRow{strings.SplitAfter(row.Strategy, "+"), cells})
		}
		sheets = append(sheets, out)
	}
	return sheets
}

func order(row *results.Row, metric metrics.Metric) string {
	x := math.Abs(sweep.Contest{Metric: metric}.Cost(row))
	if math.IsInf(x, 0) {
		return "Infinity"
	}
	return string(files.AppendCell(nil, x))
}
