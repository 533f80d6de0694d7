package explore

import (
	"cmp"
	"slices"

	"example.com/cachelab/internal/story"
	"example.com/cachelab/strategies"
)

// A state is a moment in a schedule. What its slices lead to is shared, and never changed.
type state struct {
	redis     *redisNode
	truth     *truthNode
	procs     []proc // the requests in order, then the others by id
	instances []instance
	queue     []queued
	zone      *zone // if pauses are bounded
	spent     set   // of faults
	// lastRead means that all was quiet, and one more read is finding out what is left.
	lastRead bool

	// The rest follows from the step that led here, and is not in the key.
	quiet    bool
	violated set
	// moving must go on before anything else happens. opening has begun, and done nothing that others could see.
	moving, opening *actor
	// hearing, unless zero, is one more than an instance that has heard a notice, and must use its memory next.
	hearing int
	// cut says why the schedule can't be followed further.
	cut string
}

// A proc is an actor that has yet to end.
type proc struct {
	*actor
	at *position
	// reply, if set, is on its way to the process.
	reply *reply
	// overtaken means that a write has taken a step since the process's last command.
	overtaken bool
}

func (p *proc) waitsFor(kind callKind) bool { return p.reply == nil && p.at.call.kind == kind }

func (p *proc) id() hash {
	if p.reply == nil {
		return p.at.id
	}
	return p.reply.id.with(p.at.id) // the other way round is the id of where the reply leads
}

type instance struct {
	memory  *memory
	log     *log
	notices []*notice
	jobsRun uint64 // a bit for each that runs only once
	crashed bool
}

type notice struct {
	id hash
	strategies.Notice
}

type message struct {
	id hash
	envelope
}

type envelope struct {
	topic string
	strategies.Message
}

type queued struct {
	*message
	// late means that it has lost its place in the queue's order.
	late bool
	// With bounded pauses, a message waits out its delay, and has a number that no other has.
	wait   timer
	number int
}

// isStable reports whether the state is between two steps, and not within one.
func (s *state) isStable() bool { return s.moving == nil && s.hearing == 0 }

func (s *state) copyFrom(other *state) {
	procs, instances, queue := s.procs[:0], s.instances[:0], s.queue[:0]
	*s = *other
	procs, instances, queue = append(procs, other.procs...), append(instances, other.instances...), append(queue, other.queue...)
	s.procs, s.instances, s.queue = procs, instances, queue
}

func (s *state) clone() *state {
	c := new(state)
	c.copyFrom(s)
	return c
}

// key is the same for states that have the same futures.
func (w *world) key(s *state) hash {
	h := s.redis.id.with(s.truth.id).with(hash(s.spent)<<1 | bit(s.lastRead))
	var inUse uint64
	for i := range s.procs {
		h, inUse = h.with(s.procs[i].id()+bit(s.procs[i].overtaken)), inUse|1<<s.procs[i].instance
	}
	var retired hash
	for i := range s.instances {
		in := &s.instances[i]
		if inUse&(1<<i) == 0 && len(in.notices) == 0 && w.mayRetire(i) {
			retired += w.legacy(s, i)
			continue
		}
		h = h.with(in.memory.id + hash(in.jobsRun)<<1 + bit(in.crashed))
		for _, n := range in.notices {
			h = h.with(n.id)
		}
	}
	h = h.with(retired)
	for _, m := range s.queue {
		h = h.with(m.id + bit(m.late) + hash(m.number)<<1).with(hash(m.wait.least))
	}
	if s.zone != nil {
		h = h.with(s.zone.id())
	}
	return h
}

func (s *state) find(who *actor) *proc {
	for i := range s.procs {
		if s.procs[i].actor == who {
			return &s.procs[i]
		}
	}
	return nil
}

func (s *state) has(matches func(*proc) bool) bool {
	for i := range s.procs {
		if matches(&s.procs[i]) {
			return true
		}
	}
	return false
}

func (s *state) add(p proc) {
	at, _ := slices.BinarySearchFunc(s.procs, p, func(a, b proc) int { return cmp.Compare(a.rank(), b.rank()) })
	s.procs = slices.Insert(s.procs, at, p)
}

func (a *actor) rank() hash {
	if a.isRequest() {
		return hash(a.request)
	}
	return a.id | 1<<63
}

func (s *state) remove(matches func(proc) bool) { s.procs = slices.DeleteFunc(s.procs, matches) }

func started(p *proc) bool   { return !p.waitsFor(arriving) }
func consuming(p *proc) bool { return p.role == story.Consumer }

// inTransit reports whether a message, a notice or a commit is still on its way.
func (s *state) inTransit() bool {
	return len(s.queue) > 0 || s.truth.view.lagging || slices.ContainsFunc(s.instances, func(in instance) bool { return len(in.notices) > 0 })
}
