package traces

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// A Report says how a trace was read, and what of it isn't replayed.
type Report struct {
	Format string `json:"format"`
	// Columns has the heading or number of each column of a csv that was used, and TimeUnit the unit of its times if they are numbers.
	Columns  map[string]string `json:"columns,omitempty"`
	TimeUnit string            `json:"time_unit,omitempty"`
	// Unused has the other headings.
	Unused []string `json:"unused_columns,omitempty"`
	// Records counts rows, and each key of a command on several.
	Records  int64 `json:"records"`
	Requests int64 `json:"requests"`
	// Skipped counts the operations that aren't requests. Of those, Ignored had keys that match `ignore`.
	Skipped int64 `json:"skipped"`
	Ignored int64 `json:"ignored"`
	// Operations has the commonest first. It is empty if the format has only reads.
	Operations []Mapping `json:"operations,omitempty"`
	// Unmet lists operations that the options name and the trace doesn't have.
	Unmet []string `json:"unmet_operations,omitempty"`
	// GuessedFills counts the fills whose get may have hit, in which case they were writes.
	GuessedFills int64 `json:"guessed_fills"`
	// NoRepeats means that no key comes twice, which is what reading the wrong column looks like.
	NoRepeats bool `json:"no_repeats"`
	// TitleLines counts lines above the header, and repeats of it.
	TitleLines int64       `json:"title_lines"`
	OutOfOrder *Disorder   `json:"out_of_order"`
	Truncated  *Truncation `json:"truncated"`
}

// A Mapping counts the times that an operation became a read, write, delete, fill or skip.
type Mapping struct {
	Operation string `json:"operation"`
	Becomes   string `json:"becomes"`
	Count     int64  `json:"count"`
}

// A Disorder tells of records with an earlier time than one before them.
type Disorder struct {
	Records      int64   `json:"records"`
	FirstLine    int64   `json:"first_line"`
	WorstSeconds float64 `json:"worst_s"`
}

// A Truncation tells of a last record that isn't whole.
type Truncation struct {
	Line   int64  `json:"line"`
	Reason string `json:"reason"`
}

// Mapped returns a line for each action, with the operations that became it.
func (r *Report) Mapped() (lines []string) {
	for _, action := range actionNames {
		var parts []string
		for _, m := range r.Operations {
			if m.Becomes == action {
				parts = append(parts, m.Operation+" "+humanize.Comma(m.Count))
			}
		}
		if action == fill.String() {
			action = "fill (skipped)"
		}
		if len(parts) > 0 {
			lines = append(lines, action+": "+strings.Join(parts, ", "))
		}
	}
	return lines
}

// Notes returns a line for each thing that was assumed, mended or left out.
func (r *Report) Notes() (notes []string) {
	add := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	var columns []string
	for which := range roles {
		if name, used := r.Columns[which.String()]; used {
			columns = append(columns, fmt.Sprintf("%s = %s", which, quote([]byte(name))))
		}
	}
	add(len(columns) > 0, "columns: %s", strings.Join(columns, ", "))
	add(len(r.Unused) > 0, "columns not used: %s", strings.Join(r.Unused, ", "))
	add(r.GuessedFills > 0, "fills that are guessed, being among the first sets of their key: %s; if the application writes through, they may be writes", humanize.Comma(r.GuessedFills))
	add(r.TimeUnit != "", "the unit of its times is taken to be 1%s", r.TimeUnit)
	add(r.TitleLines > 0, "lines skipped as titles or headers: %s", humanize.Comma(r.TitleLines))
	add(r.NoRepeats, "no key comes twice, so nothing can hit; check `format` and `columns.key`")
	add(r.Ignored > 0, "operations skipped by `ignore`: %s", humanize.Comma(r.Ignored))
	add(len(r.Unmet) > 0, "listed in `operations`, but not in the trace: %s", strings.Join(r.Unmet, ", "))
	place := map[bool]string{true: "record", false: "line"}[r.Format == "oracle-general"]
	if late := r.OutOfOrder; late != nil {
		add(true, "records out of order: %s, from %s %d, by up to %gs; they keep their place in the file", humanize.Comma(late.Records), place, late.FirstLine, late.WorstSeconds)
	}
	if cut := r.Truncated; cut != nil {
		add(true, "truncated: %s %d, the last, is left out: %s", place, cut.Line, cut.Reason)
	}
	return notes
}

// Lines returns the whole report, or nothing if every record became a read and nothing was assumed.
func (r *Report) Lines(name string) []string {
	lines := append(r.Mapped(), r.Notes()...)
	if len(lines) == 0 {
		return nil
	}
	for i := range lines {
		lines[i] = "  " + lines[i]
	}
	head := fmt.Sprintf("%s, read as %s: requests %s, skipped %s", Printable(name), r.Format, humanize.Comma(r.Requests), humanize.Comma(r.Skipped))
	return append([]string{head}, lines...)
}
