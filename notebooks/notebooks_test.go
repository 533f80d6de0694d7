package notebooks_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"example.com/cachelab/notebooks"
)

var (
	update    = flag.Bool("update", false, "rewrite the lessons' output and charts, or the README's table")
	firstSeed = flag.String("seed", "", "check only that the lessons' verdicts stand with this first seed")
)

const homework, answer = "homework.toml", "answer.md"

// Elsewhere Go fuses multiplications with additions, which can move a last digit. The verdicts are still checked there.
const sameDigits = runtime.GOARCH == "amd64"

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := fs.Glob(notebooks.FS, pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("nothing matches %s (%v)", pattern, err)
	}
	return names
}

func TestTheLessonsShowWhatTheirCommandsDo(t *testing.T) {
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range append(glob(t, "[0-9]*.md"), answer) {
		t.Run(name, func(t *testing.T) {
			p := page{t, map[string]string{}}
			text, given := read(t, name), read(t, homework)
			t.Chdir(t.TempDir())
			if name == answer {
				p.write(homework, given)
			}
			if p.files[name] = p.run(text); *firstSeed != "" {
				return
			}
			for file, fresh := range p.files {
				if path := filepath.Join(here, file); *update {
					if err := os.WriteFile(path, []byte(fresh), 0o600); err != nil {
						t.Fatal(err)
					}
				} else if sameDigits && read(t, path) != fresh {
					t.Errorf("notebooks/%s is out of date: run `make notebooks`, and read the prose against the new output", file)
				}
			}
		})
	}
}

var linkPattern = regexp.MustCompile(`\]\(([^)]+)\)`)

// The server has only these files, so no link may leave the folder.
func TestEveryLinkLeadsToAFileAndEveryFileHasALink(t *testing.T) {
	linked := map[string]bool{}
	for _, name := range glob(t, "*.md") {
		for _, link := range linkPattern.FindAllStringSubmatch(read(t, name), -1) {
			linked[link[1]] = true
			if _, err := fs.Stat(notebooks.FS, link[1]); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	for _, name := range append(glob(t, "*.*"), glob(t, "charts/*")...) {
		if !linked[name] {
			t.Errorf("nothing links to %s", name)
		}
	}
}

func TestTheGlossarysNamesExist(t *testing.T) {
	for _, name := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(read(t, "glossary.md"), -1) {
		for i, word := range strings.Split(name, "`") {
			if i%2 == 1 {
				page{T: t}.cachelab([]string{"show", word}, 0)
			}
		}
	}
}
