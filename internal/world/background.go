package world

import (
	"time"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A task is a step to run apart from the request that asked for it.
type task struct {
	stack *strategies.Stack
	step  strategies.Step
	key   strategies.Key
	seen  strategies.Entry
}

// A timer holds a task until it is due, which takes no process.
type timer struct {
	task
	workload int
	due      sim.Event
}

func (wk *worker) newTask(step strategies.Step) (task, error) {
	w := wk.world
	if w.background == w.config.App.MaxInFlight {
		wk.Overflowed()
		return task{}, errBacklog
	}
	w.background++
	return task{wk.stack, step, wk.call.Key, wk.call.Seen}, nil
}

func (wk *worker) Go(step strategies.Step) error {
	t, err := wk.newTask(step)
	if err == nil {
		wk.world.startTask(t, wk.account)
	}
	return err
}

func (wk *worker) After(delay time.Duration, step strategies.Step) error {
	t, err := wk.newTask(step)
	if err == nil {
		timer := wk.world.timers.Get()
		timer.task, timer.workload, timer.due.Owner = t, wk.account.Workload(), wk.proc.Owner
		wk.world.kernel.At(wk.Now()+delay, &timer.due)
	}
	return err
}

// A timer's work is booked to the time it fires, or a long delay would hold
// accounts open. Timers that are due after arrivals end are dropped.
func (w *world) newTimer() *timer {
	t := new(timer)
	t.due = sim.Event{Label: "timer", Fire: func() {
		if !w.ended {
			w.startTask(t.task, w.recorder.Account(t.workload))
		}
		w.timers.Put(t)
	}}
	return t
}

func (w *world) startTask(t task, account *metrics.Account) {
	wk := w.workers.Get()
	wk.open(account, t.key)
	wk.assign(t.stack, false)
	wk.step, wk.call.Seen = t.step, t.seen
	wk.proc.Start()
}
