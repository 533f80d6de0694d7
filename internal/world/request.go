package world

import (
	"fmt"
	"time"

	"example.com/cachelab/internal/judge"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

var errNoInstance = fmt.Errorf("every instance is %w", strategies.ErrUnavailable)

// A request is what a worker knows of the one it serves, over all attempts.
type request struct {
	workloads.Request
	feed      *feed
	key       strategies.Key
	attempts  int
	deadline  time.Duration
	awaited   awaited
	loadBegan time.Duration

	item       judge.Item
	floor      judge.Floor
	partFloors []judge.Floor // of a read that may be pieced together
}

// admit starts a request that arrives now, or a read whose GET has reached its shard.
func (w *world) admit(r *workloads.Request, f *feed, account *metrics.Account, reached bool) {
	if w.Real != nil {
		w.Real.LetIn()
	}
	if r.Writes() {
		account.Counts[metrics.Writes]++
	} else {
		account.Counts[metrics.Reads]++
	}
	wk := w.workers.Get()
	wk.hold(account)
	wk.Request, wk.feed, wk.attempts, wk.key = *r, f, 0, strategies.Key{ID: r.ID}
	if r.Kind == workloads.ReadList {
		wk.key = strategies.Setup{GroupSize: w.config.Data.GroupSize}.PageOf(r.ID)
	}
	if w.requests++; w.requests > w.config.App.MaxInFlight {
		account.Counts[metrics.Overflow]++
		wk.call.State = strategies.State{}
		wk.conclude(errBacklog, r.At)
		return
	}
	if wk.item = w.judge.Item(wk.key, f.part); !r.Writes() {
		wk.floor = w.judge.FloorAt(wk.item, r.At)
		if w.judge.Parts > 0 && f.part == 0 {
			wk.notePartFloors()
		}
	}
	if budget := w.config.App.RetryBudget; budget != nil {
		w.retryTokens = min(w.retryTokens+*budget, mostRetryTokens)
	}
	if !reached {
		wk.attempt(r.Route)
	} else if wk.prepare(r.Route, r.At) && !wk.resumeRead() {
		wk.dispatch() // to be refused
	}
}

func (wk *worker) notePartFloors() {
	j := wk.world.judge
	wk.partFloors = wk.partFloors[:0]
	for part := range j.Parts {
		wk.partFloors = append(wk.partFloors, j.FloorAt(j.Item(wk.key, uint8(part+1)), wk.At))
	}
}

// attempt sends the request to an instance.
func (wk *worker) attempt(route uint32) {
	if wk.prepare(route, wk.Now()) {
		wk.dispatch()
	}
}

// prepare reports false if the attempt has failed already.
func (wk *worker) prepare(route uint32, began time.Duration) bool {
	w, f, c := wk.world, wk.feed, &wk.call
	wk.attempts++
	wk.serial++
	c.State, c.Parts = strategies.State{}, c.Parts[:0]
	c.Key, c.Change.Part, c.Core = wk.key, f.part, f.Core
	if wk.Writes() {
		c.Change.Op = wk.writeOp()
	}
	l := w.pick(route)
	if wk.Kind&workloads.External != 0 {
		l = &external
	} else if l == nil {
		wk.enter(&external)
		wk.finish(errNoInstance)
		return false
	}
	wk.enter(l)
	wk.cache.Route(route)
	if wk.deadline = sim.Never; w.config.App.Timeout > 0 {
		wk.deadline = began + w.config.App.Timeout
	}
	return true
}

// external stands in for the instance of another service, which has no strategy and never fails.
var external = life{Stack: new(strategies.Stack), instance: &instance{index: -1}, tracker: -1}

func (wk *worker) writeOp() strategies.Op {
	deletes := wk.Kind&^workloads.External == workloads.Delete
	if !deletes && wk.world.db.Exists(wk.ID) {
		return strategies.OpUpdate
	}
	if wk.call.Change.Part = 0; deletes { // rows come and go whole
		return strategies.OpDelete
	}
	return strategies.OpInsert
}

// dispatch starts the attempt's process, if it needs one.
func (wk *worker) dispatch() {
	l, c := wk.life, &wk.call
	if l.hasDoor {
		c.Source = wk.feed.firstSource + uint32(uint64(wk.Route<<16|wk.Route>>16)*uint64(wk.feed.Sources)>>32)
	}
	switch {
	case l == &external:
		wk.step = writeExternally
	case wk.feed.Bypass && !wk.Writes():
		wk.step = wk.bypass
	case l.instance.pauses > 0: // even the hooks must wait
		wk.step = wk.admitAndServe
	case l.hasDoor && wk.endsAtDoor():
		return
	case wk.Writes():
		wk.step = l.Write
	case l.opensWithGet && wk.beginRead():
		return
	default:
		wk.step = l.Read
	}
	wk.proc.Start()
	if wk.proc.SetDeadline(wk.deadline); l.instance.pauses > 0 {
		wk.watchPause()
	}
}

func (wk *worker) endsAtDoor() bool {
	ended, err := wk.life.Admit(&wk.call)
	if ended {
		wk.finish(err)
	}
	return ended
}

func (wk *worker) admitAndServe(c *strategies.Call) error {
	if ended, err := wk.life.Admit(c); ended {
		return err
	}
	if wk.Writes() {
		return wk.life.Write(c)
	}
	return wk.life.Read(c)
}

func writeExternally(c *strategies.Call) (err error) {
	c.Answer, c.Change, err = c.DB.Write(strategies.Write{ID: c.Key.ID, Change: c.Change})
	return err
}

func (wk *worker) bypass(c *strategies.Call) error {
	err := wk.life.LetIn(c)
	if err == nil {
		c.Answer, err = c.DB.Read(c.Key, true)
	}
	return err
}

// rescue returns nil if the strategy has an answer for a read that failed.
func (wk *worker) rescue(err error) error {
	if wk.life.Rescue != nil && !wk.Writes() && !wk.feed.Bypass && !wk.crashed() && wk.life.Rescue(&wk.call) {
		return nil
	}
	return err
}

// watchPause lets the client give up at its timeout, although the request's process is frozen.
// A second worker takes over the client's side, and this one winds up as a task.
func (wk *worker) watchPause() {
	w, attempt := wk.world, wk.caller()
	if wk.deadline == sim.Never {
		return
	}
	w.kernel.At(wk.deadline, func() {
		if !attempt.waiting() || wk.life.instance.pauses == 0 {
			return
		}
		client := w.workers.Get()
		client.hold(wk.account)
		client.enter(wk.life)
		client.request, client.write, client.call.State, client.part = wk.request, wk.write, wk.call.State, wk.part
		wk.feed, wk.partFloors, wk.write, wk.task = nil, nil, pendingWrite{}, task{caller: attempt}
		wk.serial++
		w.background++
		client.endAttempt(sim.ErrDeadline)
	})
}

// endAttempt concludes the request, or has its client try again.
func (wk *worker) endAttempt(err error) {
	w := wk.world
	if wk.Writes() {
		wk.endWrite(err)
	}
	if wk.serial++; wk.attempts == 1 && !wk.Writes() {
		wk.countLookup()
	}
	if err == nil || wk.attempts > w.config.App.Retries || w.config.App.RetryBudget != nil && w.retryTokens < 1 {
		wk.conclude(err, w.kernel.Now())
		return
	}
	w.retryTokens--
	wk.account.Counts[metrics.Retries]++
	longest := min(w.config.App.RetryBackoff<<min(wk.attempts-1, 20), time.Hour)
	w.kernel.At(w.kernel.Now()+time.Duration(w.routes.Int64N(int64(longest)+1)), wk.retry)
}

const mostRetryTokens = 10
