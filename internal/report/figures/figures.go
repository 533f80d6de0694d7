// Package figures chooses what the files under charts/ show. Package chart draws them.
package figures

import (
	"fmt"
	"io"
	"iter"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

// A larger sweep gets the charts of a single point for this many, evenly spread.
const mostPointsCharted = 6

// A point is the results of one sweep point.
type point struct{ *results.Results }

// Run returns the files under charts/.
func Run(r *results.Results, png bool) (files []resultdir.File) {
	add := func(name string, figure func() chart.Figure) { files = append(files, chartFiles(name, png, figure)...) }
	points := sweep.Points(r)
	for i, suffix := range chartedPoints(len(points)) {
		p := point{points[i]}
		add("db-load"+suffix, p.dbLoad)
		add("latency"+suffix, p.latency)
		add("stale-reads"+suffix, p.staleReads)
		if slices.ContainsFunc(p.Details, func(d results.Detail) bool { return d.StaleAge.TotalCount() > 0 }) {
			add("stale-age"+suffix, p.staleAge)
		}
	}
	for name, figure := range AcrossSweep(r) {
		add(name, figure)
	}
	return files
}

// AcrossSweep gives the name of each chart that has several sweep points, and a way to make it.
func AcrossSweep(r *results.Results) iter.Seq2[string, func() chart.Figure] {
	return func(yield func(string, func() chart.Figure) bool) {
		for _, h := range heatMapsOf(r) {
			if !yield(h.metric.Name+"-heat-map", h.figure) {
				return
			}
		}
		for _, c := range curvesOf(r) {
			if !yield(c.fileName(), c.figure) {
				return
			}
		}
	}
}

func chartFiles(name string, png bool, figure func() chart.Figure) []resultdir.File {
	files := []resultdir.File{{Name: "charts/" + name + ".svg", Write: func(w io.Writer) error { return figure().SVG(w) }}}
	if png {
		files = append(files, resultdir.File{Name: "charts/" + name + ".png", Write: func(w io.Writer) error { return figure().PNG(w) }})
	}
	return files
}

// chartedPoints gives the position of each point that has charts of its own, and the end of their names.
func chartedPoints(points int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for n, charted := 0, min(points, mostPointsCharted); n < charted; n++ {
			if i := n * (points - 1) / max(1, charted-1); !yield(i, pointSuffix(i+1, points)) {
				return
			}
		}
	}
}

func pointSuffix(number, points int) string {
	if points == 1 {
		return ""
	}
	return fmt.Sprintf("-point%d", number)
}

// CertainNames names the charts that a run of so many sweep points has, whatever it measures.
func CertainNames(points int, png bool) (names []string) {
	for _, suffix := range chartedPoints(points) {
		for _, name := range []string{"db-load", "latency", "stale-reads"} {
			for _, file := range chartFiles(name+suffix, png, nil) {
				names = append(names, file.Name)
			}
		}
	}
	return names
}

// Labels returns the user's own words that the charts of these results may show.
func Labels(r *results.Results) []string {
	labels := slices.Concat(r.Strategies(), r.Sweep, []string{words.Headline(&r.Summary)})
	for _, row := range r.Rows {
		labels = append(labels, words.Params(r.Sweep, row.Params)...)
	}
	for _, d := range r.Details {
		for _, m := range d.Marks {
			labels = append(labels, m.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(labels)))
}

// CheckPNG fails if PNG charts can't show the labels.
func CheckPNG(labels []string) error {
	for _, label := range labels {
		if err := chart.CheckPNG(label); err != nil {
			return err
		}
	}
	return nil
}

func (p point) note(method string) string {
	return words.Sentences(words.Headline(&p.Summary), words.Point(p.Sweep, p.Rows[0].Params), method)
}

// overSeeds says how a metric's figure comes from the seeds.
func overSeeds(metric metrics.Metric, seeds int) string {
	switch {
	case seeds == 1:
		return "One seed"
	case metric.Is(metrics.Peak):
		return fmt.Sprintf("The worst of %d seeds", seeds)
	}
	return fmt.Sprintf("Mean of %d seeds", seeds)
}

// withIntervals is overSeeds for a chart that draws those of means.
func withIntervals(metric metrics.Metric, seeds int) string {
	if seeds == 1 || metric.Is(metrics.Peak) {
		return overSeeds(metric, seeds)
	}
	return overSeeds(metric, seeds) + ", with 95% intervals"
}

func barOf(stat *results.Stat) (bar chart.Bar) {
	if stat == nil {
		return bar
	}
	if bar.Value = stat.Mean; stat.Low != nil {
		bar.Low, bar.High = *stat.Low, *stat.High
	}
	return bar
}
