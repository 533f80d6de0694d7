package experiment

import (
	"context"
	"slices"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/strategies"
)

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
