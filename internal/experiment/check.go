package experiment

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/workloads"
)

// The timeline's size. The default window widens to stay within the first two.
const (
	usualWindows      = 10_000
	usualWindowsInAll = 500_000
	maxWindowsInAll   = 2_000_000
	maxPeakWindows    = 100_000_000
)

const longestName = 200

// checkPoint finds the mistakes that involve more than one key.
func (l *loader) checkPoint(p *Point, cells int) {
	c, root := p.Config, p.root
	span := schema.FormatDuration
	if name := p.header.Name; !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, `/\`) {
		l.problems.Addf(root.PosOf("name"), "name", "%q can't name a folder of results; set `name` to a plain word", name)
	}
	if c.Warmup >= c.Duration {
		l.problems.Addf(root.PosOf("warmup"), "warmup", "%s leaves nothing to measure: it is part of `duration`, which is %s", span(c.Warmup), span(c.Duration))
	}
	if requests := c.Requests(); requests > maxRequests {
		l.problems.Addf(root.Get("workload").Items[0].PosOf("rate"), "workload", "a cell may have at most 10 billion requests, and this has about %.3g; lower `rate`, `clients` or `duration`", requests)
	}
	l.fitWindows(p, cells)
	l.checkRoom(p)
	l.checkNames(root, "workload", p.WorkloadNames())
	l.checkNames(root, "event", p.eventNames())
	l.checkNames(root, "strategy", p.StrategyNames())

	l.checkData(p)
	scene := c.Scene(0)
	for i, w := range c.Workloads {
		table, base := root.Get("workload").Items[i], w.Base()
		if base.From >= c.Duration {
			l.problems.Addf(table.PosOf("from"), "workload.from", "%s is not before the end of the run, at %s", span(base.From), span(c.Duration))
		} else if base.From >= base.End(c.Duration) {
			l.problems.Addf(table.PosOf("until"), "workload.until", "%s is not after `from`, which is %s", span(base.Until), span(base.From))
		}
		if base.Part != "" && c.Data.PartNumber(base.Part) == 0 {
			parts := namesOf(c.Data.Parts, func(p world.Part) string { return p.Name })
			l.problems.Addf(table.PosOf("part"), "workload.part", "no [[data.part]] is called %q; %s", base.Part, schema.Suggest(base.Part, parts))
		}
		if checker, ok := w.Settings.(workloads.Checker); ok {
			if key, err := checker.Check(scene); err != nil {
				l.problems.Addf(table.PosOf(key), "workload."+key, "%v", err)
			}
		}
	}
	for i, e := range c.Events {
		table := root.Get("event").Items[i]
		if at := e.Base().At; at >= c.Duration {
			l.problems.Addf(table.PosOf("at"), "event.at", "%s is not before the end of the run, at %s", span(at), span(c.Duration))
		} else if _, until := e.Span(c); table.Get("until") != nil && until <= at && e.Kind.Name != "flush" {
			l.problems.Addf(table.PosOf("until"), "event.until", "%s is not after `at`, which is %s", span(until), span(at))
		}
		if key, err := e.Check(c); err != nil {
			l.problems.Addf(table.PosOf(key), "event."+key, "%v", err)
		}
	}
}

func (l *loader) checkNames(root *schema.Node, list string, names []string) {
	for i, name := range names {
		switch pos := root.Get(list).Items[i].PosOf("name"); {
		case strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > longestName:
			l.problems.Addf(pos, list+".name", "a name must have from 1 to %d characters", longestName)
		case slices.Contains(names[:i], name):
			l.problems.Addf(pos, list+".name", "another %s is called %q; give each its own `name`", list, name)
		}
	}
}

func (l *loader) fitWindows(p *Point, cells int) {
	c, root := p.Config, p.root
	windows := func() int64 { return int64((c.Duration + c.Window - 1) / c.Window) }
	if root.Get("window") == nil {
		for step := 0; windows() > min(usualWindows, usualWindowsInAll/int64(cells)); step++ {
			c.Window = c.Window * [...]time.Duration{4, 5, 4}[step%3] / 2 // 1, 2, 5, 10, …
		}
	} else if windows() > maxWindowsInAll/int64(cells) {
		l.problems.Addf(root.PosOf("window"), "window", "the timelines may have at most 2 million windows in all, and this makes %d in each of %d cells; widen it, or leave it out", windows(), cells)
	}
	if c.Duration/c.PeakWindow > maxPeakWindows {
		l.problems.Addf(root.PosOf("peak_window"), "peak_window", "a run may have at most 100 million peak windows; widen it")
	}
}

func (l *loader) checkRoom(p *Point) {
	c, table := p.Config, p.root.Get("redis")
	if shards := float64(c.Redis.Shards); !c.Redis.Overflows(shards, shards*float64(c.Data.ValueSize)) {
		return
	}
	key := "max_memory"
	if c.Redis.MaxKeys > 0 && c.Redis.MaxKeys < int64(c.Redis.Shards) {
		key = "max_keys"
	}
	l.problems.Addf(table.PosOf(key), "redis."+key, "split over %d shards, this leaves one without room for a value of `data.value_size`", c.Redis.Shards)
}

func (l *loader) checkData(p *Point) {
	c, table := p.Config, p.root.Get("data")
	if c.Data.SizeP99 > 0 && (c.Data.SizeP99 < c.Data.ValueSize || c.Data.ValueSize == 0) {
		l.problems.Addf(table.PosOf("value_size_p99"), "data.value_size_p99", "this must be at least `value_size`, the median, and that above zero")
	}
	if rows := c.Data.Rows + c.SpareRows(); rows > workloads.MaxRows {
		l.problems.Addf(p.root.PosOf("workload"), "workload.inserts", "a run may have at most 100 million rows, and with its inserts this needs %d", rows)
	}
}
