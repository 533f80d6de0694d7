package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/cachelab/lab/results"
)

// CompareTerminal returns what changed or, with all, every figure.
func CompareTerminal(c *results.Comparison, all, colour bool) string {
	t, l := &terminal{colour: colour}, listChanges(c, all)
	t.paragraph("", bold, l.title)
	t.paragraph("", faint, l.extent)
	if len(l.findings) > 0 {
		t.WriteString("\n")
	}
	for _, f := range l.findings {
		t.finding(f)
	}
	if len(l.rows) > 0 {
		t.changes(l)
	}
	if len(l.notes) > 0 {
		t.WriteString("\n")
		t.paragraph("", faint, strings.Join(l.notes, "\n"))
	}
	if lines := rankingLines(c); lines != nil {
		t.WriteString("\n")
		t.paragraph("", bold, lines[0])
		for _, line := range lines[1:] {
			t.paragraph("  ", plain, line)
		}
	}
	t.WriteString("\n")
	t.paragraph("", bold, l.conclusion)
	return t.String()
}

func (t *terminal) changes(l changeList) {
	widths, total := make([]int, len(l.heading)), 0
	for _, row := range l.rows {
		for _, cells := range append(row.lines, l.heading) {
			for i, cell := range cells {
				widths[i] = max(widths[i], ansi.StringWidth(cell)+gap)
			}
		}
	}
	for _, width := range widths {
		total += width
	}
	write := func(cells []string, style ansi.Style) {
		line := fmt.Sprintf("  %-*s", widths[0]-gap, cells[0])
		for i := 1; i < len(cells); i++ {
			line += fmt.Sprintf("%*s", widths[i], cells[i])
		}
		t.WriteString(t.styled(style, strings.TrimRight(line, " ")) + "\n")
	}
	t.WriteString("\n")
	write(l.heading, bold)
	t.WriteString(t.styled(faint, strings.Repeat("─", total)) + "\n")
	styles := map[string]ansi.Style{outcomeWords[results.Worse]: red, outcomeWords[results.Better]: green}
	for _, row := range l.rows {
		t.paragraph("", bold, row.name)
		for _, cells := range row.lines {
			write(cells, styles[cells[len(cells)-1]])
		}
	}
}

// CompareMarkdown returns what changed.
func CompareMarkdown(c *results.Comparison) string {
	var out strings.Builder
	l := listChanges(c, false)
	fmt.Fprintf(&out, "# %s\n\n%s\n\n**%s**\n", l.title, escapeMarkdown(l.extent), escapeMarkdown(l.conclusion))
	if len(l.findings) > 0 {
		out.WriteString("\n")
		writeMarkdownFindings(&out, l.findings)
	}
	lines := [][]string{slices.Concat([]string{"strategy", "metric"}, l.heading[1:])}
	for _, row := range l.rows {
		for _, cells := range row.lines {
			lines = append(lines, append([]string{row.name}, cells...))
		}
	}
	if len(l.rows) > 0 {
		out.WriteString("\n")
		writeMarkdownTable(&out, lines, 2)
	}
	for _, note := range slices.Concat(l.notes, rankingLines(c)) {
		fmt.Fprintf(&out, "\n%s\n", escapeMarkdown(note))
	}
	return out.String()
}
