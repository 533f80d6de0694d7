// Package report presents results as text, for the terminal and as Markdown.
// The packages below it make the data files, the charts and report.html.
package report

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// Width is the terminal width that text is laid out for.
const Width = 100

// A terminal builds text, with or without colour.
type terminal struct {
	strings.Builder
	colour bool
	// margin is the columns that paragraphs leave free.
	margin int
}

var (
	plain = ansi.Style{}
	bold  = ansi.Style{}.Bold()
	faint = ansi.Style{}.Faint()
	green = ansi.Style{}.ForegroundColor(ansi.Green)
	red   = ansi.Style{}.ForegroundColor(ansi.Red).Bold()
)

func (t *terminal) styled(style ansi.Style, text string) string {
	if !t.colour || len(style) == 0 || strings.TrimSpace(text) == "" {
		return text
	}
	return style.Styled(text)
}

// Wrap breaks text into lines of at most width columns, at spaces where it can.
func Wrap(text string, width int) []string {
	// ansi.Wrap breaks at hyphens too, which would split mechanisms' names.
	const nonBreaking = "\u2011"
	wrapped := ansi.Wrap(strings.ReplaceAll(text, "-", nonBreaking), width, "+")
	return strings.Split(strings.ReplaceAll(wrapped, nonBreaking, "-"), "\n")
}

// paragraph writes text after a lead, and indents its later lines to match.
func (t *terminal) paragraph(lead string, style ansi.Style, text string) {
	indent := ansi.StringWidth(lead)
	for _, line := range Wrap(text, Width-t.margin-indent) {
		t.WriteString(lead + t.styled(style, line) + "\n")
		lead = strings.Repeat(" ", indent)
	}
}

// Terminal returns the verdicts and the comparison table.
func Terminal(s *results.Summary, colour bool) string {
	t := &terminal{colour: colour}
	t.paragraph("", bold, words.Headline(s))
	t.paragraph("", faint, Extent(s))
	all := Findings(s)
	if len(all) > 0 {
		t.WriteString("\n")
	}
	for _, f := range all {
		t.finding(f)
	}
	for _, table := range Tables(s) {
		if table.Title != "" {
			t.WriteString("\n")
			t.paragraph("", bold, table.Title)
		}
		t.table(table)
		if len(table.Notes) > 0 {
			t.WriteString("\n")
			t.paragraph("", faint, strings.Join(table.Notes, "\n"))
		}
	}
	if len(all) > 0 {
		t.WriteString("\n")
		t.paragraph("", bold, Tally(all))
	}
	return t.String()
}

func (t *terminal) finding(f Finding) {
	const indent = "      "
	lead, style := t.styled(green, "ok")+"    ", plain
	if !f.OK {
		lead = t.styled(red, "FAIL") + "  "
	}
	if f.Claim != "" {
		t.paragraph(lead, plain, f.Claim)
		if lead = indent; f.OK {
			style = faint
		}
	}
	for _, c := range f.Checks {
		t.paragraph(lead, style, c)
		lead = indent
	}
}

// A grid is the widths of the table's columns.
type grid struct {
	name    int
	figures []int
}

const (
	gap       = 2
	leastName = 18
)

// table goes on in a second table if the columns don't fit side by side.
func (t *terminal) table(s Table) {
	longestName := len("strategy")
	for _, row := range s.Rows {
		longestName = max(longestName, ansi.StringWidth(row.Strategy))
	}
	var g grid
	// The heading, and then each row, as two lines of cells.
	lines, room := make([][2][]string, 1+len(s.Rows)), Width
	flush := func() {
		g.name = min(longestName, room)
		t.grid(s, g, lines, Width-room+g.name)
		g, lines, room = grid{}, make([][2][]string, len(lines)), Width
	}
	for c, col := range s.Columns {
		cells, width := [][2]string{{col.Top, col.Bottom}}, max(len(col.Top), len(col.Bottom))+gap
		for _, row := range s.Rows {
			cell := row.Cells[c]
			cells, width = append(cells, cell), max(width, ansi.StringWidth(cell[0])+gap, ansi.StringWidth(cell[1])+gap)
		}
		if room-width < min(longestName, leastName) {
			flush()
		}
		for i, cell := range cells {
			lines[i] = [2][]string{append(lines[i][0], cell[0]), append(lines[i][1], cell[1])}
		}
		g.figures, room = append(g.figures, width), room-width
	}
	flush()
}

func (t *terminal) grid(s Table, g grid, lines [][2][]string, width int) {
	t.WriteString("\n")
	t.cells(g, []string{"", "strategy"}, lines[0], bold, bold)
	t.WriteString(t.styled(faint, strings.Repeat("─", width)) + "\n")
	for i, row := range s.Rows {
		if i%s.perPoint == 0 && i > 0 && s.perPoint > 1 {
			t.WriteString("\n")
		}
		if i%s.perPoint == 0 && len(s.sweep) > 0 {
			t.paragraph("", bold, words.Point(s.sweep, row.params))
		}
		t.cells(g, strings.Split(ansi.Wrap(row.Strategy, g.name, "+"), "\n"), lines[i+1], plain, faint)
	}
}

// cells writes a name, of any number of lines, beside two lines of cells.
func (t *terminal) cells(g grid, name []string, lines [2][]string, first, second ansi.Style) {
	pad := func(text string, width int) string { return strings.Repeat(" ", max(0, width-ansi.StringWidth(text))) }
	name = slices.Concat(name, make([]string, max(0, len(lines)-len(name))))
	for i, part := range name {
		line := t.styled(first, part) + pad(part, g.name)
		if i < len(lines) {
			for c, cell := range lines[i] {
				line += pad(cell, g.figures[c]) + t.styled([]ansi.Style{first, second}[i], cell)
			}
		}
		if line = strings.TrimRight(line, " "); line != "" {
			t.WriteString(line + "\n")
		}
	}
}
