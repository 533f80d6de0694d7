package files

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/sync/errgroup"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/lab/results"
)

// ReadDetails reads back what Run wrote beside the summary, all but the Marks.
func ReadDetails(ctx context.Context, dir string, s *results.Summary) ([]results.Detail, error) {
	details := make([]results.Detail, len(s.Rows))
	group, ctx := errgroup.WithContext(ctx)
	read := func(name string, parse func(*bufio.Reader) error) {
		group.Go(func() error {
			file, err := os.Open(filepath.Join(dir, name))
			if err != nil {
				return err
			}
			if err = errors.Join(parse(bufio.NewReaderSize(file, 64<<10)), file.Close()); err != nil {
				return fmt.Errorf("%s: %w", file.Name(), err)
			}
			return nil
		})
	}
	read("timeline.csv", func(r *bufio.Reader) error { return readTimeline(ctx, r, s, details) })
	read("latency.hlog", func(r *bufio.Reader) error {
		return readHistograms(r, s, "latency_max_ms", func(row int, h *hdr.PackedHistogram, from time.Duration) {
			details[row].Latency, details[row].Warmup = h, from
		})
	})
	read("stale-age.hlog", func(r *bufio.Reader) error {
		return readHistograms(r, s, "stale_age_max_ms", func(row int, h *hdr.PackedHistogram, _ time.Duration) { details[row].StaleAge = h })
	})
	return details, group.Wait()
}

var errMismatch = errors.New("it is cut short, or belongs to another summary.json")

func parseSeconds(text string) (time.Duration, error) {
	seconds, err := strconv.ParseFloat(text, 64)
	return time.Duration(math.Round(seconds * 1e9)), err
}

// readHistograms doesn't use the library's reader, which makes 400 KB of each histogram.
func readHistograms(r *bufio.Reader, s *results.Summary, maximum string, found func(row int, h *hdr.PackedHistogram, from time.Duration)) error {
	lines, row := bufio.NewScanner(r), 0
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		fields := strings.Split(lines.Text(), ",")
		if len(fields) != 5 || fields[0] != fmt.Sprintf("Tag=row%d", row+1) {
			continue
		}
		from, err := parseSeconds(fields[1])
		if err != nil {
			return err
		}
		h, err := hdr.DecodePacked([]byte(fields[4]))
		if err != nil || row == len(s.Rows) || !reaches(h, s.Rows[row].Metrics[maximum]) {
			return errMismatch
		}
		found(row, h, from)
		row++
	}
	if row < len(s.Rows) {
		return cmp.Or(lines.Err(), errMismatch)
	}
	return lines.Err()
}

// reaches reports whether a histogram ends where the summary says, to its three digits.
func reaches(h *hdr.PackedHistogram, maximum *results.Stat) bool {
	if maximum == nil || h.TotalCount() == 0 {
		return maximum == nil && h.TotalCount() == 0
	}
	return math.Abs(float64(h.Max())-maximum.Max*float64(time.Millisecond)) <= 1+float64(h.Max())/500
}

// readTimeline finds metrics by their headings, since a later release may have more.
func readTimeline(ctx context.Context, r io.Reader, s *results.Summary, details []results.Detail) error {
	in, keys := csv.NewReader(r), 1+len(s.Sweep)
	in.ReuseRecord = true
	line, err := in.Read()
	if err != nil || len(line) < keys+3 || !slices.Equal(line[keys:keys+3], []string{"seed", "from_s", "until_s"}) {
		return errMismatch
	}
	columns := make([]int, len(metrics.OnTimeline))
	for i, m := range metrics.OnTimeline {
		columns[i] = slices.Index(line[keys+3:], m.Name)
	}
	line, err = in.Read()
	for i := range details {
		d, key, size := &details[i], keyCells(s, &s.Rows[i]), 0
		for seed := range s.Seeds {
			if err != nil || !slices.EqualFunc(line[:keys], key, sameName) || line[keys+1] != "0" {
				return timelineError(err)
			}
			values, seedText, until := make([]float64, 0, size), line[keys], line[keys+2]
			window, _ := parseSeconds(until)
			for ; err == nil && line[keys] == seedText && (len(values) == 0 || line[keys+1] != "0"); line, err = in.Read() {
				if values, err = appendWindow(values, line[keys+3:], columns); err != nil {
					return err
				}
				until = line[keys+2]
			}
			if seed == 0 {
				d.FirstSeed, _ = strconv.ParseInt(seedText, 10, 64)
				d.Duration, _ = parseSeconds(until)
				size = len(values)
			}
			if len(values) != size || window <= 0 || d.Duration < window || ctx.Err() != nil {
				return cmp.Or(ctx.Err(), timelineError(err))
			}
			d.Timelines = append(d.Timelines, metrics.TimelineOf(window, values))
		}
	}
	if !errors.Is(err, io.EOF) {
		return timelineError(err)
	}
	return nil
}

// sameName overlooks the guards against formulas, of which the first release wrote fewer.
func sameName(a, b string) bool {
	return strings.ReplaceAll(a, "'", "") == strings.ReplaceAll(b, "'", "")
}

func timelineError(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return errMismatch
	}
	return err
}

func appendWindow(values []float64, cells []string, columns []int) (_ []float64, err error) {
	for _, column := range columns {
		x := 0.0
		switch {
		case column < 0 || cells[column] == "":
			x = math.NaN()
		case cells[column] != "0":
			if x, err = strconv.ParseFloat(cells[column], 64); err != nil {
				return nil, err
			}
		}
		values = append(values, x)
	}
	return values, nil
}
