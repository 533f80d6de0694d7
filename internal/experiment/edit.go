package experiment

import (
	"fmt"
	"slices"
	"time"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/workloads"
)

// An Edit changes the file as it stands at one sweep point.
type Edit func(p *Point, root *schema.Node) *schema.Node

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

// AddEvent adds an [[event]] table.
func AddEvent(table *schema.Node) Edit {
	return func(_ *Point, root *schema.Node) *schema.Node {
		return root.With("event", &schema.Node{Kind: schema.List, Items: append(slices.Clip(root.Get("event").Items), table)})
	}
}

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
