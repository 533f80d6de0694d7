package experiment

import (
	"fmt"
	"slices"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/strategies"
)

// Source returns the file as it stands at this point, after the edits, without its sweep and expectations.
// Unlike TOML it fills in no default, so those that follow other keys still do.
func (p *Point) Source(edits ...Edit) (text []byte) {
	root := p.root
	for _, edit := range edits {
		root = edit(p, root)
	}
	for _, m := range root.Members {
		if m.Key != "sweep" && m.Key != "expect" {
			text = fmt.Appendf(text, "%s = %s\n", schema.QuoteKey(m.Key), m.Node)
		}
	}
	return text
}

// AddEvent adds an [[event]] table.
func AddEvent(table *schema.Node) Edit {
	return func(_ *Point, root *schema.Node) *schema.Node {
		return root.With("event", &schema.Node{Kind: schema.List, Items: append(slices.Clip(root.Get("event").Items), table)})
	}
}

// Setup returns what the point's first strategy tells its mechanisms.
func (p *Point) Setup() strategies.Setup { return p.Strategies[0].setup(p.Config) }

// Work counts the requests of one seed under every strategy, and the keys to set up, which cost about as much each.
func (p *Point) Work() (sum float64) {
	for _, s := range p.Strategies {
		sum += p.Config.Requests() + float64(p.Config.Data.Rows+p.Config.SpareRows())*float64(s.KeysPerRow())
	}
	return sum
}
