package figures

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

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

// Comparison draws both sides together, at the sweep points with the most regressions.
func Comparison(c *results.Comparison, old, latest *results.Results, png bool) (files []resultdir.File) {
	var all []*overlay
	perPoint := len(latest.Strategies())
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
		Note: words.Sentences(words.Headline(&o.latest.Summary), words.Point(o.New.Sweep, o.rows[0].Params), method),
	}
}

func (o *overlay) key() []chart.Series {
	return []chart.Series{{Name: o.Old.Label, Look: oldLook}, {Name: o.New.Label, Look: newLook}}
}

// shed is sweep.Shed for both sides, short enough for a panel's title.
func (o *overlay) shed(row results.RowChange) string {
	was, is := sweep.Unanswered(&o.old.Rows[row.OldRow]), sweep.Unanswered(&o.latest.Rows[row.NewRow])
	if was == 0 && is == 0 {
		return ""
	}
	return fmt.Sprintf(" (unanswered: %s → %s)", sweep.Share(was), sweep.Share(is))
}

func (o *overlay) dbLoad() chart.Figure {
	was, is := &o.old.Details[o.rows[0].OldRow], &o.latest.Details[o.rows[0].NewRow]
	body := loadPanels(is)
	body.End, body.Key = max(body.End, was.Duration.Seconds()), o.key()
	for _, row := range o.rows {
		body.Behind = append(body.Behind, chart.Series{Look: oldLook, Points: loadPoints(&o.old.Details[row.OldRow])})
		body.Series = append(body.Series, chart.Series{Name: row.Strategy, Aside: o.shed(row), Look: newLook, Points: loadPoints(&o.latest.Details[row.NewRow])})
	}
	method := LoadMethod(is)
	if LoadMethod(was) != method {
		method = fmt.Sprintf("For %s: %s. For %s: %s", o.Old.Label, LoadMethod(was), o.New.Label, method)
	}
	if method += sameScale; !slices.Equal(Marks(was), body.Marks) {
		method += ". The events differ, and those marked are of " + o.New.Label
	}
	return o.figure("Database load over time", method, body)
}

func (o *overlay) latency() chart.Figure {
	body := chart.Panels{X: PercentileAxis, Y: LatencyAxis, End: mostNines, Key: o.key()}
	for _, row := range o.rows {
		was, is := &o.old.Rows[row.OldRow], &o.latest.Rows[row.NewRow]
		body.Behind = append(body.Behind, chart.Series{Look: oldLook, Points: latencyPoints(was, &o.old.Details[row.OldRow])})
		body.Series = append(body.Series, chart.Series{Name: row.Strategy, Aside: o.shed(row), Look: newLook, Points: latencyPoints(is, &o.latest.Details[row.NewRow])})
	}
	return o.figure("Latency by percentile", LatencyMethod, body)
}

func (o *overlay) bars(name string) chart.Figure {
	metric := words.Metric(name)
	body := chart.Bars{X: chart.Axis{Label: name, Format: words.Formatter(metric.Unit)}}
	for _, row := range o.rows {
		for side, r := range []*results.Row{&o.old.Rows[row.OldRow], &o.latest.Rows[row.NewRow]} {
			bar, key := barOf(r.Metrics[name]), o.key()[side]
			value, _ := words.Figure(r, name)
			bar.Look, bar.Text = key.Look, key.Name+" "+value+sweep.Shed(r)
			if side == 0 {
				bar.Name = row.Strategy
			}
			body.Bars = append(body.Bars, bar)
		}
	}
	return o.figure(name, "Means over seeds, with 95% intervals where there are several", body)
}
