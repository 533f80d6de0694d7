package experiment

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// An Edit changes the file as it stands at one sweep point.
type Edit func(p *Point, root *schema.Node) *schema.Node

// With returns a variant of the experiment, for a search to run. It knows the extra mechanisms too.
// Mistakes come back as a *schema.Problems. Calls must not overlap, since they share the scans of traces.
func (e *Experiment) With(ctx context.Context, extra strategies.Registry, edits ...Edit) (*Experiment, error) {
	l, variant := *e.loader, *e
	l.ctx, l.problems, l.options.Registry = ctx, new(schema.Problems), slices.Concat(l.options.Registry, extra)
	variant.Points = make([]*Point, len(e.Points))
	for i, p := range e.Points {
		root := p.root
		for _, edit := range edits {
			root = edit(p, root)
		}
		q := l.readPoint(root, nil, 0, len(e.Points)*len(root.Get("strategy").Items)*e.Seeds)
		q.Values, variant.Points[i] = p.Values, q
		for _, x := range e.Expectations {
			if x.Covers(q) {
				l.checkScope(x, root, q)
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &variant, l.problems.Err()
}

// Steady reports whether the point has no events, and traffic that is the same throughout.
func (p *Point) Steady() bool {
	c := p.Config
	return len(c.Events) == 0 && !slices.ContainsFunc(c.Workloads, func(w world.Workload) bool {
		synthetic, ok := w.Settings.(workloads.Synthetic)
		return !ok || w.Kind.CachesAll || synthetic.Timing().Shape != "steady" || w.Base().From > 0 || w.Base().End(c.Duration) < c.Duration
	})
}

// Registry lists the mechanisms that the experiment can name.
func (e *Experiment) Registry() strategies.Registry { return e.loader.options.Registry }

// At returns the experiment at one of its sweep points alone.
func (e *Experiment) At(p *Point) *Experiment {
	variant := *e
	variant.Points = []*Point{p}
	return &variant
}

// Unswept returns the experiment without some of its axes, whose keys keep their first value.
// Expectations about one value of those go too.
func (e *Experiment) Unswept(drop func(Axis) bool) *Experiment {
	variant := *e
	for a, axis := range slices.Backward(e.Axes) {
		if !drop(axis) {
			continue
		}
		points, expectations := variant.Points, variant.Expectations
		variant.Axes, variant.Points, variant.Expectations = without(variant.Axes, a), nil, nil
		for _, p := range points {
			if q := *p; p.Values[a] == axis.Values[0] {
				q.Values = without(p.Values, a)
				variant.Points = append(variant.Points, &q)
			}
		}
		for _, x := range expectations {
			if y := *x; x.where == nil {
				variant.Expectations = append(variant.Expectations, x)
			} else if x.where[a] == nil {
				y.where = without(x.where, a)
				variant.Expectations = append(variant.Expectations, &y)
			}
		}
	}
	return &variant
}

func without[T any](list []T, i int) []T { return slices.Concat(list[:i], list[i+1:]) }

// OfStrategy reports whether the axis sets a key of a strategy.
func (a Axis) OfStrategy() bool { return a.targets[0].list == "strategy" }

// UseStrategies makes the tables the file's [[strategy]] tables, with those of the point's own that are named.
func UseStrategies(tables []*schema.Node, keep ...string) Edit {
	return func(p *Point, root *schema.Node) *schema.Node {
		list := &schema.Node{Kind: schema.List, Items: slices.Clone(tables)}
		for _, name := range keep {
			list.Items = append(list.Items, p.root.Get("strategy").Items[slices.Index(p.StrategyNames(), name)])
		}
		return root.With("strategy", list)
	}
}

func durationNode(d time.Duration) *schema.Node {
	return schema.NewString(schema.FormatDuration(d), schema.Pos{})
}

// Retime ends the requests at a time of the point's choosing, and lets the world go on without them for a tail.
// The timeline becomes one window.
func Retime(end func(*Point) time.Duration, tail time.Duration) Edit {
	return func(p *Point, root *schema.Node) *schema.Node {
		until := end(p)
		for i, w := range p.Config.Workloads {
			root = target{list: "workload", entry: i, keys: []string{"until"}}.apply(root, durationNode(w.Base().End(until)))
		}
		for i, e := range p.Config.Events {
			root = target{list: "event", entry: i, keys: []string{"at"}}.apply(root, durationNode(e.Base().At))
		}
		return root.With("duration", durationNode(until+tail)).With("window", durationNode(until+tail))
	}
}

// A Key is what a path reaches at one sweep point.
type Key struct {
	path
	// Value is that of the first key reached.
	Value *schema.Node
	// Entries names the workloads, events or strategies that it reaches.
	Entries []string
}

// Key finds what a path of --set reaches.
func (p *Point) Key(text string) (Key, error) {
	filled := p.filled()
	found, err := indexPaths(filled).resolve(text)
	if err != nil {
		return Key{}, fmt.Errorf("%s: %w", text, err)
	}
	key := Key{path: found}
	for _, t := range slices.Backward(found.targets) {
		if key.Value = filled; t.list != "" {
			key.Value = filled.Get(t.list).Items[t.entry]
			key.Entries = slices.Insert(key.Entries, 0, key.Value.Get("name").Text)
		}
		for _, name := range t.keys {
			key.Value = key.Value.Get(name)
		}
	}
	return key, nil
}

// Sweeps reports whether the axis sets the key too.
func (k Key) Sweeps(a Axis) bool { return a.overlaps(k.path) }

// OfStrategy reports whether it is a key of strategies.
func (k Key) OfStrategy() bool { return k.targets[0].list == "strategy" }

// Set gives the key a value. It must come before any edit that changes the lists.
func (k Key) Set(value *schema.Node) Edit {
	return func(_ *Point, root *schema.Node) *schema.Node { return k.apply(root, value) }
}
