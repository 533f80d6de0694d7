package explore

import (
	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/story"
)

// This file says which orders need not be tried, because they differ only in steps that
// can't affect each other. Much depends on what ever changes, which isn't known beforehand.
// So a search assumes that nothing does, and starts again whenever it sees otherwise. If it
// ends without that, no schedule could have been the first to break the assumption.

// Habits are what a scene has been seen to do.
type habits struct {
	// changed has the memory that changes on instances with readers, with only writers, and with neither.
	changed [3]footprint
	// heard has the memory that Listen hooks use, or everyPart if they do more than use memory.
	heard         footprint
	filterChanges bool
}

func (h habits) number() int {
	return int(bit(h.filterChanges)) | int(h.changed[0])<<1 | int(h.heard)<<9 | int(h.changed[1])<<17 | int(h.changed[2])<<25
}

func habitsOf(n int) habits {
	return habits{[3]footprint{footprint(n >> 1), footprint(n >> 17), footprint(n >> 25)}, footprint(n >> 9), n&1 != 0}
}

// class returns an instance's place in habits.changed.
func (w *world) class(instance int) int {
	switch {
	case instance >= w.instanceOf(w.scene.Writers):
		return 0
	case instance >= w.firstOwn:
		return 1
	}
	return 2
}

// observe adds a step to the habits that have been seen.
func (w *world) observe(who *actor, st *stride) {
	w.seen.changed[w.class(who.instance)] |= st.changed
	if who.notice == nil {
		return
	}
	if w.seen.heard |= st.used; st.to.call.kind != ended || st.to.deeds != nil {
		w.seen.heard = everyPart
	}
}

// contested returns the memory of an instance that notices use, and that something changes.
func (w *world) contested(instance int) footprint {
	if w.assumed.heard == everyPart {
		return everyPart
	}
	return w.assumed.heard & w.assumed.changed[w.class(instance)]
}

// isPrivate reports whether a step that uses some memory has the same outcome whenever it is taken.
func (w *world) isPrivate(s *state, who *actor, used footprint) bool {
	if used&w.assumed.changed[w.class(who.instance)] == 0 {
		return true
	}
	return used&w.contested(who.instance) == 0 && !w.background[who.instance] &&
		!s.has(func(p *proc) bool { return p.instance == who.instance && p.actor != who && !p.waitsFor(awaiting) })
}

// mayHurry reports whether a process may as well have its reply now. With bounded pauses,
// that is not so if it then starts a clock, or frees the queue's consumer.
func (w *world) mayHurry(s *state, p *proc) bool {
	st := w.stride(s, p)
	next := st.to.call.kind
	startsClock := st.to.deeds != nil || next == sleeping || next.isInstant() || next == ended && p.role == story.Consumer
	return (w.MaxPause == 0 || !startsClock) && w.isPrivate(s, p.actor, st.used)
}

// isTimeless reports whether a call has the same outcome whenever it is made, and changes nothing.
func (w *world) isTimeless(c *call) bool {
	return w.MaxPause == 0 && (c.kind.onlyTakesTime() || c.kind == commanding && c.command.Op == fakeredis.OpFilterHas && !w.assumed.filterChanges)
}

// waitsItsTurn reports whether a request is just like the one before it, which has yet to arrive.
func (w *world) waitsItsTurn(s *state, i int) bool {
	return w.alike && i > 0 && !started(&s.procs[i]) && !started(&s.procs[i-1]) && s.procs[i].role == s.procs[i-1].role
}

// indifferent returns an instance that may as well hear its next notice now, or -1.
func (w *world) indifferent(s *state) int {
	for i := 0; i < w.instances && !w.pruning.noShortcuts; i++ {
		if len(s.instances[i].notices) > 0 && (w.contested(i) == 0 || !w.background[i] && !s.has(func(p *proc) bool { return p.instance == i })) {
			return i
		}
	}
	return -1
}

// hearsLazily reports whether a notice that only uses memory can wait until just before something else does.
func (w *world) hearsLazily() bool {
	return !w.pruning.noShortcuts && w.MaxPause == 0 && w.assumed.heard != everyPart
}

// mayUseMemory reports whether an action is one that an instance's notices could have waited for.
func mayUseMemory(s *state, a action, instance int) bool {
	switch a.kind {
	case proceed:
		p := &s.procs[a.of]
		return p.instance == instance && (p.reply != nil || !started(p))
	case deliver:
		return instance == 0
	case hearFirst, runJob:
		return a.of == instance
	default:
		return false
	}
}

// mayRetire reports whether an instance has nothing left to do once its requests have ended, but to hear notices.
func (w *world) mayRetire(instance int) bool {
	return w.alike && w.scene.Place == Apart && w.assumed.heard != everyPart && !w.background[instance]
}

// legacy stands for what a retired instance can still affect, which is the last read. Which instance it is makes no difference.
func (w *world) legacy(s *state, instance int) hash {
	if !w.sought.has(converges|fresh|monotonic) && (!w.sought.has(committed) || len(s.truth.view.drafts) == 0) {
		return 0
	}
	return s.instances[instance].memory.id.withInt(w.class(instance))
}

// judged returns what the judge must find out about a read. The less that is, the more states are alike.
func (w *world) judged(s *state, who *actor) set {
	switch {
	case who.role != story.Reader:
		return 0
	case s.lastRead:
		return fresh | monotonic | committed
	}
	return w.sought & (fresh | monotonic | committed)
}
