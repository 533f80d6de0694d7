package lab

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// This file writes docs/guarantees.md and docs/races. Their diagrams are the golden files of the search.

var updateRaces = flag.Bool("update-races", false, "rewrite the guarantees table and the diagrams in docs/races")

const (
	docs      = "../docs/"
	generated = "<!-- `make docs` writes the rest of this page from the explorer's verdicts. -->\n"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(docs + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func writeDoc(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(docs+name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func section(heading string, v *Violation) string {
	return fmt.Sprintf("\n## %s\n\n```text\n%s```\n\n`cachelab explore --replay %s`\n", heading, v.Diagram.Text(), v.Token)
}

func pageOf(strategy string) string { return "races/" + strings.ReplaceAll(strategy, "+", "_") + ".md" }

// guarantees returns a strategy's line of the table, and the page that it links to.
func guarantees(rows []ExploreRow) (cells []string, page string) {
	page = fmt.Sprintf("# Races of `%s`\n\n`make docs` writes this page. [The explorer](../explorer.md#reading-a-diagram) says how to read it.\n", rows[0].Strategy)
	headings := map[*Violation]string{}
	for _, row := range rows {
		var marks []string
		for _, p := range MatrixOptions().Properties {
			v := row.Violations[p]
			if v != nil && headings[v] == "" {
				if headings[v] = string(p); len(row.Faults) > 0 {
					headings[v] += " with " + string(row.Faults[0])
				}
				page += section(headings[v], v)
			}
			marks = append(marks, map[Guarantee]string{
				Holds: "**" + strings.ToUpper(string(p[0])) + "**", Unknown: "?",
				Violated: fmt.Sprintf("[✗](%s#%s)", pageOf(row.Strategy), strings.ReplaceAll(headings[v], " ", "-")),
			}[row.Verdicts[p]])
		}
		cell := strings.Join(marks, " ")
		if len(cells) > 0 && cell == cells[0] {
			cell = "·"
		}
		cells = append(cells, cell)
	}
	return cells, page
}

func writeGuarantees(t *testing.T, rows []ExploreRow) {
	prose, _, _ := strings.Cut(readDoc(t, "guarantees.md"), generated)
	table := "\n| Strategy | no fault |"
	for _, fault := range Faults() {
		table += fmt.Sprintf(" %s |", fault)
	}
	table += "\n|---|---|" + strings.Repeat("---|", len(Faults())) + "\n"
	old, _ := filepath.Glob(docs + "races/*.md")
	for _, path := range old {
		if filepath.Base(path) != "incidents.md" {
			_ = os.Remove(path) // if it stays, git shows it
		}
	}
	for own := range slices.Chunk(rows, 1+len(Faults())) {
		cells, page := guarantees(own)
		table += fmt.Sprintf("| `%s` | %s |\n", own[0].Strategy, strings.Join(cells, " | "))
		writeDoc(t, pageOf(own[0].Strategy), page)
	}
	writeDoc(t, "guarantees.md", prose+generated+table)
}

// To be quick, the test settles for the cells that take few states. Those include nearly every violation.
func TestTheGuaranteesTableIsTheExplorers(t *testing.T) {
	skipIfShort(t)
	options := MatrixOptions()
	if !*updateRaces {
		options.MaxStates = 1500
	}
	found, err := strategiesNamed(t, Options{}).Explore(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if *updateRaces {
		writeGuarantees(t, found.Rows)
	}
	table, decided := readDoc(t, "guarantees.md"), 0
	for own := range slices.Chunk(found.Rows, 1+len(Faults())) {
		_, line, _ := strings.Cut(table, "\n| `"+own[0].Strategy+"` | ")
		written, page := strings.Split(line, " | "), readDoc(t, pageOf(own[0].Strategy))
		cells, _ := guarantees(own)
		for i, row := range own {
			if row.CutShort != "" || own[0].CutShort != "" {
				continue
			}
			if decided++; !strings.HasPrefix(written[i], cells[i]) {
				t.Errorf("docs/guarantees.md is out of date for %s %v: run `make docs`", row.Strategy, row.Faults)
			}
		}
		for _, v := range own[0].Violations {
			if !strings.Contains(page, v.Diagram.Text()) {
				t.Errorf("docs/%s is out of date: run `make docs`\n%s", pageOf(own[0].Strategy), v.Diagram.Text())
			}
		}
	}
	if decided < len(found.Rows)/2 {
		t.Errorf("only %d of %d cells were checked", decided, len(found.Rows))
	}
}

func TestEveryDiagramInTheDocsReplays(t *testing.T) {
	skipIfShort(t)
	pages, _ := filepath.Glob(docs + "races/*.md")
	replayed := 0
	for _, path := range pages {
		page := readDoc(t, "races/"+filepath.Base(path))
		for _, rest := range strings.Split(page, "--replay ")[1:] {
			token, _, _ := strings.Cut(rest, "`")
			r, err := Replay(t.Context(), token)
			if replayed++; err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			// The first lines are the title, and an incident's has the name that its experiment gives the strategy.
			if _, steps, _ := strings.Cut(r.Diagram.Text(), "\n\n"); !strings.Contains(page, steps) {
				t.Errorf("%s is out of date: run `make docs`\n%s", path, r.Diagram.Text())
			}
		}
	}
	if replayed < 100 {
		t.Errorf("only %d diagrams", replayed)
	}
}

// Each race is shown by the strategy that fails in the incident's own experiment, and is gone under the mended one.
func TestTheIncidentsRacesAreFoundAndMended(t *testing.T) {
	page := "# The incidents' races\n\n`make docs` writes this page. Each is a shortest schedule of the strategy that fails in [the incident's experiment](../builtins.md#public-failures),\n" +
		"and in the same scene the property holds for the mended strategy.\n"
	for _, c := range []struct {
		incident, failing, mended string
		property                  Property
		scene                     Scene
		faults                    []Fault
	}{
		{"late-fill", "plain", "lease", "converges", Scene{}, nil},
		{"delete-before-commit", "before+lease", "lease", "converges", Scene{}, nil},
		{"refresh-revives", "unguarded", "guarded", "converges", Scene{Place: "shared", Start: "due", Write: "delete"}, nil},
		{"stale-by-design", "serve-stale", "wait", "fresh", Scene{Readers: 2, Start: "cached"}, nil},
		{"cdc-lag", "cdc", "inline", "fresh", Scene{Start: "cached"}, nil},
		{"local-refill", "local-first", "redis-first", "converges", Scene{Start: "cached"}, nil},
		{"lost-broadcasts", "keep", "clear", "converges", Scene{Start: "cached"}, []Fault{"disconnect"}},
		{"null-overwrites", "unguarded", "guarded", "converges", Scene{Write: "insert"}, nil},
	} {
		e, err := Load(t.Context(), "incident-"+c.incident, Options{Strategies: []string{c.failing, c.mended}})
		if err != nil {
			t.Fatal(err)
		}
		c.scene.Readers, c.scene.Writers = max(c.scene.Readers, 1), 1
		found, err := e.Explore(t.Context(), ExploreOptions{Scenes: []Scene{c.scene}, Faults: c.faults, Properties: []Property{c.property}})
		if err != nil {
			t.Fatal(err)
		}
		v := found.Rows[0].Violations[c.property]
		if v == nil || found.Rows[1].Verdicts[c.property] != Holds {
			t.Fatalf("%s: %v, and mended %v", c.incident, found.Rows[0].Verdicts, found.Rows[1].Verdicts)
		}
		page += section(c.incident, v) + fmt.Sprintf("([as a picture](%s.svg))\n", c.incident)
		if picture := "races/" + c.incident + ".svg"; *updateRaces {
			writeDoc(t, picture, v.Diagram.SVG())
		} else if readDoc(t, picture) != v.Diagram.SVG() {
			t.Errorf("docs/%s is out of date: run `make docs`", picture)
		}
	}
	if *updateRaces {
		writeDoc(t, "races/incidents.md", page)
	} else if readDoc(t, "races/incidents.md") != page {
		t.Error("docs/races/incidents.md is out of date: run `make docs`")
	}
}

func TestTheSearchFindsTheTwoClassicRaces(t *testing.T) {
	for strategy, want := range map[string]string{
		"delete-then-write": "Writer DEL, Reader GET, Reader SELECT, Writer UPDATE, Reader SET",
		"write-then-delete": "Reader GET, Reader SELECT, Writer UPDATE, Writer DEL, Reader SET",
	} {
		found, err := strategiesNamed(t, Options{}, strategy).Explore(t.Context(), ExploreOptions{})
		if err != nil {
			t.Fatal(err)
		}
		d := found.Rows[0].Violations["converges"].Diagram
		var arrows []string
		for _, s := range d.Steps {
			if s.From != s.To {
				arrows = append(arrows, d.Actors[s.From].Name+" "+strings.Fields(s.Text)[0])
			}
		}
		if last := d.Steps[len(d.Steps)-1].Values; strings.Join(arrows, ", ") != want || !slices.Equal(last, []string{"v1", "v2"}) {
			t.Errorf("want %s, and v1 left in the cache:\n%s", want, d.Text())
		}
	}
}

// The strategy converges as long as every write is an update of a row.
func TestWhatAnExperimentHasIsSearchedOrSaidToBeLeftOut(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "log.csv"), []byte("key,op\na,get\na,purge\na,get\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		text string
		want Guarantee
		cut  string
	}{
		{`workload = [{ writes = 0.1 }]`, Holds, ""},
		{`workload = [{ deletes = 0.01 }]`, Violated, ""},
		{`sweep."workload.deletes" = [0, 0.01]`, Violated, ""},
		{`workload = [{ kind = "trace", file = "log.csv", operations.delete = "purge" }]`, Violated, ""},
		{"data.group_size = 10\nworkload = [{ writes = 0.1, list_reads = 0.5 }]", Violated, "list pages are left out"},
		{`workload = [{ writes = 0.1, external_writes = 0.5 }]`, Holds, "writes that bypass the app are left out"},
		{`event = [{ kind = "deploy", new_prefix = true }]`, Holds, "deploys are left out"},
		{`redis.max_keys = 100`, Holds, "the experiment can have the fault evict, which was not asked for"},
	} {
		e, err := Parse(t.Context(), filepath.Join(dir, "x"), []byte(c.text), Options{Strategies: []string{"write-then-set+version-guard"}})
		if err != nil {
			t.Fatal(err)
		}
		found, err := e.Explore(t.Context(), ExploreOptions{Properties: []Property{"converges"}, Quick: true})
		if err != nil {
			t.Fatal(err)
		}
		if row := found.Rows[0]; row.Verdicts["converges"] != c.want || strings.Join(row.Cuts, "; ") != c.cut {
			t.Errorf("%s: got %v, with the cuts %q", c.text, row.Verdicts, row.Cuts)
		}
	}
}
