package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

// CompareFiles returns compare.json and compare.md.
func CompareFiles(c *results.Comparison) []resultdir.File {
	return []resultdir.File{
		{Name: "compare.json", Write: func(w io.Writer) error { return writeJSON(w, c.JSON) }},
		{Name: "compare.md", Write: func(w io.Writer) error {
			_, err := io.WriteString(w, compareMarkdown(c))
			return err
		}},
	}
}

// An overlay is the rows that both sides have at one sweep point.
type overlay struct {
	*results.Comparison
	old, latest *results.Results
	number      int // of the point, from 1
	rows        []results.RowChange
	worse       int
}

// The old side is grey and the new one blue, whatever the strategy.
const (
	oldLook = chart.Grey
	newLook = chart.Look(0)
)

// CompareCharts draws both sides together, at the sweep points with the most regressions.
func CompareCharts(c *results.Comparison, old, latest *results.Results, png bool) (files []resultdir.File) {
	var all []*overlay
	perPoint := strategyCount(&latest.Summary)
	for _, row := range c.Rows {
		if number := 1 + row.NewRow/perPoint; len(all) == 0 || all[len(all)-1].number != number {
			all = append(all, &overlay{Comparison: c, old: old, latest: latest, number: number})
		}
		o := all[len(all)-1]
		o.rows, o.worse = append(o.rows, row), o.worse+row.Count(results.Worse)
	}
	slices.SortStableFunc(all, func(a, b *overlay) int { return cmp.Compare(b.worse, a.worse) })
	for _, o := range all[:min(len(all), mostPointsCharted)] {
		add := func(name string, figure func() chart.Figure) {
			files = append(files, chartFiles(name+pointSuffix(o.number, len(latest.Rows)/perPoint), png, figure)...)
		}
		if old.Details != nil && latest.Details != nil {
			add("db-load", o.dbLoad)
			add("latency", o.latency)
		}
		for _, metric := range []string{"hit_ratio", "stale_ratio", "db_qps", "latency_p99_ms"} {
			add(metric, func() chart.Figure { return o.bars(metric) })
		}
	}
	return files
}

func (o *overlay) figure(title, method string, body chart.Body) chart.Figure {
	return chart.Figure{
		Title: fmt.Sprintf("%s: %s and %s", title, o.Old.Label, o.New.Label), Body: body,
		Note: sentences(headline(&o.latest.Summary), pointLabel(o.New.Sweep, o.rows[0].Params), method),
	}
}

func (o *overlay) key() []chart.Series {
	return []chart.Series{{Name: o.Old.Label, Look: oldLook}, {Name: o.New.Label, Look: newLook}}
}

func (o *overlay) dbLoad() chart.Figure {
	was, is := &o.old.Details[o.rows[0].OldRow], &o.latest.Details[o.rows[0].NewRow]
	body := loadPanels(is)
	body.End, body.Key = max(body.End, was.Duration.Seconds()), o.key()
	for _, row := range o.rows {
		body.Behind = append(body.Behind, chart.Series{Look: oldLook, Points: loadPoints(&o.old.Details[row.OldRow])})
		body.Series = append(body.Series, chart.Series{Name: row.Strategy, Look: newLook, Points: loadPoints(&o.latest.Details[row.NewRow])})
	}
	method := loadMethod(is)
	if loadMethod(was) != method {
		method = fmt.Sprintf("For %s: %s. For %s: %s", o.Old.Label, loadMethod(was), o.New.Label, method)
	}
	return o.figure("Database load over time", method+sameScale, body)
}

func (o *overlay) latency() chart.Figure {
	body := chart.Panels{X: percentileAxis, Y: latencyAxis, End: mostNines, Key: o.key()}
	for _, row := range o.rows {
		was, is, name := &o.old.Rows[row.OldRow], &o.latest.Rows[row.NewRow], row.Strategy
		if shed(was) != "" {
			name += " " + o.Old.Label + shed(was)
		}
		if shed(is) != "" {
			name += " " + o.New.Label + shed(is)
		}
		body.Behind = append(body.Behind, chart.Series{Look: oldLook, Points: latencyPoints(was, &o.old.Details[row.OldRow])})
		body.Series = append(body.Series, chart.Series{Name: name, Look: newLook, Points: latencyPoints(is, &o.latest.Details[row.NewRow])})
	}
	return o.figure("Latency by percentile", latencyMethod, body)
}

func (o *overlay) bars(name string) chart.Figure {
	metric := metricNamed(name)
	body := chart.Bars{X: chart.Axis{Label: name, Format: formatter(metric.Unit)}}
	for _, row := range o.rows {
		for side, r := range []*results.Row{&o.old.Rows[row.OldRow], &o.latest.Rows[row.NewRow]} {
			bar, key := barOf(r.Metrics[name]), o.key()[side]
			value, _ := figure(r, name)
			if bar.Look, bar.Text = key.Look, key.Name+" "+value; metric.Group == "Latency" {
				bar.Text += shed(r)
			}
			if side == 0 {
				bar.Name = row.Strategy
			}
			body.Bars = append(body.Bars, bar)
		}
	}
	return o.figure(name, "Means over seeds, with 95% intervals where there are several", body)
}
