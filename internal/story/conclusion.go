package story

import (
	"fmt"

	"example.com/cachelab/fakeredis"
)

// Why returns the first half of a sentence on what went wrong, and the events that it is about.
func (t *Telling) Why(f *Finding) (clause string, blamed []*Event) {
	value, writer := InProse(f.Entry), "the writer"
	if f.write != nil {
		writer = t.Who(f.write.actor)
	}
	for _, h := range []*hop{f.last, f.fill} {
		if h != nil && f.Cause == ReplicaLag && h.origin().Replica {
			return fmt.Sprintf("%s loaded %s from a replica that did not yet have %s's commit", t.Who(h.origin().Actor), value, writer), []*Event{h.origin().Event}
		}
	}
	switch f.Cause {
	case LateFill:
		return fmt.Sprintf("%s stored %s after %s's %s", t.Who(f.fill.Actor), value, t.Who(f.invalidation.Actor), commandNoun(f.invalidation)),
			[]*Event{f.invalidation, f.fill.Event}
	case LostDelete:
		return t.whyLost(f, writer)
	case OnItsWay:
		return "The invalidation was still on its way", []*Event{f.write.returned}
	case LocalCopy:
		return t.whyLocal(f, value, writer)
	case SharedLoad:
		return fmt.Sprintf("%s shared the %s that it had fetched earlier", t.Who(f.last.Actor), value), []*Event{f.last.Event}
	case Bypassed:
		if f.write == nil {
			return "Another service changed the row before the run began, and nothing told the cache", nil
		}
		return "Another service changed the row, and nothing told the cache", f.commit()
	case Uncommitted:
		return writer + " returned with its value in Redis alone, and the database did not have it when the row was loaded", nil
	case Filtered:
		return "The filter did not vouch for a row that exists", nil
	case ReplicaLag, OnPurpose:
	}
	switch {
	case f.Entry.Marked:
		return fmt.Sprintf("%s only marked %s, which is served while another reader reloads it", writer, value), nil
	case f.Entry.Version == 0:
		return `The strategy takes a miss for "not found"`, nil
	case f.Local && !f.InRedis:
		return "The strategy serves an expired local copy in place of an error", nil
	}
	return "The strategy leaves the cache alone when the row is written", f.commit()
}

func (f *Finding) commit() []*Event {
	if f.write == nil {
		return nil
	}
	return []*Event{f.write.commit}
}

func commandNoun(e *Event) string {
	return either(e.Command.Op == fakeredis.OpDrop, "delete", "update")
}

func (t *Telling) whyLost(f *Finding, writer string) (string, []*Event) {
	switch e, w := f.invalidation, f.write; {
	case e != nil && e.Reply.Err != nil:
		return fmt.Sprintf("%s's %s failed", t.Who(e.Actor), commandNoun(e)), []*Event{e}
	case e != nil && e.Command.Op == fakeredis.OpPut && !e.Reply.OK:
		return t.Who(e.Actor) + "'s update was refused", []*Event{e}
	case e != nil:
		return fmt.Sprintf("%s's %s reached Redis, but did not take %s away for good", t.Who(e.Actor), commandNoun(e), InProse(f.Entry)), []*Event{e}
	case w.dropped != nil:
		return "The instance went down with " + writer + "'s invalidation still to send", []*Event{w.dropped}
	case w.failed != nil:
		return writer + " timed out or crashed before it invalidated the key, though its commit went through", []*Event{w.failed}
	}
	return writer + " never invalidated this key", []*Event{f.write.returned}
}

func (t *Telling) whyLocal(f *Finding, value, writer string) (string, []*Event) {
	instance := fmt.Sprint("Instance ", f.Instance+1)
	if heard := f.heard(); heard != nil {
		if heard.Failed {
			return fmt.Sprintf("%s never heard of %s's commit", instance, writer), []*Event{heard}
		}
		if f.last != nil {
			return fmt.Sprintf("%s heard of %s's commit and then cached the %s that %s had fetched", instance, writer, value, t.Who(f.last.Actor)), []*Event{heard, f.last.Event}
		}
	}
	return fmt.Sprintf("%s had its own copy of %s, and word of %s's commit had not removed it", instance, value, writer), f.commit()
}

// Outcome returns the other half of the sentence, for a value that a read was given.
func (t *Telling) Outcome(f *Finding) string {
	if f.write == nil {
		return fmt.Sprintf("%s answered %s", t.Who(f.Answer.Actor), InProse(f.Entry))
	}
	return fmt.Sprintf("%s, which began after %s had returned, answered %s", t.Who(f.Answer.Actor), t.Who(f.write.actor), InProse(f.Entry))
}
