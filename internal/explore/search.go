package explore

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"example.com/cachelab/internal/schema"
)

// A trail lists the choices that led to a state, the latest first.
type trail struct {
	earlier *trail
	choice  int
}

func (t *trail) choices() (all []int) {
	for ; t != nil; t = t.earlier {
		all = append(all, t.choice)
	}
	slices.Reverse(all)
	return all
}

type reached struct {
	*state
	trail *trail
}

// A search goes through one scene, and adds what it finds to an answer.
type search struct {
	*world
	answer  *Answer
	visited table[struct{}]
	depth   int
	spare   []*state
	next    []reached
	// wasQuiet means that some schedule came to rest after every request.
	wasQuiet bool

	// These are stacks, with a part for each expand that is under way.
	trials  []*state
	pending []action
}

// searchScene starts again until it sees no habit that it had not assumed.
func searchScene(w *world, a *Answer) {
	for states, schedules := a.States, a.Schedules; ; w.assumed = w.seen {
		a.States, a.Schedules, w.sought = states, schedules, setOf(Properties, w.Properties...)
		x := &search{world: w, answer: a}
		if x.run(); w.readsClock {
			x.cutShort("a mechanism that is not built in reads the clock, and the search tries orders, not times")
		}
		if w.seen == w.assumed {
			return
		}
	}
}

func (x *search) run() {
	if x.allFound() || x.overBudget(0) {
		return
	}
	x.visit(x.first(), nil, x.assumed.number())
	for len(x.next) > 0 {
		level := x.next
		x.next = nil
		x.depth++
		for i, from := range level {
			if x.seen != x.assumed || i%256 == 0 && (x.allFound() || x.overBudget(len(level)-i)) {
				return
			}
			x.expand(from.state, from.trail, 0)
			level[i], x.spare = reached{}, append(x.spare, from.state)
		}
	}
	if x.seen == x.assumed && !x.wasQuiet && !x.allFound() {
		x.cutShort("a job always has more to do, so all is never quiet")
	}
}

// allFound leaves in question only the properties for which a shorter schedule may be to come.
func (x *search) allFound() bool {
	for p, v := range x.answer.Violations {
		if v.length <= x.depth || x.Quick {
			x.sought &^= setOf(Properties, p)
		}
	}
	return x.sought == 0
}

// What each thing that the search keeps takes, with the garbage collector's share.
const (
	bytesPerKey      = 48
	bytesPerState    = 700
	bytesPerActor    = 300
	bytesPerBound    = 16
	bytesPerPosition = 2200
	bytesPerMove     = 1800
)

func (x *search) overBudget(waiting int) bool {
	actors := x.scene.Readers + x.scene.Writers
	state := bytesPerState + bytesPerActor*actors
	if x.MaxPause > 0 {
		state += bytesPerBound * (2 + actors) * (2 + actors)
	}
	bytes := bytesPerKey*x.visited.count + state*(waiting+len(x.next)+len(x.spare)) + bytesPerPosition*x.strides + bytesPerMove*(x.redis.moves+x.truth.moves)
	switch {
	case x.watch.timeIsUp():
		x.cutShort("the search reached its limit of " + schema.FormatDuration(x.Timeout))
	case x.MaxStates > 0 && x.answer.States >= x.MaxStates:
		x.cutShort(fmt.Sprintf("the search reached its limit of %s states", humanize.Comma(x.MaxStates)))
	case x.MaxBytes > 0 && int64(bytes) > x.MaxBytes:
		x.cutShort(fmt.Sprintf("the search reached its limit of %s of memory", humanize.IBytes(uint64(x.MaxBytes))))
	default:
		return false
	}
	return true
}

func (x *search) cutShort(why string) { x.answer.CutShort = cmp.Or(x.answer.CutShort, why) }

// expand tries each action. One that leaves a process moving is not a step of its own, and is expanded at once.
func (x *search) expand(from *state, earlier *trail, nesting int) {
	if nesting == len(x.trials) {
		x.trials = append(x.trials, new(state))
	}
	s, start := x.trials[nesting], len(x.pending)
	x.pending = x.actions(x.pending, from)
	count := len(x.pending) - start
	if count == 0 {
		x.answer.Schedules++
	}
	for i := range count {
		s.copyFrom(from)
		if x.take(s, x.pending[start+i]); !s.isStable() && s.cut == "" {
			x.expand(s, &trail{earlier, i}, nesting+1)
		} else {
			x.visit(s, earlier, i)
		}
	}
	x.pending = x.pending[:start]
}

func (x *search) visit(s *state, earlier *trail, choice int) {
	key := x.key(s)
	_, known := x.visited.get(key)
	if known = known && !x.pruning.noMemory; !known && s.cut == "" {
		x.examine(s)
	}
	if known && !s.violated.has(x.sought) && s.cut == "" {
		x.answer.Schedules++
		return
	}
	here := &trail{earlier, choice}
	for i, p := range Properties {
		if old := x.answer.Violations[p]; (s.violated & x.sought).has(1<<i) && (old == nil || x.depth < old.length) {
			x.answer.Violations[p] = &Violation{Scene: x.scene, Choices: here.choices(), length: x.depth}
		}
	}
	if known || s.cut != "" {
		x.cutShort(s.cut)
		x.answer.Schedules++
		return
	}
	x.visited.set(key, struct{}{})
	x.answer.States++
	x.wasQuiet = x.wasQuiet || s.quiet && len(s.procs) == 0
	if s.violated = 0; s.quiet && x.atRest != nil {
		x.atRest(s)
	}
	if len(x.spare) == 0 {
		x.spare = append(x.spare, new(state))
	}
	kept := x.spare[len(x.spare)-1]
	kept.copyFrom(s)
	x.next, x.spare = append(x.next, reached{kept, here}), x.spare[:len(x.spare)-1]
}
