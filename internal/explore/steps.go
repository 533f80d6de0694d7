package explore

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/strategies"
)

// This file moves processes on. A call's effect and its reply are two steps only if the
// process then uses its instance's memory. Otherwise nobody can tell when the reply came,
// except the judge, for whom the sooner a request ends the more the others owe it.

// proceed gives a process its reply or, if it has none yet, gives its call its effect.
func (w *world) proceed(s *state, who *actor, variant int) {
	p := s.find(who)
	kind := p.at.call.kind
	s.moving = nil
	if p.reply != nil {
		w.advance(s, who)
		return
	}
	if kind != choosing && (kind != commanding || !w.isTimeless(&p.at.call)) {
		s.opening = nil
	}
	switch p.reply = w.effect(s, p, variant); {
	case kind == arriving:
		w.open(s, who)
	case kind.isInstant() && (p.at.used != 0 || s.opening == who):
		w.advance(s, who)
	}
}

// open runs a new process up to its first call. Until that has its effect, the process might as well not have begun.
func (w *world) open(s *state, who *actor) {
	if !w.pruning.noShortcuts && (w.MaxPause == 0 || who.role != story.Consumer) {
		s.opening = who
	}
	w.advance(s, who)
}

// settle takes the steps whose time makes no difference, and finds whether a process must go on at once.
func (w *world) settle(s *state) {
	for i := 0; i < len(s.procs) && s.moving == nil && s.cut == "" && !w.pruning.noShortcuts; i++ {
		p := &s.procs[i]
		if p.reply == nil && w.isTimeless(&p.at.call) {
			w.proceed(s, p.actor, 0)
		}
		if p.reply != nil && w.mayHurry(s, p) {
			w.advance(s, p.actor)
			i = -1
		}
	}
	if s.moving != nil || s.opening == nil {
		return
	}
	// A load is seen while it waits, by checkLoads.
	if p := s.find(s.opening); p != nil && p.reply == nil && p.at.call.kind < awaiting && p.at.call.kind != loading {
		s.moving = s.opening
	} else {
		s.opening = nil
	}
}

// advance gives a process its reply, and runs it up to its next call.
func (w *world) advance(s *state, who *actor) {
	p, in := s.find(who), &s.instances[who.instance]
	st, before := w.stride(s, p), in.memory
	to := st.to
	in.log = &log{in.log, who, p.reply, to}
	p.at, p.reply = to, nil
	if w.observe(who, st); st.memory != nil {
		in.memory = st.memory
		w.narrator.remembered(s, who, before)
	}
	if s.hearing == 1+who.instance && who.notice == nil {
		s.hearing = 0
	}
	if s.opening != nil && (to.deeds != nil || !w.isPrivate(s, who, st.used)) {
		s.opening = nil
	}
	if to.call.kind.isInstant() {
		s.moving = who
	}
	if to.depth > mostSteps {
		s.cut = fmt.Sprintf("a process took more than %d steps", mostSteps)
	}
	w.commitDeeds(s, who, to)
	if to.call.kind == ended {
		w.end(s, who, to)
	}
}

func (w *world) commitDeeds(s *state, who *actor, at *position) {
	tasks := 0
	for _, d := range at.deeds {
		switch d.kind {
		case spawned:
			start := position{depth: at.depth}
			if d.delay > 0 {
				start.call = call{kind: sleeping, delay: d.delay}
			}
			key := at.id.withInt(tasks)
			tasks++
			w.launch(s, key, actor{id: who.id.with(hash(d.n)), role: story.Task, instance: who.instance, parent: who, task: key, start: &start})
			w.narrator.started(s, who, d.delay)
		case broadcast:
			for i := range s.procs {
				// The sleeper may go on to read whatever the waker wrote, so it has seen all that the waker has.
				if p := &s.procs[i]; p.instance == who.instance && p.waitsFor(awaiting) && p.at.call.n == int(d.n) && p.actor != who {
					p.reply = &reply{id: at.id}
				}
			}
		case abandoned:
			w.ask(s, truthInput{move: abandoning, n: d.n})
		}
	}
}

func (w *world) end(s *state, who *actor, at *position) {
	s.remove(func(p proc) bool { return p.actor == who })
	c := &at.call
	if who.role == story.Consumer && c.failed {
		w.enqueue(s, queued{message: who.message, late: true})
	}
	if !who.isRequest() {
		return
	}
	out := w.ask(s, w.about(s, who, at))
	if s.lastRead && !c.failed && !c.answer.Marked && !c.facts.Has(strategies.Degraded) && (out.violated.has(fresh) || s.truth.view.differs(c.answer)) {
		s.violated |= converges
	}
	w.narrator.ended(s, who, c, out)
}

