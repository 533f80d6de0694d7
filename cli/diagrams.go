package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"example.com/cachelab/lab/diagram"
)

// diagramFlags say how explore and explain give their results.
type diagramFlags struct {
	format, out string
	asJSON      bool
}

var drawings = map[string]func(*diagram.Diagram) string{
	"text": (*diagram.Diagram).Text, "mermaid": (*diagram.Diagram).Mermaid, "svg": (*diagram.Diagram).SVG,
}

var extensions = map[string]string{"text": ".txt", "mermaid": ".mmd", "svg": ".svg"}

func (f *diagramFlags) add(c *cobra.Command) {
	c.Flags().StringVar(&f.format, "format", "text", "print the report as text, or its first diagram alone as `mermaid or svg`")
	c.Flags().StringVar(&f.out, "out", "", "write each diagram to `DIR` as text, Mermaid and SVG")
	c.Flags().BoolVar(&f.asJSON, "json", false, "print JSON in place of the report")
	c.MarkFlagsMutuallyExclusive("format", "json")
	_ = c.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"text", "mermaid", "svg"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *diagramFlags) check() error {
	if drawings[f.format] == nil {
		return fmt.Errorf("--format must be text, mermaid or svg, not %q", f.format)
	}
	return nil
}

// A figure is a diagram with the words for its files' names.
type figure struct {
	words []string
	*diagram.Diagram
}

// A finding is a command's result, in each form that may be asked for.
type finding[T any] struct {
	data    T
	report  string
	figures []figure
	// first is the one to print by itself, or nil.
	first *diagram.Diagram
}

func present[T any](a *app, f *diagramFlags, found finding[T]) error {
	text := found.report
	switch {
	case f.asJSON:
		encoded, err := json.MarshalIndent(found.data, "", "  ")
		if err != nil {
			return blame(err)
		}
		text = string(encoded) + "\n"
	case f.format != "text" && found.first == nil:
		text = ""
		_, _ = fmt.Fprint(a.stderr, found.report, "There is nothing to draw.\n")
	case f.format != "text":
		text = drawings[f.format](found.first)
	}
	if err := a.print(text); err != nil || f.out == "" {
		return err
	}
	return blame(saveFigures(f.out, found.figures))
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN+=_-]+`)

func saveFigures(dir string, figures []figure) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	taken := map[string]int{}
	for _, f := range figures {
		for i, word := range f.words {
			f.words[i] = strings.Trim(unsafeInName.ReplaceAllString(fmt.Sprintf("%.50s", word), "-"), "-")
		}
		name := strings.Join(f.words, ".")
		if taken[strings.ToLower(name)]++; taken[strings.ToLower(name)] > 1 {
			name += fmt.Sprint(".", taken[strings.ToLower(name)])
		}
		for format, draw := range drawings {
			if err := os.WriteFile(filepath.Join(dir, name+extensions[format]), []byte(draw(f.Diagram)), 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}
