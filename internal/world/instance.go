package world

import (
	"slices"
	"time"

	"example.com/cachelab/internal/fakequeue"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// An instance is one app server.
type instance struct {
	index int
	// life is nil while it is down. Work that began in an earlier life keeps that one.
	life          *life
	downs, pauses int // the events that hold it so
	nextPrefix    strategies.Space
}

// A life is an instance from one start to the next: all that a restart loses.
type life struct {
	*strategies.Stack
	instance                     *instance
	pool                         *sim.Semaphore
	prefix                       strategies.Space
	tracker                      int
	opensWithGet, reloadsPlainly bool
	hasDoor                      bool
	running                      []bool // by job
}

func (in *instance) owner() sim.Owner { return sim.Owner(in.index + 1) }

func (l *life) over() bool { return l.instance.life != l }

func (w *world) newLife(in *instance) *life {
	stack := w.Strategy.Stack(in.index)
	l := &life{
		Stack: stack, instance: in, prefix: in.nextPrefix, tracker: -1, running: make([]bool, len(stack.Jobs)),
		opensWithGet: stack.OpensWithGet(), reloadsPlainly: stack.ReloadsPlainly() && w.config.App.DBPool == 0,
		hasDoor: len(stack.Door)+len(stack.Enter) > 0,
	}
	if stack.Tracks {
		l.tracker = in.index
	}
	if w.config.App.DBPool > 0 {
		l.pool = &sim.Semaphore{Free: w.config.App.DBPool}
	}
	return l
}

// anyLife asks every instance that is up, since a mechanism may install itself on only some, as in a canary release.
func (w *world) anyLife(is func(*life) bool) bool {
	return slices.ContainsFunc(w.up, func(in *instance) bool { return is(in.life) })
}

// takeDown stops new work coming to an instance. Without a crash, the work in flight finishes.
func (w *world) takeDown(in *instance, crashed bool) {
	in.downs++
	if crashed {
		w.kernel.Kill(in.owner())
		book(w.judge.Crashed(in.index), w.systemAccount())
	}
	if in.life == nil {
		return
	}
	if !crashed {
		w.runLastJobs(in.life)
	}
	in.life = nil
	w.up = slices.DeleteFunc(w.up, func(other *instance) bool { return other == in })
}

func (w *world) runLastJobs(l *life) {
	for i, job := range l.Jobs {
		if job.Everywhere {
			w.runJob(l, i)
		}
	}
}

func (w *world) bringUp(in *instance) {
	if in.downs--; in.downs > 0 || w.ended {
		return
	}
	in.life, w.up = w.newLife(in), append(w.up, in)
	for _, start := range in.life.Start {
		w.startSystemTask(task{life: in.life, step: start})
	}
}

// pick returns the instance for a uniformly random number, or nil if all are down.
func (w *world) pick(random uint32) *life {
	if len(w.up) == 0 {
		return nil
	}
	return w.up[uint64(random)*uint64(len(w.up))>>32].life
}

func (w *world) scheduleJobs() {
	for i, job := range w.instances[0].life.Jobs {
		if !job.Everywhere {
			w.repeat(job.First, job.Every, func() {
				if len(w.up) > 0 {
					w.runJob(w.up[0].life, i)
				}
			})
			continue
		}
		for _, in := range w.instances {
			// Real instances don't keep step with each other.
			w.repeat(job.First-job.Every*time.Duration(in.index)/time.Duration(len(w.instances)), job.Every, func() {
				if in.life != nil {
					w.runJob(in.life, i)
				}
			})
		}
	}
}

func (w *world) repeat(first, every time.Duration, fire func()) {
	var turn func()
	turn = func() {
		if w.ended {
			return
		}
		if fire(); every > 0 {
			w.kernel.At(w.kernel.Now()+every, turn)
		}
	}
	w.kernel.At(first, turn)
}

func (w *world) runJob(l *life, job int) {
	if !l.running[job] {
		l.running[job] = true
		w.startSystemTask(task{life: l, step: l.Jobs[job].Step, running: &l.running[job]})
	}
}

// consume gives a message to any instance that is up.
func (w *world) consume(d *fakequeue.Delivery) {
	l := w.pick(uint32(w.routes.Uint64()))
	switch {
	case w.ended: // it stays in the queue
	case l == nil:
		w.kernel.At(w.kernel.Now(), func() { w.queue.Done(d, false) })
	default:
		t := task{life: l, step: l.Consumers[d.Topic], delivery: d}
		if t.step == nil {
			panic("no mechanism consumes the topic " + d.Topic)
		}
		t.subject.Key, t.subject.Change, t.subject.Answer = d.Key, d.Change, d.Entry
		w.systemAccount().Counts[metrics.Messages]++
		w.startSystemTask(t)
	}
}

// deliver hands on a notice from Redis, unless it is about another version's keys.
func (w *world) deliver(subscriber int, n strategies.Notice) {
	in := w.instances[subscriber]
	if in.life != nil && (n.Channel == strategies.ChannelFlushed || n.Key.Space == strategies.SpaceFilter || n.Key.Space&^(strategies.Spaces-1) == in.life.prefix) {
		n.Key.Space %= strategies.Spaces
		w.systemAccount().Counts[metrics.Notices]++
		w.notify(in, n)
	}
}

func (w *world) notify(in *instance, n strategies.Notice) {
	if in.life == nil {
		return
	}
	if w.Inquiry != nil {
		w.noteNotice(in, n)
	}
	w.helper.life, w.helper.account = in.life, w.systemAccount()
	for _, listen := range in.life.Listen {
		listen(&w.helper.call, n)
	}
}
