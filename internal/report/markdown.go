package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/cachelab/lab/results"
)

// An underscore inside a word is harmless, and metrics' names are full of them.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|&~#!$:@]|\\b_|_\\b|\\B\\.|www\\.")

// escapeMarkdown makes text show as itself.
func escapeMarkdown(text string) string {
	return markup.ReplaceAllStringFunc(text, func(m string) string { return m[:len(m)-1] + `\` + m[len(m)-1:] })
}

// Markdown returns the verdicts and the comparison table.
func Markdown(s *results.Summary) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\n%s\n\n", escapeMarkdown(headline(s)), extent(s))

	columns := columnsOf(s)
	heading, rule := slices.Concat(s.Sweep, []string{"strategy"}), strings.Repeat("|---", len(s.Sweep)+1)
	for _, c := range columns {
		heading, rule = append(heading, strings.TrimSpace(c.top+" "+c.bottom)), rule+"|--:"
	}
	writeRow := func(cells []string) {
		for _, cell := range cells {
			fmt.Fprintf(&out, "| %s ", escapeMarkdown(cell))
		}
		out.WriteString("|\n")
	}
	writeRow(heading)
	out.WriteString(rule + "|\n")
	for _, row := range s.Rows {
		cells := append(paramCells(s, &row), row.Strategy)
		for _, c := range columns {
			value, margin := figure(&row, c.metric)
			cells = append(cells, strings.TrimSpace(value+" "+margin))
		}
		writeRow(cells)
	}
	for _, note := range footnotes(s) {
		fmt.Fprintf(&out, "\n%s\n", escapeMarkdown(note))
	}

	all := findings(s)
	if len(all) > 0 {
		fmt.Fprintf(&out, "\n## Expectations\n\n%s\n\n", tally(all))
	}
	for _, f := range all {
		verdict := "ok"
		if !f.ok {
			verdict = "FAIL"
		}
		fmt.Fprintf(&out, "- **%s** %s\n", verdict, escapeMarkdown(strings.TrimSpace(f.claim+" "+strings.Join(f.checks, "; "))))
	}
	return out.String()
}

func paramCells(s *results.Summary, row *results.Row) []string {
	cells := make([]string, len(s.Sweep))
	for i, key := range s.Sweep {
		cells[i] = paramText(row.Params[key])
	}
	return cells
}
