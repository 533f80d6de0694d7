package story

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/cachelab/lab/diagram"
	"example.com/cachelab/strategies"
)

// events returns, in order, the events of those who moved the value and those who were to remove it.
func (f *Finding) events() (events []*Event) {
	actors := []*Actor{f.Answer.Actor}
	for _, h := range []*hop{f.last, f.fill} {
		for ; h != nil && (h == f.last || f.raced(h)); h = h.from {
			actors = append(actors, h.Actor)
		}
	}
	if w := f.write; w != nil {
		actors, events = append(append(actors, w.actor), w.helpers...), append(events, w.commit, cmp.Or(f.heard(), f.lateNotice))
	}
	for _, a := range actors {
		for ; a != nil; a = a.Parent {
			events = append(events, a.events...)
		}
	}
	events = slices.DeleteFunc(events, func(e *Event) bool { return e == nil || !f.concerns(e) })
	slices.SortFunc(events, func(a, b *Event) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Seq, b.Seq)) })
	return slices.Compact(events)
}

// raced reports whether a move of the value is part of what went wrong. One from before the write was just a fill.
func (f *Finding) raced(h *hop) bool {
	return f.write == nil || h.Seq > f.write.actor.events[0].Seq || f.fill != nil && f.fill.from == h && f.raced(f.fill)
}

// heard returns the latest notice at the value's instance, if that came after the commit.
func (f *Finding) heard() *Event {
	if f.notice == nil || f.write == nil || f.write.commit == nil || f.notice.Seq < f.write.commit.Seq {
		return nil
	}
	return f.notice
}

// concerns leaves out what a job does for other rows, and what a write does to other keys.
func (f *Finding) concerns(e *Event) bool {
	switch {
	case e.changesValue():
		return e.About == f.Key || itemOf(e.About) == itemOf(f.Key) && e.About.Space != f.Key.Space || f.fill != nil && e == f.fill.Event
	case e.Actor.Role == Job:
		return itemOf(e.About) == itemOf(f.Key)
	}
	return true
}

// Draw draws a stale read of a simulated run, with only the events that led to it. It fills the Telling's Events.
func (f *Finding) Draw(t Telling, title string) *diagram.Diagram {
	t.Events, t.Places = f.events(), true
	why, blamed := t.Why(f)
	d := t.Draw(append(blamed, f.Answer))
	d.Title, d.Conclusion = title, fmt.Sprintf("%s, so %s.", why, t.Outcome(f))
	d.Stores, d.Start = []string{"cache", "db"}, []string{"", ""}
	for i, e := range t.Events {
		// An event that was about another key took no note of this one.
		var cached, committed string
		if e.About == f.Key {
			cached = Value(e.Cached)
		}
		if itemOf(e.About) == itemOf(f.Key) {
			committed = Value(e.Committed)
		} else if e.Kind == Wrote {
			committed = Value(strategies.Entry{Has: true, Version: e.PageVersion})
		}
		d.Steps[i].Time, d.Steps[i].Values = Clock(e.At), []string{cached, committed}
		if i > 0 && e.Seq < t.Events[i-1].Seq { // a hit is noted when Redis serves it, ahead of its answer
			d.Steps[i].Values = d.Steps[i-1].Values
		}
	}
	return d
}

// Clock writes a time in a run, to the microsecond.
func Clock(at time.Duration) string { return fmt.Sprintf("%.6fs", at.Seconds()) }
