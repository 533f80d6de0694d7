package diagram

import (
	"fmt"
	"strings"
)

// These characters end a statement, or start markup, in Mermaid.
var mermaidEscapes = strings.NewReplacer("#", "#35;", ";", "#59;", "<", "#60;", ">", "#62;", "%", "#37;", "&", "#38;", "`", "#96;", "$", "#36;")

func mermaidText(text string) string { return mermaidEscapes.Replace(printable(text)) }

func mermaidProse(text string) string {
	const limit = 60
	lines := wrap(text, limit)
	for i := range lines {
		lines[i] = mermaidText(lines[i])
	}
	return strings.Join(lines, "<br/>")
}

// Mermaid returns the diagram's source, without a code fence.
func (d *Diagram) Mermaid() string {
	var out strings.Builder
	write := func(format string, args ...any) { fmt.Fprintf(&out, "    "+format+"\n", args...) }
	last := len(d.Actors) - 1
	prose := func(text string) {
		if text = mermaidProse(text); text != "" {
			write("Note over a0,a%d: %s", last, text)
		}
	}
	values := func(values []string) {
		var pairs []string
		for i, value := range values {
			if value != "" {
				pairs = append(pairs, mermaidText(d.Stores[i]+": "+value))
			}
		}
		if pairs != nil {
			write("Note right of a%d: %s", last, strings.Join(pairs, ", "))
		}
	}

	out.WriteString("sequenceDiagram\n")
	for i, a := range d.Actors {
		write("participant a%d as %s", i, strings.TrimSuffix(mermaidText(a.Name)+"<br/>"+mermaidText(a.Detail), "<br/>"))
	}
	prose(d.Title)
	values(d.Start)
	for i, s := range d.Steps {
		label := mermaidText(strings.TrimSpace(fmt.Sprintf("%d. %s", i+1, s.Time)) + " " + s.label())
		if s.Blamed {
			write("rect rgba(213, 94, 0, 0.15)")
		}
		switch {
		case s.isNote():
			write("Note over a%d: %s", s.From, label)
		case s.Failed:
			write("a%d-xa%d: %s", s.From, s.To, label)
		default:
			write("a%d->>a%d: %s", s.From, s.To, label)
		}
		if values(s.Values); s.Blamed {
			write("end")
		}
	}
	prose(d.Conclusion)
	return out.String()
}
