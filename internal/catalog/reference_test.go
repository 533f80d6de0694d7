package catalog

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/cachelab/strategies"
)

var update = flag.Bool("update", false, "rewrite the reference pages")

func section(heading string, topic Topic) string {
	var out strings.Builder
	for _, e := range topic.Entries {
		fmt.Fprintf(&out, "\n%s %s\n", heading, e.Name)
		if e.Summary != "" {
			fmt.Fprintf(&out, "\n%s\n", strings.Join(append([]string{e.Summary + "."}, e.Paragraphs...), " "))
		}
		if len(e.Keys) > 0 {
			out.WriteString("\n| Key | Default | Meaning |\n|---|---|---|\n")
		}
		for _, key := range e.Keys {
			fmt.Fprintf(&out, "| `%s` | %s | %s |\n", key.Name, strings.ReplaceAll("`"+key.Default+"`", "``", ""), key.Help)
		}
	}
	return out.String()
}

func table(heading string, topic Topic) string {
	out := fmt.Sprintf("\n%s\n%s|\n", heading, strings.Repeat("|---", strings.Count(heading, "|")-1))
	for _, e := range topic.Entries {
		out += fmt.Sprintf("| `%s` | %s |\n", e.Name, strings.Join(append([]string{e.Summary}, e.Paragraphs...), " | "))
	}
	return out
}

// Each page is prose, then this line, then what the declarations say.
const marker = "<!-- `make docs` writes the rest of this page from the declarations in the code. -->\n"

func TestTheReferencePagesMatchTheDeclarations(t *testing.T) {
	for page, generated := range map[string]string{
		"keys.md":       "\n## Tables\n" + section("###", Tables()) + "\n## Workloads\n" + section("###", Workloads()) + "\n## Events\n" + section("###", Events()),
		"mechanisms.md": section("##", Mechanisms(strategies.Builtin())),
		"metrics.md":    table("| Metric | Meaning | Group; unit; scope |", Metrics()),
		"builtins.md":   table("| Name | Title |", Experiments()),
	} {
		path := "../../docs/" + page
		text, err := os.ReadFile(path)
		prose, old, found := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), marker)
		if err == nil && found && *update {
			old, err = generated, os.WriteFile(path, []byte(prose+marker+generated), 0o600)
		}
		if err != nil || old != generated {
			t.Errorf("docs/%s is out of date: run `make docs` (%v)", page, err)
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
