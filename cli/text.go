package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"example.com/cachelab/internal/report"
)

func paragraph(text string) string { return strings.Join(report.Wrap(text, report.Width), "\n") + "\n" }

// aligned lays out rows of cells, two spaces apart.
func aligned(rows [][]string) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush() // a Builder never fails
	return out.String()
}

// twoColumns aligns names, and wraps their descriptions.
func twoColumns(indent string, rows [][2]string) string {
	width := 0
	for _, row := range rows {
		width = max(width, len(indent+row[0])+2)
	}
	var out strings.Builder
	for _, row := range rows {
		name := indent + row[0]
		for _, line := range report.Wrap(row[1], report.Width-width) {
			fmt.Fprintf(&out, "%-*s%s\n", width, name, line)
			name = ""
		}
	}
	return out.String()
}
