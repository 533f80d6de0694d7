package experiment

import (
	"slices"
	"strings"

	"example.com/cachelab/internal/schema"
)

// An Axis is one swept key.
type Axis struct {
	path
	Values []*schema.Node
	// written is the file's values, which --set may have replaced by one.
	written []*schema.Node
}

// An assignment is one --set.
type assignment struct {
	path
	value *schema.Node
}

func (l *loader) paths(root *schema.Node) pathIndex { return indexPaths(l.draft(root).filled()) }

func (l *loader) assign(root *schema.Node) (_ *schema.Node, done []assignment) {
	for _, text := range l.options.Set {
		pos := schema.Pos{Source: "--set " + text}
		key, value, ok := cutAssignment(text, pos, l.problems)
		if !ok {
			continue
		}
		p, err := l.paths(root).resolve(key)
		if err != nil {
			l.problems.Addf(pos, "", "%v", err)
			continue
		}
		a := assignment{p, value}
		root, done = a.apply(root, a.value), append(done, a)
	}
	return root, done
}

func cutAssignment(text string, pos schema.Pos, problems *schema.Problems) (key string, _ *schema.Node, ok bool) {
	key, value, ok := strings.Cut(text, "=")
	if !ok {
		problems.Addf(pos, "", "expected KEY=VALUE, such as workload.rate=5000")
	}
	return strings.TrimSpace(key), schema.ParseValue(strings.TrimSpace(value), pos), ok
}

// flatten lists a table's keys as dotted paths, whether or not they were quoted.
// A table at a key for which isValue holds is not opened.
func flatten(table *schema.Node, prefix string, isValue func(key string) bool) (members []schema.Member) {
	for _, m := range table.Members {
		if key := schema.Join(prefix, m.Key); m.Kind == schema.Table && len(m.Members) > 0 && !isValue(key) {
			members = append(members, flatten(m.Node, key, isValue)...)
		} else {
			members = append(members, schema.Member{Key: key, Node: m.Node})
		}
	}
	return members
}

// Rows of results are told apart by these, so a sweep can't change them.
var unsweepable = []string{"name", "title", "seeds", "seed", "kind", "use"}

const mostSweptValues = 10_000

// readSweep takes the file both before and after the options changed it.
func (l *loader) readSweep(original, root *schema.Node, assignments []assignment) (axes []Axis) {
	table := root.Get("sweep")
	if table == nil {
		return nil
	}
	if table.Kind != schema.Table {
		l.problems.Addf(table.Pos, "sweep", "expected one table, headed [sweep]")
		return nil
	}
	paths, originalPaths := l.paths(root), l.paths(original)
	swept := flatten(table, "", func(string) bool { return false })
	for _, m := range swept {
		if l.problems.Full() {
			break
		}
		key := "sweep." + m.Key
		p, err := paths.resolve(m.Key)
		_, originalErr := originalPaths.resolve(m.Key)
		rival := slices.IndexFunc(axes, func(a Axis) bool { return a.overlaps(p) })
		switch {
		case err != nil && originalErr == nil:
			l.skip(m.Pos, "the sweep of %s reaches none of the chosen strategies", m.Key)
			l.unswept = append(l.unswept, m.Key)
		case err != nil:
			l.problems.Addf(m.Pos, key, "%v", err)
		case slices.Contains(unsweepable, p.targets[0].keys[len(p.targets[0].keys)-1]):
			l.problems.Addf(m.Pos, key, "this key can't be swept")
		case len(m.Items) == 0 || len(m.Items) > mostSweptValues:
			l.problems.Addf(m.Pos, key, "expected a list of 1 to 10,000 values, such as [1, 2, 3]")
		case strings.HasPrefix(p.Path, "db.write.") && root.Get("db").Get("write") == nil && slices.ContainsFunc(swept, func(m schema.Member) bool { return strings.HasPrefix(m.Key, "db.query") }):
			l.problems.Addf(m.Pos, key, "`db.write` follows the swept `db.query`; give it a value of its own to sweep part of it")
		case rival >= 0:
			l.problems.Addf(m.Pos, key, "the sweep of `%s` sets this key too; keep one", axes[rival].Path)
		default:
			axes = append(axes, l.newAxis(p, m.Items, assignments))
		}
	}
	return axes
}

// newAxis narrows a sweep to the value of a --set of the same key.
func (l *loader) newAxis(p path, values []*schema.Node, assignments []assignment) Axis {
	axis := Axis{path: p, Values: values, written: values}
	seen := map[string]bool{}
	for _, value := range values {
		if seen[value.Canonical()] {
			l.problems.Addf(value.Pos, "sweep."+p.Path, "%s is listed twice", value)
		}
		seen[value.Canonical()] = true
	}
	for _, a := range assignments {
		if a.Path == p.Path {
			axis.Values = []*schema.Node{a.value}
		} else if a.overlaps(p) {
			l.problems.Addf(a.value.Pos, "", "the sweep of `%s` would override this; set that key instead", p.Path)
		}
	}
	return axis
}
