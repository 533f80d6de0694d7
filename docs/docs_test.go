// Package docs_test holds the manual to the program, and its links to the files.
package docs_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/cachelab/cli"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// pages returns the text of each file that matches, by its path.
func pages(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("nothing matches %s (%v)", pattern, err)
		}
		for _, path := range paths {
			texts[path] = read(t, path)
		}
	}
	return texts
}

var (
	fenced    = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	link      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.+)`)
	notInSlug = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func anchors(markdown string) (slugs []string) {
	for _, h := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(markdown, ""), -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return slugs
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for path, text := range pages(t, "../*.md", "*.md", "races/*.md") {
		for _, l := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(path), l[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if l[2] != "" && !slices.Contains(anchors(read(t, target)), l[2]) {
				t.Errorf("%s: %s has no heading #%s", path, target, l[2])
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	_, manual, _ := strings.Cut(read(t, "../README.md"), "\n## Manual\n")
	for path := range pages(t, "*.md") {
		if !strings.Contains(manual, "(docs/"+path+")") {
			t.Errorf("the README's table lacks %s", path)
		}
	}
}

var (
	code = regexp.MustCompile("(?ms)^```(?:sh|yaml)\n.*?^```|^#   cachelab [^\n]*|`cachelab [^`]*`")
	// A command ends where the shell, or the quotation round it, takes over.
	command = regexp.MustCompile("cachelab ([a-z][^`'#>|\n]*)")
)

func cachelab(t *testing.T, where string, args ...string) {
	t.Helper()
	var output bytes.Buffer
	if exit := cli.Run(t.Context(), args, &output, &output); exit != 0 {
		t.Errorf("%s: cachelab %s exits with %d:\n%s", where, strings.Join(args, " "), exit, &output)
	}
}

// Running them all would take many minutes. So --help has each parsed, and check loads its experiment.
// The lessons' own test runs theirs.
func TestEveryCommandIsUnderstood(t *testing.T) {
	found := 0
	for path, text := range pages(t, "../*.md", "*.md", "../experiments/*.toml") {
		for _, stretch := range code.FindAllString(text, -1) {
			for _, match := range command.FindAllStringSubmatch(stretch, -1) {
				found++
				args := strings.Fields(match[1])
				cachelab(t, path, append(args, "--help")...)
				if load := loadArguments(args); load != nil {
					cachelab(t, path, append([]string{"check"}, load...)...)
				}
			}
		}
	}
	if found < 40 {
		t.Errorf("only %d commands were found", found)
	}
}

// loadArguments returns the arguments that say which experiment a command runs, if it names one.
func loadArguments(args []string) []string {
	if len(args) < 2 || args[1] == strings.ToUpper(args[1]) || !slices.Contains([]string{"run", "check", "explain", "advise", "capacity"}, args[0]) {
		return nil
	}
	load := []string{args[1]}
	if strings.HasSuffix(args[1], ".toml") {
		load[0] = "consistency" // as the README makes the reader's own file
	}
	for i, arg := range args {
		if slices.Contains([]string{"--set", "--strategy", "--seeds"}, arg) {
			load = append(load, args[i:i+2]...)
		}
	}
	return load
}

func TestTheExampleFilesAreValid(t *testing.T) {
	for path, text := range pages(t, "experiments.md", "mechanisms.md") {
		file := filepath.Join(t.TempDir(), "example.toml")
		if err := os.WriteFile(file, []byte(fenced.FindStringSubmatch(text)[2]), 0o600); err != nil {
			t.Fatal(err)
		}
		cachelab(t, path, "check", file)
	}
}
