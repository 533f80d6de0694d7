package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/cachelab/lab/results"
)

// An underscore inside a word is harmless, and metrics' names are full of them.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|&~#!$:@]|\\b_+|_+\\b|\\B\\.|www\\.")

// escapeMarkdown makes text show as itself.
func escapeMarkdown(text string) string {
	return markup.ReplaceAllStringFunc(text, func(m string) string {
		if m[0] == '_' {
			return strings.Repeat(`\_`, len(m))
		}
		return m[:len(m)-1] + `\` + m[len(m)-1:]
	})
}

// Markdown returns the verdicts and the comparison table.
func Markdown(s *results.Summary) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\n%s\n\n", escapeMarkdown(headline(s)), extent(s))

	for _, t := range tablesOf(s) {
		if t.title != "" {
			fmt.Fprintf(&out, "\n## %s\n\n", escapeMarkdown(t.title))
		}
		lines := [][]string{slices.Concat(t.sweep, []string{"strategy"})}
		for _, c := range t.columns {
			lines[0] = append(lines[0], strings.TrimSpace(c.top+" "+c.bottom))
		}
		for _, row := range t.rows {
			cells := append(paramCells(t.sweep, row.params), row.strategy)
			for _, cell := range row.cells {
				cells = append(cells, strings.TrimSpace(cell[0]+" "+cell[1]))
			}
			lines = append(lines, cells)
		}
		writeMarkdownTable(&out, lines, len(t.sweep)+1)
		for _, note := range t.notes {
			fmt.Fprintf(&out, "\n%s\n", escapeMarkdown(note))
		}
	}

	all := findings(s)
	if len(all) > 0 {
		fmt.Fprintf(&out, "\n## Expectations\n\n%s\n\n", tally(all))
	}
	writeMarkdownFindings(&out, all)
	return out.String()
}

func writeMarkdownFindings(out *strings.Builder, all []finding) {
	for _, f := range all {
		verdict := "ok"
		if !f.ok {
			verdict = "FAIL"
		}
		fmt.Fprintf(out, "- **%s** %s\n", verdict, escapeMarkdown(strings.TrimSpace(f.claim+" "+strings.Join(f.checks, "; "))))
	}
}

// writeMarkdownTable takes the heading first. The columns after the names align right.
func writeMarkdownTable(out *strings.Builder, lines [][]string, names int) {
	for i, cells := range lines {
		for _, cell := range cells {
			fmt.Fprintf(out, "| %s ", escapeMarkdown(cell))
		}
		if out.WriteString("|\n"); i == 0 {
			out.WriteString(strings.Repeat("|---", names) + strings.Repeat("|--:", len(cells)-names) + "|\n")
		}
	}
}

func paramCells(keys []string, params results.Params) []string {
	cells := make([]string, len(keys))
	for i, key := range keys {
		cells[i] = paramText(params, key)
	}
	return cells
}
