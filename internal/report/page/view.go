package page

import (
	"embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/report/figures"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/web"
	"example.com/cachelab/lab/results"
)

//go:embed *.html
var pageFiles embed.FS

var templates = web.Templates(pageFiles)

// A point is the results of one sweep point.
type point struct{ *results.Results }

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

// More lines than this can't be told apart.
const mostSeries = 24

// NewView returns that of results without a sweep, for the playground. The timelines come first, so that they stay put as a slider moves.
func NewView(r *results.Results) (View, error) {
	return point{r}.view(layout{rows: len(r.Rows), samples: 4000, timelinesFirst: true})
}

// A layout has the most rows in a table, and the most samples in a timeline: with 0 there are no timelines.
type layout struct {
	rows, samples  int
	timelinesFirst bool
}

func (p point) view(l layout) (v View, err error) {
	standings := p.standings()
	beaters := standings.beaters()
	parts := struct {
		Highlights                               []highlight
		Sheets                                   []sheet
		Series                                   []series
		Timelines, Frontiers                     []plot
		Percentiles                              plot
		OneSeed, TimelinesFirst                  bool
		LeftOut, TimelineNote, LatencyNote, Rule string
	}{
		Highlights: standings.highlights(beaters), Sheets: p.sheets(l.rows), TimelinesFirst: l.timelinesFirst,
		OneSeed: p.Seeds == 1 && len(p.Rows) > 1, Rule: sweep.Rule, LatencyNote: words.Sentences(figures.LatencyMethod),
	}
	if n := min(mostSeries, l.rows); len(p.Rows) > n {
		parts.LeftOut = fmt.Sprintf("The charts have the first %d of %d strategies.", n, len(p.Rows))
		p = point{&results.Results{Seeds: p.Seeds, Rows: p.Rows[:n], Details: p.Details[:n]}}
	}
	for i, row := range p.Rows {
		v.Series = append(v.Series, series{row.Strategy, chart.Look(i).Colour(), chart.Look(i).Dashes(), sweep.Shed(&row)})
	}
	if l.samples > 0 {
		v.Clock, parts.Timelines, parts.TimelineNote = p.timelines(l.samples)
	}
	if parts.Series, parts.Percentiles = v.Series, p.percentiles(); len(p.Rows) > 1 {
		if report.AnyAbove(&p.Summary, staleness.metric, 0) {
			parts.Frontiers = append(parts.Frontiers, p.frontier("Stale reads against database load", staleness, beaters))
		}
		parts.Frontiers = append(parts.Frontiers, p.frontier("Tail latency against database load", tail, beaters))
	}
	v.Plots = slices.Concat(parts.Timelines, []plot{parts.Percentiles}, parts.Frontiers)
	v.HTML, err = web.Render(templates, "view", parts)
	return v, err
}
