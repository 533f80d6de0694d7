package report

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
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

var writers = map[string]func(io.Writer, *results.Results) error{
	"summary.json":    func(w io.Writer, r *results.Results) error { return writeJSON(w, r.JSON) },
	"summary.csv":     writeSummaryCSV,
	"summary.md":      writeText(func(r *results.Results) string { return Markdown(&r.Summary) }),
	"experiment.toml": writeText(func(r *results.Results) string { return r.TOML }),
	"timeline.csv":    writeTimeline,
	"latency.hlog":    writeHistograms(func(d *results.Detail) *hdr.PackedHistogram { return d.Latency }),
	"stale-age.hlog":  writeHistograms(func(d *results.Detail) *hdr.PackedHistogram { return d.StaleAge }),
}

// FixedFiles names the files that every run writes.
var FixedFiles = slices.Sorted(maps.Keys(writers))

// Files returns those files.
func Files(r *results.Results) (files []resultdir.File) {
	for _, name := range FixedFiles {
		files = append(files, resultdir.File{Name: name, Write: func(w io.Writer) error { return writers[name](w, r) }})
	}
	return files
}

func writeJSON(w io.Writer, encode func() ([]byte, error)) error {
	text, err := encode()
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

func writeText(text func(*results.Results) string) func(io.Writer, *results.Results) error {
	return func(w io.Writer, r *results.Results) error {
		_, err := io.WriteString(w, text(r))
		return err
	}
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
	return textCells(append([]string{row.Strategy}, paramCells(r.Sweep, row.Params)...)...)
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
			cells[i] = exact(*x)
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

func writeTimeline(w io.Writer, r *results.Results) error {
	out, heading := csv.NewWriter(w), append(keyHeading(r), "seed", "from_s", "until_s")
	for _, m := range metrics.OnTimeline {
		heading = append(heading, m.Name)
	}
	_ = out.Write(heading)
	for i, detail := range r.Details {
		for seed, timeline := range detail.Timelines {
			key := append(keyCells(&r.Summary, &r.Rows[i]), strconv.FormatInt(detail.FirstSeed+int64(seed), 10))
			cells := slices.Grow(key, len(heading))
			for window := range timeline.Len() {
				from := timeline.Window * time.Duration(window)
				cells = append(cells[:len(key)], exact(float64(from)/1e9), exact(float64(min(from+timeline.Window, detail.Duration))/1e9))
				for _, x := range timeline.Row(window) {
					cells = append(cells, timelineCell(x))
				}
				if err := out.Write(cells); err != nil {
					return err
				}
			}
		}
	}
	out.Flush()
	return out.Error()
}

func timelineCell(x float64) string {
	switch {
	case math.IsNaN(x):
		return ""
	case x == math.Trunc(x):
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// writeHistograms writes HdrHistogram's log format, with one interval for each row.
func writeHistograms(pick func(*results.Detail) *hdr.PackedHistogram) func(io.Writer, *results.Results) error {
	return func(w io.Writer, r *results.Results) error {
		log := hdr.NewHistogramLogWriter(w)
		err := errors.Join(log.OutputLogFormatVersion(), log.OutputComment("Nanoseconds, over all seeds. Tags count the rows of summary.json from 1."), log.OutputLegend())
		for i := 0; i < len(r.Details) && err == nil; i++ {
			detail := &r.Details[i]
			histogram := pick(detail).Clone()
			histogram.SetTag(fmt.Sprintf("row%d", i+1))
			histogram.SetStartTimeMs(detail.Warmup.Milliseconds())
			histogram.SetEndTimeMs(detail.Duration.Milliseconds())
			// Readers take a comment with "[StartTime: " in it for an instruction.
			name := strings.ReplaceAll(strings.TrimSpace(r.Rows[i].Strategy+" "+pointLabel(r.Sweep, r.Rows[i].Params)), "Time: ", "Time ")
			err = errors.Join(log.OutputComment(name), log.OutputIntervalPackedHistogram(histogram))
		}
		return err
	}
}
