package catalog

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/strategies"
)

var update = flag.Bool("update", false, "rewrite the reference pages")

func keyRow(key Key) string {
	return fmt.Sprintf("| `%s` | %s | %s |", key.Name, strings.ReplaceAll("`"+key.Default+"`", "``", ""), key.Help)
}

func sections(heading string, entries []Entry) string {
	var out strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&out, "\n%s %s\n", heading, e.Name)
		if e.Summary != "" {
			fmt.Fprintf(&out, "\n%s\n", strings.Join(append([]string{e.Summary + "."}, e.Paragraphs...), " "))
		}
		if len(e.Keys) > 0 {
			out.WriteString("\n| Key | Default | Meaning |\n|---|---|---|\n")
		}
		for _, key := range e.Keys {
			out.WriteString(keyRow(key) + "\n")
		}
	}
	return out.String()
}

// kinds gives once the keys that three or more kinds share, and then each kind with the rest.
func kinds(topic Topic) string {
	out, shared := "\n| Key | Default | Meaning | Kinds |\n|---|---|---|---|\n", map[Key]bool{}
	for _, e := range topic.Entries {
		for _, key := range e.Keys {
			var with, without []string
			for _, other := range topic.Entries {
				if slices.Contains(other.Keys, key) {
					with = append(with, other.Name)
				} else {
					without = append(without, other.Name)
				}
			}
			if len(with) < 3 || shared[key] {
				continue
			}
			who := strings.Join(with, ", ")
			if len(without) < 2 {
				who = strings.Join(append([]string{"all"}, without...), " but ")
			}
			shared[key] = true
			out += keyRow(key) + " " + who + " |\n"
		}
	}
	for i, e := range topic.Entries {
		topic.Entries[i].Keys = slices.DeleteFunc(e.Keys, func(key Key) bool { return shared[key] })
	}
	return out + sections("###", topic.Entries)
}

// mechanisms gives the roles in one table, where `show` ends each entry with its own.
func mechanisms() string {
	entries, holders := Mechanisms(strategies.Builtin()).Entries, map[string][]string{}
	var roles []string
	for i, m := range strategies.Builtin() {
		if role := string(m.Role); role != "" {
			if holders[role] == nil {
				roles = append(roles, role)
			}
			holders[role] = append(holders[role], fmt.Sprintf("[%s](#%[1]s)", m.Name))
			entries[i].Paragraphs = entries[i].Paragraphs[:len(entries[i].Paragraphs)-1]
		}
	}
	out := "\n| Role | A strategy has at most one of |\n|---|---|\n"
	for _, role := range roles {
		out += fmt.Sprintf("| %s | %s |\n", role, strings.Join(holders[role], ", "))
	}
	return out + sections("##", entries)
}

func metricTables() (out string) {
	group := ""
	for _, m := range metrics.Catalog {
		if m.Group != group {
			group = m.Group
			out += "\n## " + group + "\n\n| Metric | Meaning | Unit | Scope |\n|---|---|---|---|\n"
		}
		scope := only(m.Is(metrics.Peak), "P") + only(m.Is(metrics.PerWindow), "T") + only(!m.Is(metrics.Shared), "W")
		out += fmt.Sprintf("| `%s` | %s | %s | %s |\n", m.Name, m.Help, m.Unit, scope)
	}
	return out
}

// otherBuiltins leaves out those that have a place in a written table.
func otherBuiltins(t *testing.T) string {
	prose, _, _ := strings.Cut(readPage(t, "builtins.md"), marker)
	prose += readPage(t, "claims.md")
	out := "\n| Name | Title |\n|---|---|\n"
	for _, e := range Experiments().Entries {
		if !regexp.MustCompile(`^(claims|case-|incident-|rolling-deploy)`).MatchString(e.Name) || !strings.Contains(prose, "`"+e.Name+"`") {
			out += fmt.Sprintf("| `%s` | %s |\n", e.Name, e.Summary)
		}
	}
	return out
}

const docs = "../../docs/"

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(docs + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// Each page is prose, then this line, then what the declarations say.
const marker = "<!-- `make docs` writes the rest of this page from the declarations in the code. -->\n"

func TestTheReferencePagesMatchTheDeclarations(t *testing.T) {
	for page, generated := range map[string]string{
		"keys.md":       "\n## Tables\n" + sections("###", Tables().Entries) + "\n## Workloads\n" + kinds(Workloads()) + "\n## Events\n" + kinds(Events()),
		"mechanisms.md": mechanisms(),
		"metrics.md":    metricTables(),
		"builtins.md":   otherBuiltins(t),
	} {
		prose, old, found := strings.Cut(readPage(t, page), marker)
		if found && *update {
			if err := os.WriteFile(docs+page, []byte(prose+marker+generated), 0o600); err != nil {
				t.Fatal(err)
			}
		} else if old != generated {
			t.Errorf("docs/%s is out of date: run `make docs`", page)
		}
	}
}

func TestEverythingIsExplained(t *testing.T) {
	for _, topic := range append(Topics(strategies.Builtin()), Tables()) {
		for _, e := range topic.Entries {
			if e.Summary == "" && topic.Name != "tables" {
				t.Errorf("%s has no summary", e.Name)
			}
			for _, key := range e.Keys {
				if key.Help == "" {
					t.Errorf("%s: %s has no help", e.Name, key.Name)
				}
			}
		}
	}
}
