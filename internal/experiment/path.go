package experiment

import (
	"fmt"
	"slices"
	"strings"

	"example.com/cachelab/internal/schema"
)

// A target is one key that a path reaches.
type target struct {
	list  string // if the key is in an entry of a list
	entry int
	keys  []string
	// A latency is replaced whole, so setting one of its keys starts from its present value.
	latency *schema.Node
}

func (t target) overlaps(u target) bool {
	n := min(len(t.keys), len(u.keys))
	return t.list == u.list && t.entry == u.entry && slices.Equal(t.keys[:n], u.keys[:n])
}

func (t target) apply(root, value *schema.Node) *schema.Node {
	if t.list == "" {
		return t.set(root, t.keys, value)
	}
	list := *root.Get(t.list)
	list.Items = slices.Clone(list.Items)
	list.Items[t.entry] = t.set(list.Items[t.entry], t.keys, value)
	return root.With(t.list, &list)
}

func (t target) set(table *schema.Node, keys []string, value *schema.Node) *schema.Node {
	if len(keys) == 1 {
		if t.latency == nil {
			return table.With(keys[0], value)
		}
		if table == nil {
			table = t.latency
		}
		table = table.With(keys[0], value)
		table.Pos = value.Pos
		return table
	}
	return table.With(keys[0], t.set(table.Get(keys[0]), keys[1:], value))
}

// A path is a dotted key of --set or [sweep], with what it reaches.
type path struct {
	Path    string
	targets []target
}

func (p path) apply(root, value *schema.Node) *schema.Node {
	for _, t := range p.targets {
		root = t.apply(root, value)
	}
	return root
}

func (p path) overlaps(q path) bool {
	return slices.ContainsFunc(p.targets, func(t target) bool { return slices.ContainsFunc(q.targets, t.overlaps) })
}

// A pathIndex lists every path of a file. A path through a list reaches each
// entry that takes the key; one with an entry's name in it reaches that entry.
type pathIndex struct {
	general, named map[string][]target
}

func indexPaths(filled *schema.Node) pathIndex {
	index := pathIndex{map[string][]target{}, map[string][]target{}}
	for _, m := range filled.Members {
		if m.Kind != schema.List {
			walk(m, target{}, func(t target) { index.general[strings.Join(t.keys, ".")] = []target{t} })
		}
		for i, entry := range m.Items {
			for _, member := range entry.Members {
				walk(member, target{list: m.Key, entry: i}, func(t target) {
					key := strings.Join(t.keys, ".")
					general, named := m.Key+"."+key, m.Key+"."+entry.Get("name").Text+"."+key
					index.general[general], index.named[named] = append(index.general[general], t), []target{t}
				})
			}
		}
	}
	return index
}

func walk(m schema.Member, parent target, visit func(target)) {
	t := parent
	t.keys = append(slices.Clip(parent.keys), m.Key)
	if m.Kind != schema.Table || isLatency(m.Node) {
		visit(t)
	}
	if isLatency(m.Node) {
		t.latency = m.Node
	}
	for _, child := range m.Members {
		walk(child, t, visit)
	}
}

func isLatency(n *schema.Node) bool {
	return len(n.Members) > 0 && slices.Contains(schema.LatencyKeys, n.Members[0].Key)
}

// resolve takes "strategy.null-cache.ttl" for the parameter, as a file would, even if a strategy has that name.
func (x pathIndex) resolve(text string) (path, error) {
	general, named := x.general[strings.ToLower(text)], x.named[text]
	switch {
	case general != nil:
		return path{strings.ToLower(text), general}, nil
	case named != nil:
		return path{text, named}, nil
	}
	var known []string
	for _, paths := range []map[string][]target{x.general, x.named} {
		for p := range paths {
			known = append(known, p)
		}
	}
	slices.Sort(known)
	if mend := schema.Suggest(text, known); strings.HasPrefix(mend, "did you mean") {
		return path{}, fmt.Errorf("nothing in this experiment has that key; %s", mend)
	}
	return path{}, fmt.Errorf("nothing in this experiment has the key %q; `cachelab check` prints every key", text)
}
