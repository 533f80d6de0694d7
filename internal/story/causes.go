package story

import (
	"cmp"
	"slices"
	"time"

	"example.com/cachelab/strategies"
)

// A Cause is why a read was stale.
type Cause string

// The causes.
const (
	LateFill    Cause = "late fill"
	LostDelete  Cause = "lost delete"
	OnItsWay    Cause = "invalidation still on its way"
	ReplicaLag  Cause = "replica lag"
	LocalCopy   Cause = "local copy"
	OnPurpose   Cause = "served stale on purpose"
	SharedLoad  Cause = "shared load"
	Bypassed    Cause = "write bypassed the app"
	Uncommitted Cause = "write not in the database"
	Filtered    Cause = "filter lacks the row"
)

// Causes lists them all.
var Causes = []Cause{LateFill, LostDelete, OnItsWay, ReplicaLag, LocalCopy, OnPurpose, SharedLoad, Bypassed, Uncommitted, Filtered}

// A Suspect is an old value that a read was given, or that a cache holds.
type Suspect struct {
	// Answer is the read's last event, or nil if nobody has read the value.
	Answer *Event
	// Key is where Redis has the value, or would. Part is what the reader wanted, or zero for the whole.
	Key   strategies.Key
	Part  uint8
	Entry strategies.Entry
	// Local means that it is in the Instance's own cache, and InRedis that Redis has it as well.
	Local, InRedis bool
	Instance       int
	// Began and Age are those of a read in a simulated run.
	Began, Age time.Duration
}

// A Finding says how a Suspect came about.
type Finding struct {
	Suspect
	Cause Cause

	// write outdated the value. It is nil if that was before the run, or if none did.
	write *write
	// last is the value's latest move, and fill its move into Redis. Either may be unknown.
	last, fill *hop
	// invalidation is the write's command that the cause is about.
	invalidation       *Event
	notice, lateNotice *Event
	shared             bool // last was another actor's
}

// Blame finds the cause, from the events so far.
func (t *Tracer) Blame(s Suspect) *Finding {
	f := &Finding{Suspect: s}
	v := t.version(s.Key, s.Entry.Version)
	f.write = t.outdater(versionKey{itemOf(s.Key), s.Entry.Version}, s.Part)
	var facts strategies.Facts
	if s.Answer != nil {
		facts, f.last = s.Answer.Facts, s.Answer.Actor.source(s.Entry.Version, s.Key.Part)
	}
	if f.last == nil && (s.Answer != nil || s.Local) {
		f.last, f.shared = find(v.onInstance, onInstance(s.Instance)), true
	}
	if h := t.histories[itemOf(s.Key)]; s.Local && h != nil {
		f.notice = h.heard[s.Instance]
	}
	switch {
	case facts.Has(strategies.Filtered):
		f.Cause, f.last = Filtered, nil
	case s.Entry.Marked || facts.Has(strategies.Spared) || s.Entry.Version == 0:
		f.Cause = OnPurpose
	case s.Local && !s.InRedis:
		f.Cause = LocalCopy
	case s.Local || f.last == nil:
		f.fill = find(v.stored, storedAt(s.Key))
		f.Cause = t.blameRedis(f, s.Key, t.seq+1)
	case f.shared && f.write != nil && f.last.Seq < f.write.returned.Seq && !f.readsLagging(f.last):
		f.Cause = SharedLoad
	case f.last.Kind == Commanded:
		f.fill = f.last.from
		f.Cause = t.blameRedis(f, f.last.Command.Key, f.last.Seq)
	case f.last.Replica:
		f.Cause = ReplicaLag
	default:
		f.Cause = Uncommitted
	}
	return f
}

// readsLagging reports whether the hop read from a replica what the primary no longer had.
func (f *Finding) readsLagging(h *hop) bool {
	return h.Replica && f.write != nil && f.write.commit != nil && h.Seq > f.write.commit.Seq
}

// blameRedis says why a key held the value at some point in the order of events.
func (t *Tracer) blameRedis(f *Finding, key strategies.Key, when uint64) Cause {
	byDesign := t.policy.Keeps || t.policy.ForgetsPages && itemOf(key).space == strategies.SpacePage
	w := f.write
	switch {
	case w == nil && byDesign:
		return OnPurpose
	case w == nil:
		return Bypassed
	}
	var landed, failed *Event
	for _, e := range w.invalidations {
		if e.Command.Key == key && e.Seq < when && e.Reply.Err == nil {
			landed = e
		} else if e.Command.Key == key && e.Seq < when {
			failed = e
		}
	}
	if f.fill != nil {
		switch load := f.fill.origin(); {
		case f.readsLagging(load):
			return ReplicaLag
		case load.Kind == Loaded && !load.Replica && load.Seq > w.returned.Seq:
			return Uncommitted
		case landed != nil && landed.Seq < f.fill.Seq && (failed == nil || failed.Seq < f.fill.Seq):
			f.invalidation = landed
			return LateFill
		}
	}
	switch f.invalidation = cmp.Or(failed, landed); {
	case byDesign:
		return OnPurpose
	case f.invalidation == nil && w.dropped == nil && w.handedOff:
		return OnItsWay
	case w.actor.Role == External && !w.handedOff:
		return Bypassed
	}
	return LostDelete
}

// Keep asks the tracer to go on noting, for a finding that may be drawn, when its instance hears of the write.
func (t *Tracer) Keep(f *Finding) {
	if f.Local {
		t.listening = append(slices.DeleteFunc(t.listening, func(old *Finding) bool { return old.Cause == f.Cause }), f)
	}
}
