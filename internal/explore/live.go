package explore

import (
	"fmt"
	"iter"
	"runtime/debug"
	"slices"

	"example.com/cachelab/internal/story"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A liveInstance runs the strategy's own code, just long enough to learn one step.
type liveInstance struct {
	world *world
	stack *strategies.Stack
	heaps []heap // by memory
	// processes has every one that has started, and tasks those that are about to.
	processes []*liveProcess
	tasks     map[hash][]*liveProcess
	signals   int

	// These are of the step under way.
	used    footprint
	deeds   []deed
	spawned []*liveProcess
}

func (w *world) newLive(index int) *liveInstance {
	in := &liveInstance{world: w, stack: w.strategy.Stack(index), tasks: map[hash][]*liveProcess{}}
	in.stack.Touched = func(_ *strategies.Call, memory int) { in.used |= partBit(memory) }
	for i, enter := range in.stack.Enter {
		// Other traffic may have made the key hot, though a scene's few reads never would.
		in.stack.Enter[i] = func(c *strategies.Call) bool {
			wasCold := c.Cold
			answered := enter(c)
			c.Cold = c.Cold && (wasCold || c.Choose(2) == 1)
			return answered
		}
	}
	in.heaps = make([]heap, len(in.stack.Memories()))
	for i, memory := range in.stack.Memories() {
		in.heaps[i].number(memory)
		in.heaps[i].sum()
		in.heaps[i].sealed = true
	}
	return in
}

// replay returns an instance that has taken the steps in a log.
func (w *world) replay(index int, latest *log) *liveInstance {
	w.watch.pulses.Add(1)
	var steps []*log
	for l := latest; l != nil; l = l.earlier {
		steps = append(steps, l)
	}
	in := w.newLive(index)
	for _, l := range slices.Backward(steps) {
		if to := in.resume(l.actor, l.reply, l.to.used); to.callID != l.to.callID || to.used != l.to.used {
			in.close()
			panic(failure{errUnrepeatable})
		}
		for i := range in.heaps {
			if in.used&partBit(i) != 0 {
				in.heaps[i].sum() // to number the new objects
			}
		}
		for i, child := range in.spawned {
			in.tasks[l.to.id.withInt(i)] = append(in.tasks[l.to.id.withInt(i)], child)
		}
	}
	return in
}

// resume runs a process up to its next call, and starts it first if need be.
func (in *liveInstance) resume(who *actor, r *reply, used footprint) *position {
	in.used, in.deeds, in.spawned = used, nil, nil
	at := slices.IndexFunc(in.processes, func(p *liveProcess) bool { return p.actor == who && p.call.kind != ended })
	if at < 0 {
		at, in.processes = len(in.processes), append(in.processes, in.start(who, r))
	}
	p := in.processes[at]
	p.reply = r
	p.next()
	to := &position{call: p.call, deeds: in.deeds, used: in.used}
	to.callID = fingerprint(&to.call).with(fingerprint(&to.deeds))
	return to
}

func (in *liveInstance) start(who *actor, r *reply) *liveProcess {
	s, p := in.stack, in.newProcess()
	c := &p.Call
	switch c.Key = row; {
	case who.setUp != nil:
		p.step = func(c *strategies.Call) error {
			who.setUp(s, c)
			return nil
		}
	case who.starts > 0:
		c.Key, p.step = strategies.Key{}, s.Start[who.starts-1]
	case who.isRequest():
		c.Change.Op, p.step = r.change.Op, in.serve
	case who.role == story.Task:
		p, in.tasks[who.task] = in.tasks[who.task][0], in.tasks[who.task][1:]
	case who.role == story.Job:
		c.Key, p.step = strategies.Key{}, s.Jobs[who.job].Step
	case who.role == story.Listener:
		p.step = func(c *strategies.Call) error {
			for _, listen := range s.Listen {
				listen(c, who.notice.Notice)
			}
			return nil
		}
	default:
		if p.step = s.Consumers[who.message.topic]; p.step == nil {
			panic(failure{fmt.Errorf("no mechanism consumes the topic %s", who.message.topic)})
		}
		c.Take(who.message.Message)
	}
	p.actor = who
	p.next, p.stop = iter.Pull(p.run)
	return p
}

func (in *liveInstance) serve(c *strategies.Call) error {
	if ended, err := in.stack.Admit(c); ended {
		return err
	}
	if c.Change.Op == strategies.OpRead {
		return in.stack.Read(c)
	}
	return in.stack.Write(c)
}

// unwind is the panic that takes a waiting process off its stack.
type unwind struct{}

func (p *liveProcess) run(yield func(struct{}) bool) {
	defer func() {
		if r := recover(); r != nil && r != (unwind{}) {
			panic(failure{&sim.PanicError{Message: fmt.Sprint(r), Stack: debug.Stack()}})
		}
	}()
	p.yield = yield
	c, rescue := &p.Call, p.instance.stack.Rescue
	err := p.step(c)
	if c.Leave(err); err != nil && p.actor.role == story.Reader && rescue != nil && rescue(c) {
		err = nil
	}
	if p.call = (call{failed: err != nil}); p.actor.role == story.Reader && err == nil {
		p.call.key, p.call.answer, p.call.parts, p.call.facts = c.Key, c.Answer, slices.Clone(c.Parts), c.Facts
	}
}

func (in *liveInstance) close() {
	for _, p := range in.processes {
		p.stop()
	}
}
