package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/cachelab/internal/report/words"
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
	fmt.Fprintf(&out, "# %s\n\n%s\n\n", escapeMarkdown(words.Headline(s)), Extent(s))

	for _, t := range Tables(s) {
		if t.Title != "" {
			fmt.Fprintf(&out, "\n## %s\n\n", escapeMarkdown(t.Title))
		}
		lines := [][]string{slices.Concat(t.sweep, []string{"strategy"})}
		for _, c := range t.Columns {
			lines[0] = append(lines[0], strings.TrimSpace(c.Top+" "+c.Bottom))
		}
		for _, row := range t.Rows {
			cells := append(words.Params(t.sweep, row.params), row.Strategy)
			for _, cell := range row.Cells {
				cells = append(cells, strings.TrimSpace(cell[0]+" "+cell[1]))
			}
			lines = append(lines, cells)
		}
		writeMarkdownTable(&out, lines, len(t.sweep)+1)
		for _, note := range t.Notes {
			fmt.Fprintf(&out, "\n%s\n", escapeMarkdown(note))
		}
	}

	all := Findings(s)
	if len(all) > 0 {
		fmt.Fprintf(&out, "\n## Expectations\n\n%s\n\n", Tally(all))
	}
	writeMarkdownFindings(&out, all)
	return out.String()
}

func writeMarkdownFindings(out *strings.Builder, all []Finding) {
	for _, f := range all {
		verdict := "ok"
		if !f.OK {
			verdict = "FAIL"
		}
		fmt.Fprintf(out, "- **%s** %s\n", verdict, escapeMarkdown(strings.TrimSpace(f.Claim+" "+strings.Join(f.Checks, "; "))))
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
