package experiment

import (
	"cmp"
	"strings"

	"example.com/cachelab/internal/schema"
)

// A Recipe builds a strategy again without its file.
type Recipe struct {
	// Use is "a+b+c", and Set has KEY=VALUE for each key of its table.
	Use string
	Set []string
}

// Recipe returns that of the i-th strategy. It leaves out what is set for each of the file's own parts.
func (p *Point) Recipe(i int) (r Recipe) {
	table := p.root.Get("strategy").Items[i]
	var names []string
	for _, item := range cmp.Or(table.Get("use"), new(schema.Node)).Items {
		names = append(names, strings.ToLower(strings.TrimSpace(item.Text)))
	}
	r.Use = cmp.Or(strings.Join(names, "+"), defaultMechanism)
	for _, m := range flatten(table, "", func(string) bool { return false }) {
		key := strings.ToLower(m.Key)
		if key != "name" && key != "use" && m.Kind != schema.Table && strings.Count(key, ".") < 2 {
			r.Set = append(r.Set, key+"="+m.Text)
		}
	}
	return r
}
