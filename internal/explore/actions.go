package explore

import (
	"slices"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/story"
)

type actionKind uint8

const (
	proceed    actionKind = iota // of a process
	deliver                      // of a message
	ripen                        // its delay ends
	holdBack                     // it loses its place
	notify                       // of an instance
	hearFirst                    // likewise, as part of its next use of memory
	runJob                       // likewise; the variant is the job
	readLast                     // likewise
	crashOne                     // likewise
	replicate                    // of the oldest commit
	endHold                      // of a key
	expireLock                   // likewise
	evictKey                     // likewise
)

// An action is something that can happen next.
type action struct {
	kind actionKind
	// of is the place in the state of what it happens to.
	of int
	// variant is zero for the usual outcome. Otherwise it is a choice, or one of those below.
	variant int
}

const (
	faulty = 1 + iota
	aged   // of a GET
	slow   // of a load, for a mechanism that may look at how long it took
	unsaid // of a notice that is lost without a word
)

// mostChoices is the widest Choose that is tried in full.
const mostChoices = 256

func (w *world) may(s *state, fault set) bool { return (w.faults &^ s.spent).has(fault) && !s.lastRead }

// actions appends all that can happen in a state. Faults come last, so that a schedule has none that it doesn't need.
func (w *world) actions(list []action, s *state) []action {
	start := len(list)
	if s.moving != nil {
		return w.variants(list, s, slices.IndexFunc(s.procs, func(p proc) bool { return p.actor == s.moving }))
	}
	if s.lastRead && !s.has(func(p *proc) bool { return p.role == story.Reader }) {
		return list
	}
	if i := w.indifferent(s); i >= 0 && s.hearing == 0 {
		return w.notifications(list, s, notify, i)
	}
	for i := range s.procs {
		if p := &s.procs[i]; !p.waitsFor(awaiting) && !w.waitsItsTurn(s, i) {
			list = w.variants(list, s, i)
		}
	}
	list = w.deliveries(list, s)
	// Lazy notices are heard by themselves only when nothing else is under way, one instance at a time.
	lastToHear := len(s.queue) == 0 && !s.has(func(p *proc) bool { return started(p) && !p.waitsFor(awaiting) })
	for i := range s.instances {
		if list = w.jobs(list, s, i); len(s.instances[i].notices) > 0 {
			if !w.hearsLazily() || lastToHear {
				list, lastToHear = w.notifications(list, s, notify, i), false
			}
			if w.hearsLazily() && slices.ContainsFunc(list[start:], func(a action) bool { return mayUseMemory(s, a, i) }) {
				list = w.notifications(list, s, hearFirst, i)
			}
		}
		// Instances differ only in their memory.
		if s.quiet && !s.lastRead && (i == w.instances-1 || i >= w.firstOwn && len(w.stack.Memories()) > 0) {
			list = append(list, action{kind: readLast, of: i})
		}
	}
	if s.hearing != 0 {
		return list[:start+len(slices.DeleteFunc(list[start:], func(a action) bool { return !mayUseMemory(s, a, s.hearing-1) }))]
	}
	list = w.mishaps(list, s)
	if s.zone == nil {
		return list
	}
	return list[:start+len(slices.DeleteFunc(list[start:], func(a action) bool { return !s.zone.allows(w.endsTimer(s, a)) }))]
}

// variants appends the ways in which a process can go on.
func (w *world) variants(list []action, s *state, i int) []action {
	p := &s.procs[i]
	list = append(list, action{proceed, i, 0})
	switch c := &p.at.call; {
	case p.reply != nil:
	case c.kind == choosing && c.n > mostChoices:
		list = append(list, action{proceed, i, c.n - 1})
	case c.kind == choosing:
		for n := 1; n < c.n; n++ {
			list = append(list, action{proceed, i, n})
		}
	case c.kind == writing && w.may(s, failedWrite), c.kind == commanding && invalidates(p) && w.may(s, lostDelete):
		list = append(list, action{proceed, i, faulty})
	case c.kind == loading && w.foreign && !s.lastRead:
		list = append(list, action{proceed, i, slow})
	// Only a reader of the entry can tell that its logical expiry has passed, so that happens just before a read.
	case c.kind == commanding && c.command.Op == fakeredis.OpGet && !s.lastRead && keyIn(s.redis.view, c.command.Key).Entry.FreshUntil > 0:
		list = append(list, action{proceed, i, aged})
	}
	return list
}

// invalidates reports whether a process's command is a delete, or else stores or announces a write.
func invalidates(p *proc) bool {
	cmd := &p.at.call.command
	return cmd.Op == fakeredis.OpDrop || !loads(p) && (cmd.Op == fakeredis.OpPut || cmd.Op == fakeredis.OpPublish)
}

// deliveries follows the simulated queue: a row's messages go to one consumer, in order.
func (w *world) deliveries(list []action, s *state) []action {
	for i, m := range s.queue {
		switch {
		case m.wait.least > 0:
			list = append(list, action{kind: ripen, of: i})
		case deliverable(s, i):
			if list = append(list, action{kind: deliver, of: i}); w.may(s, duplicate) {
				list = append(list, action{deliver, i, faulty})
			}
		}
		if !m.late && i < len(s.queue)-1 && w.may(s, reorder) {
			list = append(list, action{kind: holdBack, of: i})
		}
	}
	return list
}

func deliverable(s *state, i int) bool {
	first := slices.IndexFunc(s.queue, func(m queued) bool { return !m.late })
	return s.queue[i].wait.least == 0 && (i == first || s.queue[i].late) && !s.has(consuming)
}

func (w *world) notifications(list []action, s *state, kind actionKind, instance int) []action {
	if list = append(list, action{kind: kind, of: instance}); w.may(s, disconnect) {
		list = append(list, action{kind, instance, faulty})
	}
	if w.may(s, lostNotice) {
		list = append(list, action{kind, instance, unsaid})
	}
	return list
}

// mostOverlap is how many of a job's tasks may be running before its next turn has to wait.
const mostOverlap = 2

func (w *world) jobs(list []action, s *state, instance int) []action {
	for n, job := range w.stack.Jobs {
		if s.lastRead || !job.Everywhere && instance > 0 || s.instances[instance].jobsRun&(1<<n) != 0 {
			continue
		}
		tasks := 0
		for i := range s.procs {
			if p := &s.procs[i]; p.root.role == story.Job && p.root.job == n && p.instance == instance {
				if tasks++; p.role == story.Job {
					tasks = mostOverlap
				}
			}
		}
		if tasks < mostOverlap {
			list = append(list, action{runJob, instance, n})
		}
	}
	return list
}

// mishaps appends what the servers may do by themselves, and crashes.
func (w *world) mishaps(list []action, s *state) []action {
	if s.truth.view.lagging {
		list = append(list, action{kind: replicate})
	}
	for i := range s.redis.view {
		key := &s.redis.view[i]
		if key.Entry.Held {
			list = append(list, action{kind: endHold, of: i})
		}
		// If pauses have no bound, a tombstone may end at any step as it is.
		if w.may(s, evict) && (!key.Entry.Held || w.MaxPause > 0) {
			list = append(list, action{kind: evictKey, of: i})
		}
		if key.TokenLeft > 0 && w.may(s, lockExpiry) {
			list = append(list, action{kind: expireLock, of: i})
		}
	}
	for i := 0; i < w.instances && w.may(s, crash); i++ {
		if s.instances[i].memory.id != w.blank[i].id || s.has(func(p *proc) bool { return p.instance == i && started(p) }) {
			list = append(list, action{kind: crashOne, of: i})
		}
	}
	return list
}
