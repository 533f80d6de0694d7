package report

import (
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

// A larger sweep gets the charts of a single point for this many, evenly spread.
const mostPointsCharted = 6

// A point is the rows of one sweep point: one for each strategy.
type point struct {
	*results.Results
	rows    []results.Row
	details []results.Detail
}

func pointsOf(r *results.Results) (points []point) {
	for n, i := strategyCount(&r.Summary), 0; i < len(r.Rows); i += n {
		points = append(points, point{r, r.Rows[i : i+n], r.Details[i : i+n]})
	}
	return points
}

// Charts returns the files under charts/.
func Charts(r *results.Results, png bool) (files []resultdir.File) {
	add := func(name string, figure func() chart.Figure) { files = append(files, chartFiles(name, png, figure)...) }
	points := pointsOf(r)
	for i, suffix := range chartedPoints(len(points)) {
		p := points[i]
		add("db-load"+suffix, p.dbLoad)
		add("latency"+suffix, p.latency)
		add("stale-reads"+suffix, p.staleReads)
		if slices.ContainsFunc(p.details, func(d results.Detail) bool { return d.StaleAge.TotalCount() > 0 }) {
			add("stale-age"+suffix, p.staleAge)
		}
	}
	for _, s := range sweepsOf(r) {
		add(s.fileName(), s.figure)
	}
	for _, h := range heatMapsOf(r) {
		add(h.metric.Name+"-heat-map", h.figure)
	}
	return files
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

// CertainCharts names the charts that a run of so many sweep points has, whatever it measures.
func CertainCharts(points int, png bool) (names []string) {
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
	labels := append(r.Strategies(), headline(&r.Summary))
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

func sentences(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" })
	for i, part := range parts {
		if !strings.ContainsAny(part[len(part)-1:], ".?!") {
			parts[i] += "."
		}
	}
	return strings.Join(parts, " ")
}

func (p point) note(method string) string {
	return sentences(headline(&p.Summary), pointLabel(p.Sweep, p.rows[0].Params), method)
}

func formatter(unit metrics.Unit) func(float64) string {
	return func(x float64) string { return withUnit(x, unit, 3) }
}

// A timeline is drawn with at most this many pairs of points: each stretch's lowest and highest.
const timelineStretches = 700

func loadPanels(d *results.Detail) chart.Panels {
	body := chart.Panels{
		X: chart.Axis{Label: "time (s)", Format: Number}, Y: chart.Axis{Label: "queries offered a second", Format: Number},
		End: d.Duration.Seconds(),
	}
	if d.Warmup > 0 {
		body.Marks = append(body.Marks, chart.Mark{Label: "warm-up", Until: d.Warmup.Seconds()})
	}
	for _, m := range d.Marks {
		body.Marks = append(body.Marks, chart.Mark{Label: m.Name, At: m.At.Seconds(), Until: m.Until.Seconds()})
	}
	return body
}

// loadPoints shows one seed: a mean over seeds would flatten stampedes that fall at different times.
func loadPoints(d *results.Detail) (points []chart.Point) {
	load, window := d.Timelines[0].Column("db_qps"), d.Timelines[0].Window
	step := (len(load) + timelineStretches - 1) / timelineStretches
	for from := 0; from < len(load); from += step {
		stretch := load[from:min(from+step, len(load))]
		first, second := extremes(stretch)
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

func loadMethod(d *results.Detail) string {
	return fmt.Sprintf("Seed %d, in windows of %s", d.FirstSeed, schema.FormatDuration(min(d.Timelines[0].Window, d.Duration)))
}

const sameScale = "; every panel has the same scale"

func (p point) dbLoad() chart.Figure {
	body := loadPanels(&p.details[0])
	for i, row := range p.rows {
		body.Series = append(body.Series, chart.Series{Name: row.Strategy, Look: chart.Look(i), Points: loadPoints(&p.details[i])})
	}
	return chart.Figure{Title: "Database load over time", Note: p.note(loadMethod(&p.details[0]) + sameScale), Body: body}
}

var sheddings = [][2]string{{"error_ratio", "errors"}, {"degraded_ratio", "default answers"}}

// shed follows a row's name in a chart of latency, which failures distort.
func shed(row *results.Row) (text string) {
	for _, shed := range sheddings {
		if stat := row.Metrics[shed[0]]; stat != nil && stat.Max > 0 {
			text += fmt.Sprintf(" (%s %s)", withUnit(stat.Mean, metrics.Ratio, 2), shed[1])
		}
	}
	return text
}

// unanswered returns the share of requests that failed or got a default answer.
func unanswered(row *results.Row) (share float64) {
	for _, shed := range sheddings {
		if stat := row.Metrics[shed[0]]; stat != nil {
			share += stat.Mean
		}
	}
	return share
}

const (
	nanosPerMilli = 1e6
	mostNines     = 4
	latencyMethod = "All seeds together; a failed request counts as no faster than app.timeout, if there is one"
)

var (
	// It counts nines: 2 is p99.
	percentileAxis = chart.Axis{Label: "percentile of requests", Ticks: []chart.Tick{
		{At: math.Log10(2), Label: "p50"}, {At: 1, Label: "p90"}, {At: 2, Label: "p99"}, {At: 3, Label: "p99.9"}, {At: mostNines, Label: "p99.99"},
	}}
	latencyAxis = chart.Axis{Label: "latency (log scale)", Log: true, Format: formatter(metrics.Millis)}
)

// latenciesAt returns milliseconds for rising percentiles. It stops where there are too few requests to have such a percentile.
func latenciesAt(row *results.Row, d *results.Detail, percentiles []float64) (millis []float64) {
	const rounding = 1e-9
	percentiles = slices.DeleteFunc(slices.Clone(percentiles), func(p float64) bool { return (1-p/100)*float64(d.Latency.TotalCount()) < 1-rounding })
	for _, nanos := range d.Latency.ValueAtPercentilesSlice(percentiles) {
		millis = append(millis, min(float64(nanos)/nanosPerMilli, row.Metrics["latency_max_ms"].Max))
	}
	return millis
}

func latencyPoints(row *results.Row, d *results.Detail) (points []chart.Point) {
	const steps = 150
	var nines, percentiles []float64
	for first, step := percentileAxis.Ticks[0].At, 0.0; step <= steps; step++ {
		x := first + (mostNines-first)*step/steps
		nines, percentiles = append(nines, x), append(percentiles, 100-100*math.Pow(10, -x))
	}
	for i, millis := range latenciesAt(row, d, percentiles) {
		points = append(points, chart.Point{X: nines[i], Y: millis})
	}
	return points
}

func (p point) latency() chart.Figure {
	body := chart.Lines{X: percentileAxis, Y: latencyAxis}
	for i, row := range p.rows {
		body.Series = append(body.Series, chart.Series{Name: row.Strategy + shed(&row), Look: chart.Look(i), Points: latencyPoints(&row, &p.details[i])})
	}
	return chart.Figure{Title: "Latency by percentile", Note: p.note(latencyMethod), Body: body}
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

func (p point) staleReads() chart.Figure {
	body := chart.Bars{X: chart.Axis{Label: "share of answered reads that were stale", Format: formatter(metrics.Ratio)}}
	for i, row := range p.rows {
		stat := row.Metrics["stale_ratio"]
		bar := barOf(stat)
		switch bar.Name, bar.Look = row.Strategy, chart.Look(i); {
		case stat == nil:
			bar.Text = "no reads answered"
		case stat.Max > 0:
			share, _ := figure(&row, "stale_ratio")
			oldest, _ := figure(&row, "stale_age_max_ms")
			bar.Text = strings.TrimSuffix(share+", oldest "+oldest, ", oldest "+noValue)
		case stat.Unseen != nil && stat.Unseen.Per == "write":
			bar.Text = "none seen: under one burst in " + significant(burstSpacing(stat.Unseen), 2) + " writes"
		default:
			bar.Text = "none"
		}
		body.Bars = append(body.Bars, bar)
	}
	return chart.Figure{Title: "Stale reads by strategy", Note: p.note(seedsNote(p.Seeds)), Body: body}
}

func seedsNote(seeds int) string {
	if seeds == 1 {
		return "One seed"
	}
	return fmt.Sprintf("Mean of %d seeds, with 95%% intervals", seeds)
}

func (p point) staleAge() chart.Figure {
	body := chart.Lines{
		X: chart.Axis{Label: "age (log scale)", Log: true, Format: formatter(metrics.Millis)},
		Y: chart.Axis{Label: "reads at least this stale (log scale)", Log: true, Format: formatter(metrics.Ratio)},
	}
	// Lines start together, where the first hundredth of some strategy's stale reads ends.
	start := int64(math.MaxInt64)
	for _, d := range p.details {
		if d.StaleAge.TotalCount() > 0 {
			start = min(start, max(d.StaleAge.ValueAtPercentile(1), 1))
		}
	}
	start = int64(math.Pow(10, math.Floor(math.Log10(float64(start)))))
	for i, row := range p.rows {
		series := chart.Series{Name: row.Strategy + " (none)", Look: chart.Look(i)}
		if ages := p.details[i].StaleAge; ages.TotalCount() > 0 && row.Metrics["stale_ratio"] != nil {
			series.Name, series.Points = row.Strategy, olderThan(ages, start, row.Metrics["stale_ratio"].Mean)
			if row.Metrics["stale_age_max_ms"].AtLeast {
				series.Name += " (at least: still ageing at the end)"
			}
		}
		body.Series = append(body.Series, series)
	}
	method := "All seeds together. A line starts at the strategy's share of stale reads and ends at its oldest"
	return chart.Figure{Title: "Stale reads by age", Note: p.note(method), Body: body}
}

// olderThan gives, for ages from start up, the share of all reads that were at least that old.
func olderThan(ages *hdr.PackedHistogram, start int64, staleRatio float64) (points []chart.Point) {
	left, total := ages.TotalCount(), float64(ages.TotalCount())
	add := func(nanos int64) {
		points = append(points, chart.Point{X: float64(nanos) / nanosPerMilli, Y: staleRatio * float64(left) / total})
	}
	last, lastLeft := start, left
	ages.ForEachBucket(func(nanos, count int64) bool {
		if nanos >= start && len(points) == 0 {
			add(start)
		}
		// A point for each 3% of movement either way, and one for the oldest.
		if nanos >= start && (nanos > last+last/32 || left < lastLeft-lastLeft/32 || left == count) {
			add(nanos)
			last, lastLeft = nanos, left
		}
		left -= count
		return true
	})
	return points
}
