package figures

import (
	"fmt"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/profile"
)

// ProfileLabels returns the user's own words that its charts show.
func ProfileLabels(p *profile.Profile) []string {
	labels := []string{words.Trace(p)}
	for _, keys := range [][]profile.Key{p.HottestKeys, p.BiggestKeys} {
		for _, k := range keys {
			labels = append(labels, words.Key(k))
		}
	}
	return labels
}

// Profile returns the files under charts/ that a trace has the data for.
func Profile(p *profile.Profile, png bool) (files []resultdir.File) {
	add := func(when bool, name, title, method string, body func(*profile.Profile) chart.Body) {
		if when {
			files = append(files, chartFiles(name, png, func() chart.Figure {
				return chart.Figure{Title: title, Note: words.Sentences(words.Trace(p), method), Body: body(p)}
			})...)
		}
	}
	add(p.Timed, "rate", "Requests over time", "Means over steps of "+words.WithUnit(1000*p.Rate.StepSeconds, metrics.Millis, 3), rateOverTime)
	add(p.Reads > 0, "popularity", "Reads by the rank of their key", "A straight line is Zipf's law", popularity)
	add(p.Reads > 0, "miss-ratio", "Miss ratio by size of cache", words.CurveMethod, missRatios)
	add(p.Reads > 0, "hottest-keys", "The most read keys", "", func(p *profile.Profile) chart.Body {
		return keyBars(p.HottestKeys, "share of reads", words.Formatter(metrics.Ratio), func(k profile.Key) float64 { return float64(k.Reads) / float64(p.Reads) })
	})
	add(p.Sizes != nil, "biggest-keys", "The biggest values", "", func(p *profile.Profile) chart.Body {
		return keyBars(p.BiggestKeys, "bytes", words.Number, func(k profile.Key) float64 { return float64(k.Bytes) })
	})
	return files
}

func rateOverTime(p *profile.Profile) chart.Body {
	body := chart.Lines{X: chart.Axis{Label: "time (s)", Format: words.Number}, Y: chart.Axis{Label: "requests a second", Format: words.Number}}
	add := func(name string, rates []float64) {
		series := chart.Series{Name: name, Look: chart.Look(len(body.Series))}
		for i, rate := range rates {
			series.Points = append(series.Points, chart.Point{X: float64(i) * p.Rate.StepSeconds, Y: rate}, chart.Point{X: float64(i+1) * p.Rate.StepSeconds, Y: rate})
		}
		series.Points[len(series.Points)-1].X = p.Seconds
		body.Series = append(body.Series, series)
	}
	if add("reads", p.Rate.Reads); p.Reads < p.Requests {
		add("writes and deletes", p.Rate.Writes)
	}
	return body
}

func besideFit(p *profile.Profile) []chart.Series {
	return []chart.Series{{Name: "the trace"}, {Name: fmt.Sprintf("the fitted workload: skew %.2f over %s", p.Fit.Skew, words.Plural(int(p.Fit.Rows), "row", "rows")), Look: 1}}
}

func popularity(p *profile.Profile) chart.Body {
	series := besideFit(p)
	for _, r := range p.Popularity {
		series[0].Points = append(series[0].Points, chart.Point{X: float64(r.Rank), Y: float64(r.Reads)})
		series[1].Points = append(series[1].Points, chart.Point{X: float64(r.Rank), Y: r.Fitted})
	}
	return chart.Lines{X: chart.Axis{Label: "rank", Log: true, Format: words.Number}, Y: chart.Axis{Label: "reads", Log: true, Format: words.Number}, Series: series, Markers: len(p.Popularity) == 1}
}

func missRatios(p *profile.Profile) chart.Body {
	series := besideFit(p)
	for _, c := range p.Curve {
		series[0].Points = append(series[0].Points, chart.Point{X: float64(c.Keys), Y: c.MissRatio})
		series[1].Points = append(series[1].Points, chart.Point{X: float64(c.Keys), Y: c.Fitted})
	}
	return chart.Lines{
		X: chart.Axis{Label: "keys cached", Log: true, Format: words.Number}, Y: chart.Axis{Label: "reads that miss", Format: words.Formatter(metrics.Ratio)},
		Series: series, Markers: len(p.Curve) == 1,
	}
}

func keyBars(keys []profile.Key, label string, format func(float64) string, value func(profile.Key) float64) chart.Body {
	body := chart.Bars{X: chart.Axis{Label: label, Format: format}}
	for _, k := range keys {
		body.Bars = append(body.Bars, chart.Bar{Name: words.Key(k), Value: value(k), Text: format(value(k))})
	}
	return body
}
