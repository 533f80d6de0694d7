package experiment

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/cachelab/internal/schema"
)

// filled returns the point as a file with every key in it.
func (p *Point) filled() *schema.Node {
	root := p.topLevel().Encode()
	add := func(table *schema.Node, key string, value *schema.Node) {
		table.Members = append(table.Members, schema.Member{Key: key, Node: value})
	}
	for _, s := range p.sections() {
		add(root, s.key, s.fields.Encode())
	}
	parts := &schema.Node{Kind: schema.List}
	for i := range p.Config.Data.Parts {
		parts.Items = append(parts.Items, schema.FieldsOf(&p.Config.Data.Parts[i]).Encode())
	}
	if len(parts.Items) > 0 {
		add(root.Get("data"), "part", parts)
	}
	addEntry := func(list string, kind string, fields schema.Fields) {
		entry := fields.Encode()
		entry.Members = slices.Insert(entry.Members, 0, schema.Member{Key: "kind", Node: &schema.Node{Kind: schema.String, Text: kind}})
		root.Get(list).Items = append(root.Get(list).Items, entry)
	}
	for _, list := range lists {
		add(root, list, &schema.Node{Kind: schema.List})
	}
	for _, w := range p.Config.Workloads {
		addEntry("workload", w.Kind.Name, schema.FieldsOf(w.Settings))
	}
	for _, e := range p.Config.Events {
		addEntry("event", e.Kind.Name, schema.FieldsOf(e.EventSettings))
	}
	for _, s := range p.Strategies {
		entry, use := s.fields().Encode(), &schema.Node{Kind: schema.List}
		entry.Members = slices.Insert(entry.Members, 1, schema.Member{Key: "use", Node: use})
		for _, u := range s.Uses {
			use.Items = append(use.Items, &schema.Node{Kind: schema.String, Text: u.Name})
			add(entry, u.Name, schema.FieldsOf(u.Settings).Encode())
		}
		root.Get("strategy").Items = append(root.Get("strategy").Items, entry)
	}
	return root
}

// A line is one line of a printed file.
type line struct {
	text string
	key  string // if it sets one
	// derived means that the value is a default, and not the file's.
	derived bool
}

func (p *Point) lines() (lines []line) {
	var pairs func(filled, written *schema.Node, prefix string)
	pairs = func(filled, written *schema.Node, prefix string) {
		for _, m := range filled.Members {
			if key := schema.Join(prefix, schema.QuoteKey(m.Key)); m.Kind == schema.Table && !isLatency(m.Node) {
				pairs(m.Node, written.Get(m.Key), key)
			} else {
				lines = append(lines, line{key + " = " + m.String(), key, written.Get(m.Key) == nil})
			}
		}
	}
	for _, m := range p.filled().Members {
		switch {
		case m.Key == "trace_dir" && p.Config.TraceKeys == nil:
		case m.Key == "trace_dir":
			// Absolute, so that the printed file finds its traces wherever it is saved.
			dir, _ := filepath.Abs(m.Text)
			lines = append(lines, line{text: m.Key + " = " + schema.NewString(dir, m.Pos).String()})
		case m.Kind == schema.Table:
			lines = append(lines, line{text: "\n[" + m.Key + "]"})
			pairs(m.Node, p.root.Get(m.Key), "")
		case m.Kind == schema.List:
			for i, entry := range m.Items {
				lines = append(lines, line{text: "\n[[" + m.Key + "]]"})
				pairs(entry, p.root.Get(m.Key).Items[i], "")
			}
		default:
			pairs(&schema.Node{Members: []schema.Member{m}}, p.root, "")
		}
	}
	return lines
}

// TOML returns the experiment with every default filled in. Running that gives the same results.
func (e *Experiment) TOML() string {
	lines := e.Points[0].lines()
	for _, p := range e.Points[1:] {
		for i, other := range p.lines() {
			if lines[i].derived && other.text != lines[i].text {
				lines[i] = line{text: "# " + other.key + ": its default follows the sweep"}
			}
		}
	}
	var out strings.Builder
	for _, l := range lines {
		fmt.Fprintln(&out, l.text)
	}
	if len(e.Axes) > 0 {
		fmt.Fprintln(&out, "\n[sweep]")
	}
	for _, axis := range e.Axes {
		fmt.Fprintf(&out, "%s = %s\n", schema.QuoteKey(axis.Path), &schema.Node{Kind: schema.List, Items: axis.Values})
	}
	for _, x := range e.Expectations {
		fmt.Fprintln(&out, "\n[[expect]]")
		for _, m := range schema.FieldsOf(x).Encode().Members {
			if m.Text != "" {
				fmt.Fprintf(&out, "%s = %s\n", m.Key, m.Node)
			}
		}
		where := new(schema.Node)
		for a, value := range x.where {
			if value != nil {
				where = where.With(e.Axes[a].Path, value)
			}
		}
		if len(where.Members) > 0 {
			fmt.Fprintf(&out, "where = %s\n", where)
		}
	}
	if reports := e.TraceReports(); len(reports) > 0 {
		fmt.Fprintf(&out, "\n# %s\n", strings.Join(reports, "\n# "))
	}
	return out.String()
}

// A Table documents one table of the experiment file, with its defaults.
type Table struct {
	Heading string
	Fields  schema.Fields
}

// Tables returns the tables whose keys don't depend on a kind or a mechanism.
func Tables() []Table {
	l := loader{problems: new(schema.Problems), file: File{Path: "NAME"}}
	p := l.draft(l.withDefaults(new(schema.Node)))
	tables := []Table{{"top level", p.topLevel()}}
	for _, s := range p.sections() {
		tables = append(tables, Table{"[" + s.key + "]", s.fields})
	}
	return append(tables, Table{"[[data.part]]", schema.FieldsOf(newPart())}, Table{"[[strategy]]", p.Strategies[0].fields()}, Table{"[[expect]]", schema.FieldsOf(new(Expectation))})
}