func (w *world) about(s *state, who *actor, at *position) truthInput {
	return truthInput{actor: who, call: &at.call, callID: at.callID, sought: w.judged(s, who)}
}

// ask moves the database and the judge on.
func (w *world) ask(s *state, in truthInput) *truthOutput {
	id := in.callID.with(hash(in.move)<<16 | hash(in.sought)).with(hash(in.n))
	if c := in.call; c != nil && (c.kind == arriving || c.kind == ended || c.kind == writing || c.kind == drafting) {
		id = id.with(in.actor.id)
	}
	out := w.truth.step(&s.truth, id, in)
	if s.violated |= out.violated; out.reply.id == 0 {
		out.reply = out.reply.sealed()
	}
	return out
}

func (w *world) effect(s *state, p *proc, variant int) (r *reply) {
	switch c := &p.at.call; c.kind {
	case commanding:
		r = w.command(s, p, variant)
	case choosing:
		if r = w.choice(variant); c.n > mostChoices && variant > 0 {
			s.cut = fmt.Sprintf("a mechanism chooses among more than %d", mostChoices)
		}
	case sending:
		for _, m := range c.messages {
			sent := queued{message: w.message(envelope{c.topic, m})}
			if w.MaxPause > 0 {
				sent.wait = timer{least: c.delay, most: c.delay}
			}
			w.enqueue(s, sent)
		}
		r = emptyReply
	case sleeping, beginning, ranking:
		r = emptyReply
	default:
		r = w.query(s, p, variant)
	}
	w.narrator.called(s, p, r)
	return r
}

func (w *world) query(s *state, p *proc, variant int) *reply {
	in := w.about(s, p.actor, p.at)
	if variant == faulty {
		in.move, s.spent = failingWrite, s.spent|failedWrite
	}
	out := w.ask(s, in)
	if out.news != nil {
		if w.overtake(s); w.stack.Follows != "" {
			w.enqueue(s, queued{message: w.message(envelope{w.stack.Follows, *out.news})})
		}
	}
	if variant == slow {
		return &reply{id: out.reply.id.with(slow), entry: out.reply.entry, took: cmp.Or(w.MaxPause, time.Hour)}
	}
	return out.reply
}

var lostReply = reply{redis: fakeredis.Reply{Err: fmt.Errorf("the command failed: Redis is %w", strategies.ErrUnavailable)}}.sealed()

func (w *world) command(s *state, p *proc, variant int) *reply {
	cmd := &p.at.call.command
	switch variant {
	case faulty:
		s.spent |= lostDelete
		return lostReply
	case aged:
		w.meddle(s, ageing, cmd.Key, "%s becomes due")
	}
	in := redisInput{key: cmd.Key, command: cmd, sender: p.root.id, tracker: -1}
	id := p.at.callID
	if cmd.Op != fakeredis.OpGet {
		id = id.with(in.sender)
	} else if w.stack.Tracks {
		in.tracker, id = p.instance, id.withInt(p.instance)
	}
	out := w.inRedis(s, id, in)
	if out.stole {
		s.violated |= ownerRelease
	}
	switch {
	case cmd.Op == fakeredis.OpPublish && len(w.stack.Listen) > 0:
		sent := w.notice(cmd.Notice)
		for i := range s.instances {
			s.instances[i].notices = append(slices.Clip(s.instances[i].notices), sent)
		}
	case cmd.Key.Space != strategies.SpaceRow:
	case cmd.Op == fakeredis.OpDrop && cmd.Drop.Hold > 0 && s.zone != nil:
		s.zone = s.zone.without(holdTimer(cmd.Key)) // the hold starts afresh
		fallthrough
	case cmd.Op == fakeredis.OpDrop, cmd.Op == fakeredis.OpPut && !loads(p):
		w.overtake(s)
	}
	p.overtaken = false
	return out.reply
}

// meddle does to a key what no command asked for.
func (w *world) meddle(s *state, move redisMove, key strategies.Key, words string) {
	w.inRedis(s, keyID(key).with(hash(move)), redisInput{move: move, key: key})
	w.narrator.inRedis(s, words, key)
}

func keyID(key strategies.Key) hash {
	return hash(key.ID).with(hash(key.Space)<<16 | hash(key.Copy)<<8 | hash(key.Part))
}

func (w *world) inRedis(s *state, id hash, in redisInput) *redisOutput {
	before := s.redis
	out := w.redis.step(&s.redis, id, in)
	w.seen.filterChanges = w.seen.filterChanges || in.key.Space == strategies.SpaceFilter && s.redis.id != before.id
	for _, i := range out.told {
		s.instances[i].notices = append(slices.Clip(s.instances[i].notices), w.notice(strategies.Notice{Channel: strategies.ChannelTracking, Key: in.key}))
	}
	return out
}
