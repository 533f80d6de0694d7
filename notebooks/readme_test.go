package notebooks_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// firstTable returns the lines of a Markdown page's first table.
func firstTable(markdown string) []string {
	_, table, _ := strings.Cut(markdown, "\n\n|")
	table, _, _ = strings.Cut(table, "\n\n")
	return strings.Split("|"+table, "\n")
}

func cells(line string) []string { return strings.Split(strings.Trim(line, "| "), " | ") }

// refill returns the excerpt's heading, and under it those columns of the whole table.
func refill(t *testing.T, excerpt, whole []string) []string {
	lines := slices.Clone(excerpt[:2])
	for _, row := range whole[2:] {
		line := "|"
		for _, heading := range cells(excerpt[0]) {
			column := slices.Index(cells(whole[0]), heading)
			if column < 0 {
				t.Fatalf("the tour has no column %q", heading)
			}
			line += " " + cells(row)[column] + " |"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestTheReadmeShowsTheTour(t *testing.T) {
	const path, reference = "../README.md", "../results/reference/tour"
	readme := read(t, path)
	shown := firstTable(readme)
	saved := refill(t, shown, firstTable(read(t, filepath.Join(reference, "summary.md"))))
	if *update {
		if err := os.WriteFile(path, []byte(strings.Replace(readme, strings.Join(shown, "\n"), strings.Join(saved, "\n"), 1)), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if !slices.Equal(shown, saved) {
		t.Error("the README's table is not the saved tour's: run `make results`")
	}
	fresh := t.TempDir()
	page{T: t}.cachelab([]string{"run", "--out", fresh}, 0)
	for _, name := range []string{"summary.md", "charts/stale-age.svg"} {
		if sameDigits && read(t, filepath.Join(fresh, name)) != read(t, filepath.Join(reference, name)) {
			t.Errorf("the tour's %s is out of date: run `make results`", name)
		}
	}
}
