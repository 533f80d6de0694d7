// Package files writes the result files that hold data, and reads a run's back.
package files

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

// RunNames names the files that every run writes.
func RunNames() (names []string) {
	for _, file := range Run(new(results.Results)) {
		names = append(names, file.Name)
	}
	return names
}

// Run returns those files, the slowest to write first.
func Run(r *results.Results) []resultdir.File {
	return []resultdir.File{
		{Name: "timeline.csv", Write: func(w io.Writer) error { return writeTimeline(w, r) }},
		jsonFile("summary.json", r.JSON),
		{Name: "summary.csv", Write: func(w io.Writer) error { return writeSummaryCSV(w, r) }},
		textFile("summary.md", func() string { return report.Markdown(&r.Summary) }),
		textFile("experiment.toml", func() string { return r.TOML }),
		histogramFile("latency.hlog", r, func(d *results.Detail) *hdr.PackedHistogram { return d.Latency }),
		histogramFile("stale-age.hlog", r, func(d *results.Detail) *hdr.PackedHistogram { return d.StaleAge }),
	}
}

func jsonFile(name string, encode func() ([]byte, error)) resultdir.File {
	return resultdir.File{Name: name, Write: func(w io.Writer) error {
		text, err := encode()
		if err == nil {
			_, err = w.Write(text)
		}
		return err
	}}
}

func textFile(name string, text func() string) resultdir.File {
	return resultdir.File{Name: name, Write: func(w io.Writer) error {
		_, err := io.WriteString(w, text())
		return err
	}}
}

// A spreadsheet that splits lines at semicolons, as much of Europe's do, starts a cell after each.
// One set to Chinese or Japanese takes the full-width signs too.
var formula = regexp.MustCompile(`(^|;)([\pZ\p{Cf}"]*[=+@＝＋－＠-])`)

// textCells stops a spreadsheet from taking names for formulas.
func textCells(texts ...string) []string {
	cells := make([]string, len(texts))
	for i, text := range texts {
		cells[i] = formula.ReplaceAllString(text, "$1'$2")
	}
	return cells
}

func keyHeading(r *results.Results) []string {
	return textCells(append([]string{"strategy"}, r.Sweep...)...)
}

func keyCells(r *results.Summary, row *results.Row) []string {
	return textCells(append([]string{row.Strategy}, words.Params(r.Sweep, row.Params)...)...)
}

func writeSummaryCSV(w io.Writer, r *results.Results) error {
	out := csv.NewWriter(w)
	// The writer keeps its first error for the end.
	_ = out.Write(append(keyHeading(r), "workload", "metric", "mean", "low", "high", "min", "max", "note"))
	for _, row := range r.Rows {
		writeScope := func(workload string, stats results.Metrics) {
			key := append(keyCells(&r.Summary, &row), textCells(workload)...)
			for _, m := range metrics.Catalog {
				if stat, ok := stats[m.Name]; ok {
					never := row.NeverRecovers && m.Is(metrics.AfterEvent)
					_ = out.Write(slices.Concat(key, []string{m.Name}, statCells(stat, never)))
				}
			}
		}
		writeScope("", row.Metrics)
		for _, workload := range slices.Sorted(maps.Keys(row.Workloads)) {
			writeScope(workload, row.Workloads[workload])
		}
	}
	out.Flush()
	return out.Error()
}

func statCells(stat *results.Stat, never bool) []string {
	cells := make([]string, 6)
	if never {
		cells[5] = "never"
	}
	if stat == nil {
		return cells
	}
	for i, x := range []*float64{&stat.Mean, stat.Low, stat.High, &stat.Min, &stat.Max} {
		if x != nil {
			cells[i] = words.Exact(*x)
		}
	}
	if stat.AtLeast {
		cells[5] = "at least"
	}
	if b := stat.Unseen; b != nil {
		cells[5] = fmt.Sprintf("none seen: at most %.3g bursts a %s", b.Bursts, b.Per)
	}
	return cells
}

// writeTimeline leaves only the names to encoding/csv, since numbers need no quotes and there are millions.
func writeTimeline(w io.Writer, r *results.Results) error {
	heading := append(keyHeading(r), "seed", "from_s", "until_s")
	for _, m := range metrics.OnTimeline {
		heading = append(heading, m.Name)
	}
	if _, err := io.WriteString(w, csvLine(heading)+"\n"); err != nil {
		return err
	}
	var line []byte
	for i, detail := range r.Details {
		for seed, timeline := range detail.Timelines {
			key := csvLine(append(keyCells(&r.Summary, &r.Rows[i]), strconv.FormatInt(detail.FirstSeed+int64(seed), 10)))
			for window := range timeline.Len() {
				line = append(line[:0], key...)
				from := timeline.Window * time.Duration(window)
				for _, at := range []time.Duration{from, min(from+timeline.Window, detail.Duration)} {
					line = strconv.AppendFloat(append(line, ','), float64(at)/1e9, 'f', -1, 64)
				}
				for _, x := range timeline.Row(window) {
					line = AppendCell(append(line, ','), x)
				}
				if _, err := w.Write(append(line, '\n')); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func csvLine(cells []string) string {
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // a Builder never fails
	return strings.TrimSuffix(line.String(), "\n")
}

// AppendCell writes a value as timeline.csv has it.
func AppendCell(text []byte, x float64) []byte {
	switch {
	case x == math.Trunc(x):
		return strconv.AppendInt(text, int64(x), 10)
	case math.IsNaN(x):
		return text
	}
	return strconv.AppendFloat(text, x, 'g', 6, 64)
}

// histogramFile has HdrHistogram's log format, with one interval for each row.
func histogramFile(name string, r *results.Results, pick func(*results.Detail) *hdr.PackedHistogram) resultdir.File {
	return resultdir.File{Name: name, Write: func(w io.Writer) error {
		log := hdr.NewHistogramLogWriter(w)
		err := errors.Join(log.OutputLogFormatVersion(), log.OutputComment("Nanoseconds, over all seeds. Tags count the rows of summary.json from 1."), log.OutputLegend())
		for i := 0; i < len(r.Details) && err == nil; i++ {
			detail := &r.Details[i]
			histogram := pick(detail).Clone()
			histogram.SetTag(fmt.Sprintf("row%d", i+1))
			histogram.SetStartTimeMs(detail.Warmup.Milliseconds())
			histogram.SetEndTimeMs(detail.Duration.Milliseconds())
			// Readers take a comment with "[StartTime: " in it for an instruction.
			name := strings.ReplaceAll(strings.TrimSpace(r.Rows[i].Strategy+" "+words.Point(r.Sweep, r.Rows[i].Params)), "Time: ", "Time ")
			err = errors.Join(log.OutputComment(name), log.OutputIntervalPackedHistogram(histogram))
		}
		return err
	}}
}
