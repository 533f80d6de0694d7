package notebooks_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"example.com/cachelab/cli"
)

// A step is an sh block with what belongs to it:
//
//   - a comment before it, such as <!-- exit 1; show verdicts table -->, which gives the exit
//     code of its last command, 0 by default, and the parts of the output to show;
//   - a text block right after it, which takes those parts;
//   - images after it, where charts/NN-NAME.svg is the chart NAME of its last command.
var (
	stepPattern  = regexp.MustCompile("(?ms)^(?:<!-- (?:exit (\\d+))?(?:; )?(?:show ([a-z ]+))? -->\n)?```sh\n(.*?)^```\n(\n```text\n.*?^```\n)?")
	chartPattern = regexp.MustCompile(`\]\((charts/\d\d-([^)]+))\)`)
	hereDocument = regexp.MustCompile(`(?ms)\Acat > (\S+) <<'EOF'\n(.*?)^EOF\n`)
	// Only words that no shell would change, so that what runs here is what a reader runs.
	plainCommand = regexp.MustCompile(`\Acachelab((?: +[\w.,=+/-]+)+)\n`)
	resultsLine  = regexp.MustCompile(`(?m)^Results are in (.+)$`)
)

// parts match stretches of the program's output. If one has a group, only that is shown.
var parts = map[string]*regexp.Regexp{
	"verdicts":  regexp.MustCompile(`(?m)^(?:ok|FAIL) .*\n(?:.+\n)*`),
	"table":     regexp.MustCompile(`(?m)\A(?s:.*?)^(.*\nstrategy .*\n─+\n(?:.+\n)+)`), // the first alone
	"advice":    regexp.MustCompile(`(?m)^# Advice: .*\n(?:# .+\n)+`),
	"causes":    regexp.MustCompile(`(?m)^  cause .*\n(?:.+\n)+`),
	"diagram":   regexp.MustCompile(`(?m)^.* cache +db\n(?:.+\n)+\n(?:.+\n)*?.*\.\n`),
	"converges": regexp.MustCompile(`(?m)^\S.*\n  converges .*\n`),
	"fresh":     regexp.MustCompile(`(?m)^\S.*\n  converges .*\n  fresh .*\n`),
	"scope":     regexp.MustCompile(`(?m)^.* schedules through .*\n(?:  .*\n)+(.*\n)`),
}

// A page is a lesson being run in an empty folder of its own.
type page struct {
	*testing.T
	// files is what the run makes, by its path in this folder.
	files map[string]string
}

// run returns the page's text with fresh output.
func (p page) run(text string) string {
	steps := stepPattern.FindAllStringSubmatchIndex(text, -1)
	var fresh strings.Builder
	done := 0
	for i, at := range steps {
		group := func(n int) string { return text[max(0, at[2*n]):max(0, at[2*n+1])] }
		next := len(text)
		if i+1 < len(steps) {
			next = steps[i+1][0]
		}
		charts := chartPattern.FindAllStringSubmatch(text[at[1]:next], -1)
		exit, _ := strconv.Atoi(group(1))
		output := p.script(group(3), exit, len(charts) > 0)
		for _, chart := range charts {
			p.files[chart[1]] = p.chart(output, chart[2])
		}
		if group(4) != "" {
			fmt.Fprintf(&fresh, "%s\n```text\n%s```\n", text[done:at[8]], p.excerpt(output, strings.Fields(group(2))))
			done = at[1]
		}
	}
	return fresh.String() + text[done:]
}

// script returns the output of the last command.
func (p page) script(script string, exit int, draws bool) (output string) {
	for script = strings.ReplaceAll(script, "\\\n", ""); script != ""; {
		if file := hereDocument.FindStringSubmatch(script); file != nil {
			p.write(file[1], file[2])
			script = script[len(file[0]):]
			continue
		}
		command := plainCommand.FindStringSubmatch(script)
		if command == nil {
			p.Fatalf("neither a here-document nor a plain cachelab command:\n%s", script)
		}
		args, want := strings.Fields(command[1]), 0
		if script = script[len(command[0]):]; script == "" {
			want = exit
		}
		if !draws && (args[0] == "run" || args[0] == "advise") {
			args = append(args, "--no-report")
		}
		if *firstSeed != "" && args[0] != "explore" {
			args = append(args, "--set", "seed="+*firstSeed)
		}
		output = p.cachelab(args, want)
	}
	return output
}

func (p page) cachelab(args []string, want int) string {
	var stdout, stderr bytes.Buffer
	if got := cli.Run(p.Context(), args, &stdout, &stderr); got != want {
		p.Fatalf("cachelab %s: exit code %d, and the lesson says %d\n%s%s", strings.Join(args, " "), got, want, &stdout, &stderr)
	}
	return stdout.String()
}

func (p page) write(name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		p.Fatal(err)
	}
	if name == homework {
		p.files[name] = text
	}
}

func (p page) chart(output, name string) string {
	dir := resultsLine.FindStringSubmatch(output)
	if dir == nil {
		p.Fatalf("the command before %s saves no results", name)
	}
	return read(p.T, filepath.Join(dir[1], "charts", name))
}

func (p page) excerpt(output string, names []string) string {
	var kept []string
	for _, name := range names {
		if parts[name] == nil || !parts[name].MatchString(output) {
			p.Fatalf("this output has no part called %q:\n%s", name, output)
		}
		for _, match := range parts[name].FindAllStringSubmatch(output, -1) {
			kept = append(kept, match[len(match)-1])
		}
	}
	if kept == nil {
		return output
	}
	return strings.Join(kept, "\n")
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
