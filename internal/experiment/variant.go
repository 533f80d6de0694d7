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

// A Clock moves a time in a point's run.
type Clock func(*Point, time.Duration) time.Duration

// Retime moves the workloads and the end of the requests by a clock, and lets the world go on without them for a tail.
// Events stay where they are. The timeline becomes one window.
func Retime(clock Clock, tail time.Duration) Edit {
	return func(p *Point, root *schema.Node) *schema.Node {
		set := func(list string, entry int, key string, at time.Duration) {
			root = target{list: list, entry: entry, keys: []string{key}}.apply(root, durationNode(at))
		}
		for i, w := range p.Config.Workloads {
			set("workload", i, "from", clock(p, w.Base().From))
			set("workload", i, "until", clock(p, w.Base().End(p.Config.Duration)))
			if synthetic, ok := w.Settings.(workloads.Synthetic); ok {
				if set("workload", i, "peak_from", clock(p, synthetic.Timing().PeakFrom)); synthetic.Timing().PeakUntil > 0 {
					set("workload", i, "peak_until", clock(p, synthetic.Timing().PeakUntil))
				}
			}
		}
		for i, e := range p.Config.Events {
			set("event", i, "at", e.Base().At)
		}
		length := durationNode(clock(p, p.Config.Duration) + tail)
		return root.With("duration", length).With("window", length)
	}
}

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
