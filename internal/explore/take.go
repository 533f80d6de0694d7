package explore

import (
	"slices"

	"example.com/cachelab/internal/story"
	"example.com/cachelab/strategies"
)

// take carries an action out, with all that follows at once.
func (w *world) take(s *state, a action) {
	if s.quiet, s.hearing = false, 0; s.zone != nil && s.moving == nil {
		s.zone = s.zone.after(w.endsTimer(s, a))
	}
	switch a.kind {
	case proceed:
		w.proceed(s, s.procs[a.of].actor, a.variant)
	case deliver:
		w.deliver(s, a.of, a.variant == faulty)
	case ripen:
		s.queue[a.of].wait = timer{}
	case holdBack:
		s.queue[a.of].late, s.spent = true, s.spent|reorder
	case hearFirst:
		s.hearing = 1 + a.of
		fallthrough
	case notify:
		w.notify(s, a.of, a.variant)
	case runJob:
		w.open(s, w.launchJob(s, a.of, a.variant))
	case readLast:
		s.remove(func(proc) bool { return true })
		s.lastRead = true
		w.proceed(s, w.launch(s, hash(a.of).withText("last read"), actor{role: story.Reader, instance: a.of, request: 2 * MostRequests}), 0)
	case crashOne:
		w.crash(s, a.of)
	case replicate:
		w.ask(s, truthInput{move: replicating})
		w.narrator.replicated(s)
	case endHold:
		w.meddle(s, evicting, s.redis.view[a.of].Key, "the tombstone on %s expires")
	case expireLock:
		s.spent |= lockExpiry
		w.meddle(s, expiringToken, s.redis.view[a.of].Key, "the token in %s expires")
	case evictKey:
		s.spent |= evict
		w.meddle(s, evicting, s.redis.view[a.of].Key, "%s is evicted")
	}
	w.settle(s)
	if w.sought.has(singleLoad) {
		checkLoads(s)
	}
	if s.zone != nil && s.moving == nil {
		s.zone = s.zone.arrange(w.timers(s))
	}
}

func (w *world) launchJob(s *state, instance, n int) *actor {
	if w.stack.Jobs[n].Every == 0 {
		s.instances[instance].jobsRun |= 1 << n
	}
	return w.launch(s, hash(instance).withInt(n).with(hash(story.Job)), actor{role: story.Job, instance: instance, job: n})
}

func (w *world) deliver(s *state, i int, twice bool) {
	m := s.queue[i]
	if s.queue = slices.Delete(s.queue, i, i+1); twice {
		s.spent |= duplicate
		w.enqueue(s, queued{message: m.message, late: true})
	}
	who := w.launch(s, m.id, actor{role: story.Consumer, message: m.message})
	w.narrator.received(s, who, m)
	w.open(s, who)
}

func (w *world) enqueue(s *state, m queued) {
	for w.MaxPause > 0 && slices.ContainsFunc(s.queue, func(other queued) bool { return other.number == m.number }) {
		m.number++
	}
	// Late messages have no order, so they are kept in one that doesn't depend on their history.
	at := len(s.queue)
	if m.late {
		for at = 0; at < len(s.queue) && s.queue[at].late && s.queue[at].id < m.id; {
			at++
		}
	}
	s.queue = slices.Insert(s.queue, at, m)
}

// notify has an instance hear its next notice, or miss it. One that was cut off will hear that it was.
func (w *world) notify(s *state, instance, variant int) {
	in := &s.instances[instance]
	heard := in.notices[0]
	switch in.notices = in.notices[1:]; variant {
	case faulty:
		s.spent |= disconnect
		in.notices = append([]*notice{w.notice(strategies.Notice{Channel: strategies.ChannelReconnected})}, in.notices...)
	case unsaid:
		s.spent |= lostNotice
	default:
		w.advance(s, w.launch(s, heard.id.withInt(instance), actor{role: story.Listener, instance: instance, notice: heard}))
	}
	w.narrator.heard(s, instance, heard, variant != 0)
}

// crash restarts an instance. Requests that have yet to arrive find it up again.
func (w *world) crash(s *state, index int) {
	s.spent |= crash
	var killed []proc
	s.remove(func(p proc) bool {
		dies := p.instance == index && started(&p)
		if dies {
			killed = append(killed, p)
		}
		return dies
	})
	s.instances[index] = instance{memory: w.blank[index], jobsRun: s.instances[index].jobsRun, crashed: true}
	w.ask(s, truthInput{move: crashing, n: uint64(index)})
	for _, p := range killed {
		if p.role == story.Consumer {
			w.enqueue(s, queued{message: p.message, late: true})
		}
	}
	w.narrator.crashed(s, index, killed)
	for n := range w.stack.Start {
		w.startUp(s, index, n)
	}
}
