package report

import (
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"strings"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/web"
	"example.com/cachelab/lab/results"
)

//go:embed page
var pageFiles embed.FS

var templates = func() *template.Template {
	folder, _ := fs.Sub(pageFiles, "page") // the name is valid
	return web.Templates(folder)
}()

// A View is one sweep point as a page shows it: sentences, tables and charts.
type View struct {
	HTML   template.HTML `json:"html"`
	Series []series      `json:"series,omitempty"`
	Clock  clock         `json:"clock"`
	// Plots are in the order of their boxes in the HTML.
	Plots []plot `json:"plots,omitempty"`
}

type series struct {
	Name   string    `json:"name"`
	Colour string    `json:"colour"`
	Dashes []float64 `json:"dashes,omitempty"`
	// Shed follows the name in the legend.
	Shed string `json:"-"`
}

// DashArray returns the dashes as SVG writes them.
func (s series) DashArray() string { return strings.Trim(fmt.Sprint(s.Dashes), "[]") }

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

// More lines than this can't be told apart.
const mostSeries = 24

// NewView returns that of results without a sweep.
func NewView(r *results.Results) (View, error) {
	const samples = 4000
	return pointsOf(r)[0].view(0, len(r.Rows), samples)
}

// view takes the point's position, and the most rows in a table and samples in a timeline.
func (p point) view(position, mostRows, mostSamples int) (v View, err error) {
	beaters := p.beaters()
	parts := struct {
		Highlights                         []highlight
		Sheets                             []sheet
		Series                             []series
		Timelines, Frontiers               []plot
		Percentiles                        plot
		OneSeed                            bool
		LeftOut, TimelineNote, LatencyNote string
	}{Highlights: p.highlights(beaters), Sheets: p.sheets(position, mostRows), OneSeed: p.Seeds == 1 && len(p.rows) > 1, LatencyNote: sentences(latencyMethod)}

	if n := min(mostSeries, mostRows); len(p.rows) > n {
		parts.LeftOut = fmt.Sprintf("The charts have the first %d of %d strategies.", n, len(p.rows))
		p.rows, p.details = p.rows[:n], p.details[:n]
	}
	for i, row := range p.rows {
		v.Series = append(v.Series, series{row.Strategy, chart.Look(i).Colour(), chart.Look(i).Dashes(), shed(&row)})
	}
	v.Clock, parts.Timelines, parts.TimelineNote = p.timelines(mostSamples)
	if parts.Series, parts.Percentiles = v.Series, p.percentiles(); len(p.rows) > 1 {
		if anyAbove(&results.Summary{Rows: p.rows}, "stale_ratio", 0) {
			parts.Frontiers = append(parts.Frontiers, p.frontier("Stale reads against database load", aspects[0], beaters))
		}
		parts.Frontiers = append(parts.Frontiers, p.frontier("Tail latency against database load", aspects[2], beaters))
	}
	v.Plots = append(append(parts.Timelines, parts.Percentiles), parts.Frontiers...)
	v.HTML, err = web.Render(templates, "view", parts)
	return v, err
}

func (p point) sheets(position, mostRows int) (sheets []sheet) {
	// A live run's notes are about the whole run, and stand above its views.
	s := results.Summary{Seeds: p.Seeds, Rows: p.rows}
	if b, others := p.Baseline, len(p.rows)-1; b != nil && p.Seeds > 1 {
		s.Baseline = &results.Baseline{Strategy: b.Strategy, Rows: b.Rows[position*others:][:others]}
	}
	for _, t := range tablesOf(&s) {
		if len(t.rows) > mostRows {
			t.rows, t.notes = t.rows[:mostRows], append(t.notes, fmt.Sprintf("Only the first %d strategies fit here; summary.md has them all.", mostRows))
		}
		out := sheet{Title: t.title, Notes: clip(strings.Join(t.notes, " "))}
		for _, c := range t.columns {
			out.Headings = append(out.Headings, sheetHeading{c.metric, c.top, c.bottom, metricNamed(c.metric).Help})
		}
		for i, row := range t.rows {
			cells := make([]sheetCell, len(t.columns))
			for k, c := range t.columns {
				if cells[k] = (sheetCell{Text: row.cells[k][0], Margin: row.cells[k][1]}); t.title == "" {
					cells[k].Order = order(&p.rows[i], metricNamed(c.metric))
				} else if d := s.Baseline.Rows[i].Metrics[c.metric]; d != nil {
					cells[k].Order = fmt.Sprintf("%.4g", d.Mean)
				}
			}
			out.Rows = append(out.Rows, sheetRow{strings.SplitAfter(row.strategy, "+"), cells})
		}
		sheets = append(sheets, out)
	}
	return sheets
}

func order(row *results.Row, metric metrics.Metric) string {
	switch stat := row.Metrics[metric.Name]; {
	case stat != nil:
		return timelineCell(stat.Value(metric))
	case metric.Is(metrics.AfterEvent) && row.NeverRecovers:
		return "Infinity"
	case contest{metric: metric}.cost(row) == 0: // no read was stale
		return "0"
	}
	return ""
}
