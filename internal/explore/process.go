package explore

import (
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/strategies"
)

// An actor is a process: a request, or a piece of background work.
type actor struct {
	id       hash
	role     story.Role
	instance int
	// root is the actor that began it all, which may be this one.
	root, parent *actor
	start        *position

	request int                                       // of a reader or a writer: its number in the scene
	job     int                                       // of a job
	message *message                                  // of a consumer
	notice  *notice                                   // of a listener
	setUp   func(*strategies.Stack, *strategies.Call) // if it stands outside the strategy
	starts  int                                       // unless zero, which of the stack's Start steps it runs, from 1
	task    hash                                      // of a task: the deed that made it
}

func (a *actor) isRequest() bool { return a.role == story.Reader || a.role == story.Writer }

type callKind uint8

const (
	ended callKind = iota
	arriving
	commanding
	loading
	writing
	scanning
	listing   // a table's oldest messages
	replacing // some of them
	sending
	awaiting
	// These change nothing, and only take time.
	sleeping
	beginning
	ranking
	// These take no time.
	choosing
	drafting
)

func (k callKind) onlyTakesTime() bool { return k >= sleeping && k <= ranking }
func (k callKind) isInstant() bool     { return k >= choosing }

// A call is what a process waits for, or how it ended.
type call struct {
	kind    callKind
	command fakeredis.Command

	key             strategies.Key
	primary, gaveUp bool
	write           strategies.Write
	upTo            uint64
	messages        []strategies.Message
	topic           string
	delay           time.Duration
	// n is a limit, a signal's number, or how many choices there are.
	n int

	answer strategies.Entry
	parts  []uint64
	facts  strategies.Facts
	failed bool
}

// A reply ends a wait.
type reply struct {
	id       hash
	redis    fakeredis.Reply
	entry    strategies.Entry
	change   strategies.Change
	ids      []int64
	messages []strategies.Message
	err      error
	took     time.Duration
	n        int
}

func (r reply) sealed() *reply {
	r.id = fingerprint(&r)
	return &r
}

var emptyReply = reply{}.sealed()

type deedKind uint8

const (
	spawned deedKind = iota
	broadcast
	abandoned
)

// A deed is something that a process does to the world without waiting.
type deed struct {
	kind deedKind
	// n is which of the process's tasks it is, a signal's number, or a draft.
	n     uint64
	delay time.Duration
}

// A position is a point in a process's history. Its id covers all that the process has seen.
type position struct {
	id, callID hash
	call       call
	depth      int // in steps, those of the actors that started it included
	// On the way here the process did the deeds, and used some memory.
	deeds []deed
	used  footprint

	// next has the steps that use no memory, by reply; nil marks one that does.
	// Those are in nextWith, by reply and memory.
	next, nextWith table[*stride]
}

// A stride is one step of a process, from a reply to its next call.
type stride struct {
	to *position
	// memory is the instance's afterwards, or nil if the step used none.
	memory        *memory
	used, changed footprint
}

// A log lists the steps taken on an instance, the latest first.
type log struct {
	earlier *log
	actor   *actor
	reply   *reply
	to      *position
}

// mostSteps stops a process that would go on for ever.
const mostSteps = 400

// stride returns the step that a process takes with its reply, on its instance as that now is.
func (w *world) stride(s *state, p *proc) *stride {
	in := &s.instances[p.instance]
	st, known := p.at.next.get(p.reply.id)
	if known && st == nil {
		st, _ = p.at.nextWith.get(p.reply.id.with(in.memory.id))
	}
	if st != nil && !w.pruning.noMemory {
		return st
	}
	st = w.learn(in, p)
	if w.strides++; st.used == 0 {
		p.at.next.set(p.reply.id, st)
	} else {
		p.at.next.set(p.reply.id, nil)
		p.at.nextWith.set(p.reply.id.with(in.memory.id), st)
	}
	return st
}

func (w *world) learn(in *instance, p *proc) *stride {
	live := w.replay(p.instance, in.log)
	defer live.close()
	var stillUsed footprint
	if p.at.call.kind.isInstant() { // which is no wait, so the process may go on with what it has of memory
		stillUsed = p.at.used
	}
	to := live.resume(p.actor, p.reply, stillUsed)
	to.id, to.depth = p.at.id.with(p.reply.id), p.at.depth+1
	st := &stride{used: to.used}
	if st.used != 0 {
		var seen bool
		if st.memory, seen = live.look(); !seen {
			// All that is known of it is the order of access.
			for i := range st.memory.parts {
				st.memory.parts[i] = in.memory.id.with(to.id)
			}
			st.memory.seal()
		}
		st.changed = st.memory.changedSince(in.memory) | st.used&signalsPart
		st.used |= st.changed
		to.id = to.id.with(in.memory.seenThrough(st.used))
	}
	old := w.positions[to.id]
	if old != nil && old.callID != to.callID {
		panic(failure{errUnrepeatable})
	}
	if st.to = old; old == nil || w.pruning.noMemory {
		st.to, w.positions[to.id] = to, to
	}
	return st
}
