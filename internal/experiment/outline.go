package experiment

import (
	"context"
	"fmt"
	"time"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/strategies"
)

// Outline reads back what TOML printed, far enough to label and judge saved measurements:
// sweep points, names, events and expectations. It can't be run. It needs neither the traces
// nor the user's own mechanisms, so it takes each point's duration from the measurements.
func Outline(file File, durations []time.Duration) (*Experiment, error) {
	l := &loader{ctx: context.Background(), file: file, options: Options{Registry: strategies.Builtin()}, problems: new(schema.Problems)}
	root := schema.Parse(file.Path, file.Text, l.problems)
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	root = l.withDefaults(root)
	e := &Experiment{Header: l.draft(root).header, Axes: l.outlineSweep(root)}
	if points := l.countPoints(e.Axes, root, 1); points != len(durations) {
		return nil, fmt.Errorf("%s has %d sweep points, and the measurements have %d", file.Path, points, len(durations))
	}
	for i, duration := range durations {
		atPoint, values := applyPoint(root, e.Axes, i)
		p := l.draft(atPoint.With("duration", schema.NewString(schema.FormatDuration(duration), root.Pos)))
		p.Values, e.Points = values, append(e.Points, p)
	}
	e.Expectations = l.readExpectations(root, e)
	return e, l.problems.Err()
}

// outlineSweep keeps a key that reaches nothing here: it is a parameter of a mechanism that this program lacks.
func (l *loader) outlineSweep(root *schema.Node) (axes []Axis) {
	table, paths := root.Get("sweep"), l.paths(root)
	if table == nil {
		return nil
	}
	for _, m := range table.Members {
		p, _ := paths.resolve(m.Key)
		p.Path = m.Key
		axes = append(axes, Axis{path: p, Values: m.Items, written: m.Items})
	}
	return axes
}
