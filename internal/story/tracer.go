package story

import (
	"cmp"
	"slices"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/strategies"
)

// A Policy is what a strategy does about writes without the writer's help.
type Policy struct {
	// Keeps means that it leaves entries alone by design, and ForgetsPages that it does so for list pages.
	Keeps, ForgetsPages bool
	FollowsLog          bool
}

// PolicyOf returns a stack's.
func PolicyOf(s *strategies.Stack) Policy {
	return Policy{s.OnWrite == strategies.Keeps, s.ForgetsPages, s.Follows != ""}
}

// A Tracer hears of every event, and remembers where each value came from.
type Tracer struct {
	policy    Policy
	seq       uint64
	histories map[item]*history
	versions  map[versionKey]*version
	forgotAt  uint64
	// listening has the findings that wait for an instance's next notice.
	listening []*Finding
}

// NewTracer returns a tracer that has heard nothing.
func NewTracer(policy Policy) *Tracer {
	return &Tracer{policy: policy, histories: map[item]*history{}, versions: map[versionKey]*version{}}
}

// Note takes the next event, and keeps it.
func (t *Tracer) Note(e *Event) {
	t.seq++
	e.Seq = t.seq
	a := e.Actor
	if a == nil {
		return
	}
	if a.Role == Task && a.events == nil {
		a.workFor(a.Parent.write)
	}
	a.events = appendBounded(a.events, e)
	switch w := a.write; e.Kind {
	case Commanded:
		t.commanded(e)
	case Loaded:
		t.give(e, e.Key, e.Entry, nil)
	case Drafted:
		t.drafted(e)
	case Wrote:
		t.wrote(e)
	case Received:
		t.received(e)
	case Heard:
		t.heard(e)
	case Sent, Started:
		w = a.ownWrite()
		w.handedOff = w.handedOff || w.commit != nil
	case Returned:
		w = a.ownWrite()
		if w.returned = cmp.Or(w.returned, e); e.Failed {
			w.failed = e
		}
	case Dropped:
		if w != nil {
			w.dropped = e
		}
	default:
	}
}

func (t *Tracer) history(of item) *history {
	if t.histories[of] == nil {
		t.histories[of] = new(history)
	}
	return t.histories[of]
}

func (t *Tracer) version(key strategies.Key, number uint64) *version {
	name := versionKey{itemOf(key), number}
	v := t.versions[name]
	if v == nil {
		v = new(version)
		t.versions[name] = v
	}
	v.used = t.seq
	return v
}

// give records that the event's actor now has a value.
func (t *Tracer) give(e *Event, key strategies.Key, entry strategies.Entry, from *hop) {
	h := &hop{e, entry.Version, from}
	e.Actor.got = appendBounded(e.Actor.got, h)
	if entry.Version != 0 && (e.Kind == Loaded || e.Kind == Commanded) {
		v := t.version(key, entry.Version)
		v.onInstance = replace(v.onInstance, h, onInstance(e.Actor.Instance))
	}
}

func (t *Tracer) commanded(e *Event) {
	a, key := e.Actor, e.Command.Key
	if !holdsValue(key) {
		return
	}
	if w := a.ownWrite(); e.changesValue() {
		w.invalidations = appendBounded(w.invalidations, e)
	}
	if found := e.Reply.Entry; found.Has && found.Version != 0 {
		t.give(e, key, found, find(t.version(key, found.Version).stored, storedAt(key)))
	}
	if put := e.Command.Put.Entry; e.Command.Op == fakeredis.OpPut && e.Reply.OK && put.Version != 0 {
		v := t.version(key, put.Version)
		v.stored = replace(v.stored, &hop{e, put.Version, a.source(put.Version, key.Part)}, storedAt(key))
	}
}

func (t *Tracer) drafted(e *Event) {
	w, h := e.Actor.ownWrite(), t.history(itemOf(e.Key))
	w.draft, w.part = e.Entry.Version, e.Change.Part
	h.changes = append(h.changes, change{0, w})
	t.give(e, e.Key, e.Entry, nil)
}

func (t *Tracer) wrote(e *Event) {
	if e.Failed || !e.Change.Committed {
		return
	}
	w, h := e.Actor.ownWrite(), t.history(itemOf(e.Key))
	if w.commit, w.part = e, e.Change.Part; w.actor.Role != Writer || w.returned != nil {
		w.returned = e
	}
	w.handedOff = w.handedOff || e.Text != "" || t.policy.FollowsLog
	h.changes = slices.DeleteFunc(h.changes, func(c change) bool { return c.write == w && c.version == 0 })
	// A commit settles the drafts that returned ahead of it.
	for i := len(h.changes) - 1; i >= 0 && e.Draft != 0; i-- {
		if c := &h.changes[i]; c.version == 0 && c.draft <= e.Draft && c.returned != nil {
			c.version, c.commit = e.Entry.Version, e
		}
	}
	h.changes = append(h.changes, change{e.Entry.Version, w})
	if e.Page != 0 {
		page := t.history(item{e.Page, strategies.SpacePage})
		page.changes = append(page.changes, change{e.PageVersion, w})
	}
	t.give(e, e.Key, e.Entry, nil)
}

func (t *Tracer) received(e *Event) {
	var from *hop
	for _, c := range slices.Backward(t.history(itemOf(e.Key)).changes) {
		if c.version == e.Entry.Version {
			e.Actor.workFor(c.write)
			from = &hop{c.commit, c.version, nil}
			break
		}
	}
	t.give(e, e.Key, e.Entry, from)
}

func (t *Tracer) heard(e *Event) {
	of, instance := itemOf(e.Key), e.Actor.Instance
	if h := t.histories[of]; h != nil {
		if h.heard == nil {
			h.heard = map[int]*Event{}
		}
		h.heard[instance] = e
	}
	t.listening = slices.DeleteFunc(t.listening, func(f *Finding) bool {
		awaited := itemOf(f.Key) == of && f.Instance == instance
		// After a later commit, the notice may be that one's, and the awaited one lost.
		if w := f.write; awaited && w != nil && w.commit != nil && (e.Committed.Version == w.commit.Entry.Version || e.Committed.Version == w.commit.PageVersion) {
			f.lateNotice = e
		}
		return awaited
	})
}

// outdater returns the first write to return of those that outdated a version of a part, or nil.
func (t *Tracer) outdater(name versionKey, part uint8) (first *write) {
	h, v := t.histories[name.item], t.versions[name]
	if v != nil && v.outdatedBy[part] != nil {
		return v.outdatedBy[part]
	}
	if h == nil {
		return nil
	}
	for _, c := range slices.Backward(h.changes) {
		if c.draft == name.version || c.version != 0 && c.version <= name.version && name.version < strategies.FirstDraft {
			break
		}
		if c.returned != nil && (part == 0 || c.part == 0 || c.part == part) && (first == nil || c.returned.Seq < first.returned.Seq) {
			first = c.write
		}
	}
	if v != nil && first != nil {
		if v.outdatedBy == nil {
			v.outdatedBy = map[uint8]*write{}
		}
		v.outdatedBy[part] = first
	}
	return first
}
