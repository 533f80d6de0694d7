package world

import (
	"time"

	"example.com/cachelab/internal/fakequeue"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A task is a step that runs apart from any request.
type task struct {
	life    *life
	step    strategies.Step
	subject strategies.Subject
	seen    strategies.Entry

	caller   caller              // if a request started it
	delivery *fakequeue.Delivery // if it is a consumer's
	running  *bool               // if it is a job's
	parent   *story.Actor        // if an Inquiry follows it
}

// A caller is one attempt at a request, which may have ended since.
type caller struct {
	worker *worker
	serial uint64
}

func (c caller) waiting() bool { return c.worker != nil && c.worker.serial == c.serial }

func (wk *worker) caller() caller {
	if wk.feed == nil {
		return wk.task.caller
	}
	return caller{wk, wk.serial}
}

// A timer holds a task until it is due, which takes no process.
type timer struct {
	task
	workload int
	due      func()
}

func (wk *worker) newTask(step strategies.Step, delay time.Duration) (task, error) {
	w := wk.world
	if wk.crashed() {
		return task{}, sim.ErrKilled
	}
	if w.background >= w.config.App.MaxInFlight {
		wk.Overflowed()
		return task{}, errBacklog
	}
	w.background++
	t := task{life: wk.life, step: step, subject: wk.call.Subject, seen: wk.call.Seen, caller: wk.caller()}
	if w.Inquiry != nil {
		t.parent = wk.noteTask(delay)
	}
	return t, nil
}

func (wk *worker) crashed() bool { return wk.proc.Err() == sim.ErrKilled } //nolint:errorlint // never wrapped

func (wk *worker) Go(step strategies.Step) error {
	t, err := wk.newTask(step, 0)
	if err == nil {
		wk.world.startTask(t, wk.account)
	}
	return err
}

func (wk *worker) After(delay time.Duration, step strategies.Step) error {
	t, err := wk.newTask(step, delay)
	if err == nil {
		timer := wk.world.timers.Get()
		timer.task, timer.workload = t, wk.account.Workload()
		wk.world.kernel.At(wk.Now()+delay, timer.due)
	}
	return err
}

// A timer's work is booked to the time it fires, or a long delay would hold
// accounts open. It is lost if its instance restarts, or the run ends, first.
func (w *world) newTimer() *timer {
	t := new(timer)
	t.due = func() {
		if w.ended || t.life.over() {
			if w.background--; !w.ended {
				w.noteLostTimer(&t.task)
			}
		} else {
			w.startTask(t.task, w.recorder.Account(t.workload))
		}
		w.timers.Put(t)
	}
	return t
}

// startSystemTask starts work whose amount is bounded by other means: a job, a consumer, or a restart.
func (w *world) startSystemTask(t task) {
	w.background++
	w.startTask(t, w.systemAccount())
}

func (w *world) startTask(t task, account *metrics.Account) {
	wk := w.workers.Get()
	wk.hold(account)
	wk.enter(t.life)
	wk.cache.Unroute()
	wk.feed, wk.task, wk.step = nil, t, t.step
	wk.call.State, wk.call.Parts = strategies.State{Subject: t.subject, Seen: t.seen}, wk.call.Parts[:0]
	if wk.proc.Start(); w.Inquiry != nil && t.delivery != nil {
		wk.note(story.Event{Kind: story.Received, Key: t.subject.Key, Entry: t.subject.Answer})
	}
}

func (wk *worker) endTask(err error) {
	w := wk.world
	// Before the worker is free, or the next message could be given to it while it still runs.
	if wk.task.delivery != nil {
		w.queue.Done(wk.task.delivery, err == nil)
	}
	if wk.task.parent != nil && wk.crashed() {
		wk.note(story.Event{Kind: story.Dropped, Text: "its instance crashes"})
	}
	if wk.task.running != nil {
		*wk.task.running = false
	}
	w.background--
	wk.release()
}
