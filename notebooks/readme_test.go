package notebooks_test

import (
	"path/filepath"
	"strings"
	"testing"
)

// A place is a row's name and a column's heading.
type place [2]string

// firstTable returns the cells of a Markdown page's first table.
func firstTable(markdown string) map[place]string {
	_, table, _ := strings.Cut(markdown, "\n\n|")
	table, _, _ = strings.Cut(table, "\n\n")
	lines, cells := strings.Split(table, "\n"), map[place]string{}
	split := func(line string) []string { return strings.Split(strings.Trim(line, "| "), " | ") }
	headings := split(lines[0])
	for _, line := range lines[2:] {
		row := split(line)
		for i, cell := range row {
			cells[place{row[0], headings[i]}] = cell
		}
	}
	return cells
}

func TestTheReadmeShowsTheTour(t *testing.T) {
	const reference = "../results/reference/tour"
	saved := firstTable(read(t, filepath.Join(reference, "summary.md")))
	for at, cell := range firstTable(read(t, "../README.md")) {
		if cell != saved[at] {
			t.Errorf("README.md has %s for %q, and the saved tour has %s", cell, at, saved[at])
		}
	}
	fresh := t.TempDir()
	page{T: t}.cachelab([]string{"run", "--out", fresh}, 0)
	for _, name := range []string{"summary.md", "charts/stale-age.svg"} {
		if sameDigits && read(t, filepath.Join(fresh, name)) != read(t, filepath.Join(reference, name)) {
			t.Errorf("the tour's %s is out of date: run `make results`", name)
		}
	}
}
