package page

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/report/figures"
	"example.com/cachelab/internal/report/files"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/schema"
)

// A clock places a timeline's samples, in seconds.
type clock struct {
	Step float64 `json:"step"`
	End  float64 `json:"end"`
	// Paired means that each two samples are the lowest and highest of a stretch of windows.
	Paired bool   `json:"paired,omitempty"`
	Marks  []mark `json:"marks,omitempty"`
}

type mark struct {
	Name  string  `json:"name"`
	At    float64 `json:"at"`
	Until float64 `json:"until"`
}

// The last four are drawn only where some strategy passes the level.
var timelines = []struct {
	metric, title string
	level         float64
}{
	{"db_qps", "Database queries offered a second", -1},
	{"latency_p99_ms", "p99 latency", -1},
	{"hit_ratio", "Hit ratio", -1},
	{"stale_ratio", "Stale reads", 0},
	{"error_ratio", "Errors", 0},
	{"degraded_ratio", "Default answers", 0},
	{"redis_peak_utilization", "Load of the busiest Redis shard", report.BusyShard},
}

const mostMarks = 40

// timelines returns lines of about so many samples at most, and a note on their method.
// They show one seed: a mean over seeds would flatten stampedes that fall at different times.
func (p point) timelines(most int) (c clock, plots []plot, note string) {
	d := &p.Details[0]
	window, stretch := d.Timelines[0].Window, 1
	c, note = clock{Step: window.Seconds(), End: d.Duration.Seconds()}, figures.LoadMethod(d)
	if windows := d.Timelines[0].Len(); windows > most {
		stretch = (2*windows + most - 1) / most
		c.Step, c.Paired = c.Step*float64(stretch)/2, true
		note += fmt.Sprintf(", thinned to the lowest and the highest of every %s; timeline.csv has them all", schema.FormatDuration(window*time.Duration(stretch)))
	}
	if p.Seeds > 1 {
		note += ". Other seeds may peak higher, or at other times"
	}
	marks := figures.Marks(d)
	if len(marks) > mostMarks {
		marks, note = marks[:mostMarks], fmt.Sprintf("%s. Only the first %d of %d events are shaded", note, mostMarks, len(marks))
	}
	for _, m := range marks {
		c.Marks = append(c.Marks, mark{m.Label, m.At, m.Until})
	}
	for _, t := range timelines {
		if t.level >= 0 && !report.AnyAbove(&p.Summary, t.metric, t.level) {
			continue
		}
		unit := words.Metric(t.metric).Unit
		out := plot{Title: t.title, Kind: "timeline", X: axis{Unit: metrics.Seconds}, Y: axis{Unit: unit}}
		for _, d := range p.Details {
			out.Lines = append(out.Lines, thin(asSaved(d.Timelines[0].Column(t.metric)), stretch))
		}
		if scale := (chart.Axis{Label: t.title, Format: words.Formatter(unit)}).LogIfSpread(slices.Concat(out.Lines...)); scale.Log && unit == metrics.Millis {
			out.Y = fixedAxis(scale, unit, out.Lines...)
			out.Title, out.Y.Label = out.Y.Label, ""
		}
		if t.level == 0 && !slices.ContainsFunc(slices.Concat(out.Lines...), func(x float64) bool { return x > 0 }) {
			out.Title += " (none in this seed)" // or the flat line would contradict the table
		}
		plots = append(plots, out)
	}
	return c, plots, note + "."
}

// asSaved rounds values as timeline.csv does, so that a redrawn report is the same as the first.
func asSaved(values []float64) []float64 {
	var cell [32]byte
	for i, x := range values {
		if x != math.Trunc(x) && !math.IsNaN(x) {
			values[i], _ = strconv.ParseFloat(string(files.AppendCell(cell[:0], x)), 64) // it reads what it writes
		}
	}
	return values
}

// thin keeps the lowest and the highest of each stretch, in their order.
func thin(values []float64, stretch int) (kept samples) {
	if stretch == 1 {
		return values
	}
	for part := range slices.Chunk(values, stretch) {
		first, second := figures.Extremes(part)
		kept = append(kept, part[first], part[second])
	}
	return kept
}
