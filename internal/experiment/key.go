package experiment

import (
	"fmt"
	"slices"

	"example.com/cachelab/internal/schema"
)

// A Key is what a path reaches at one sweep point.
type Key struct {
	path
	// Value is that of the first key reached that is above zero, or else of the first.
	Value *schema.Node
	// Entries names the workloads, events or strategies that it reaches, the one with Value first.
	Entries []string

	filled *schema.Node
}

// Key finds what a path of --set reaches.
func (p *Point) Key(text string) (Key, error) {
	key := Key{filled: p.filled()}
	var err error
	if key.path, err = indexPaths(key.filled).resolve(text); err != nil {
		return Key{}, fmt.Errorf("%s: %w", text, err)
	}
	lead := max(0, slices.IndexFunc(key.targets, func(t target) bool { return t.amount(key.filled) > 0 }))
	key.Value = key.targets[lead].value(key.filled)
	for _, t := range append([]target{key.targets[lead]}, without(key.targets, lead)...) {
		if t.list != "" {
			key.Entries = append(key.Entries, key.filled.Get(t.list).Items[t.entry].Get("name").Text)
		}
	}
	return key, nil
}

func (t target) value(filled *schema.Node) *schema.Node {
	if t.list != "" {
		filled = filled.Get(t.list).Items[t.entry]
	}
	for _, name := range t.keys {
		filled = filled.Get(name)
	}
	return filled
}

// amount is zero if the key is absent or has a word for its value.
func (t target) amount(filled *schema.Node) (x float64) {
	if value := t.value(filled); value != nil {
		x, _ = value.Float()
	}
	return x
}

// Sweeps reports whether the axis sets the key too.
func (k Key) Sweeps(a Axis) bool { return a.overlaps(k.path) }

// OfStrategy reports whether it is a key of strategies.
func (k Key) OfStrategy() bool { return k.targets[0].list == "strategy" }

// IsRate reports whether it is the rate of workloads.
func (k Key) IsRate() bool { return k.targets[0].list == "workload" && k.targets[0].keys[0] == "rate" }

// Scale takes the key's Value to another. Whatever else the path reaches keeps its proportion, as does a workload's
// peak_rate to its rate, so that the experiment stays the same in kind. From zero, all get the one value.
func (k Key) Scale(value *schema.Node) Edit {
	from, _ := k.Value.Float()
	to, _ := value.Float()
	return func(_ *Point, root *schema.Node) *schema.Node {
		switch from {
		case to:
			return root
		case 0:
			return k.apply(root, value)
		}
		targets := slices.Clone(k.targets)
		for _, t := range k.targets {
			if t.keys = []string{"peak_rate"}; k.IsRate() {
				targets = append(targets, t)
			}
		}
		for _, t := range targets {
			if x := t.amount(k.filled); x == from {
				root = t.apply(root, value)
			} else if x > 0 {
				root = t.apply(root, t.value(k.filled).Like(x*to/from))
			}
		}
		return root
	}
}
