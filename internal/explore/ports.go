package explore

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/strategies"
)

// A liveProcess is a coroutine with all four ports. Each turns its arguments into a call, and waits for the reply.
type liveProcess struct {
	strategies.Call
	instance *liveInstance
	actor    *actor
	step     strategies.Step

	next  func() (struct{}, bool)
	stop  func()
	yield func(struct{}) bool
	call  call
	reply *reply

	// The clock moves only by the process's own sleeps and slow loads, so that no TTL runs out, and yet a loop on the time ends.
	now           time.Duration
	tokens, tasks int
}

type ports struct{ *liveProcess }

func (in *liveInstance) newProcess() *liveProcess {
	p := &liveProcess{instance: in}
	p.Call = strategies.Call{Process: ports{p}, Cache: fakeredis.PortTo(p.command), DB: ports{p}, Queue: ports{p}}
	return p
}

func (p *liveProcess) wait(c call) *reply {
	if p.call = c; !p.yield(struct{}{}) {
		panic(unwind{})
	}
	return p.reply
}

func (p *liveProcess) command(cmd fakeredis.Command) fakeredis.Reply {
	gate := p.instance.stack.Gate
	if gate == nil || p.actor.setUp != nil {
		return p.wait(call{kind: commanding, command: cmd}).redis
	}
	if err := gate.Allow(&p.Call); err != nil {
		return fakeredis.Reply{Err: err}
	}
	r := p.wait(call{kind: commanding, command: cmd}).redis
	gate.Report(&p.Call, 0, r.Err)
	return r
}

// ownPackage starts the name of each function of the built-in mechanisms, which are known to do without a true clock.
var ownPackage = reflect.TypeFor[strategies.Call]().PkgPath() + "."

func (p ports) Now() time.Duration {
	if w := p.instance.world; w.foreign && !w.readsClock {
		caller, _, _, _ := runtime.Caller(1)
		w.readsClock = !strings.HasPrefix(runtime.FuncForPC(caller).Name(), ownPackage)
	}
	return p.now
}

func (ports) Err() error                    { return nil }
func (ports) Invalidated(strategies.Change) {}

func (p ports) Sleep(d time.Duration) error {
	p.wait(call{kind: sleeping, delay: max(d, 0)})
	p.now += max(d, 0)
	return nil
}

func (p ports) Choose(n int) int {
	if n == 1 {
		return 0
	}
	if n < 1 {
		panic("Choose needs at least one choice")
	}
	return p.wait(call{kind: choosing, n: n}).n
}

func (p ports) Chance(chance float64) bool { return chance >= 1 || chance > 0 && p.Choose(2) == 1 }

func (p ports) NewToken() strategies.Token {
	p.tokens++
	return strategies.Token(p.actor.id.withInt(p.tokens) | 1)
}

func (p ports) Go(step strategies.Step) error { return p.After(0, step) }

func (p ports) After(delay time.Duration, step strategies.Step) error {
	in, child := p.instance, p.instance.newProcess()
	child.step, child.now = step, p.now+max(delay, 0)
	child.Subject, child.Seen = p.Subject, p.Seen
	p.tasks++
	in.spawned, in.deeds = append(in.spawned, child), append(in.deeds, deed{spawned, uint64(p.tasks), max(delay, 0)})
	return nil
}

// A signal is shared, like memory, so each use of one counts as a use of that.
type signal struct {
	number   int
	instance *liveInstance
}

func (s *signal) Broadcast() {
	s.instance.used |= signalsPart
	s.instance.deeds = append(s.instance.deeds, deed{kind: broadcast, n: uint64(s.number)})
}

func (p ports) NewSignal() strategies.Signal {
	in := p.instance
	in.used, in.signals = in.used|signalsPart, in.signals+1
	return &signal{in.signals, in}
}

func (p ports) Await(s strategies.Signal) error {
	p.instance.used |= signalsPart
	p.wait(call{kind: awaiting, n: s.(*signal).number})
	return nil
}

func (p ports) Send(topic string, delay time.Duration, messages ...strategies.Message) error {
	p.wait(call{kind: sending, topic: topic, delay: delay, messages: slices.Clone(messages)})
	return nil
}

func (p ports) Read(key strategies.Key, primary bool) (strategies.Entry, error) {
	r := p.wait(call{kind: loading, key: key, primary: primary, gaveUp: p.NoFill})
	p.now += r.took
	return r.entry, nil
}

func (p ports) Write(w strategies.Write) (strategies.Entry, strategies.Change, error) {
	r := p.wait(call{kind: writing, write: w})
	return r.entry, r.change, r.err
}

func (p ports) Begin() error {
	p.wait(call{kind: beginning})
	return nil
}

func (p ports) Scan(after int64, limit int) ([]int64, error) {
	return slices.Clone(p.wait(call{kind: scanning, key: strategies.Key{ID: after}, n: limit}).ids), nil
}

func (p ports) Hottest(n int) ([]int64, error) {
	p.wait(call{kind: ranking})
	return []int64{row.ID}[:min(n, 1)], nil
}

func (p ports) Draft(w strategies.Write) (strategies.Entry, error) {
	return p.wait(call{kind: drafting, write: w}).entry, nil
}

func (p ports) Abandon(draft uint64) {
	p.instance.deeds = append(p.instance.deeds, deed{kind: abandoned, n: draft})
}

func (p ports) Oldest(t strategies.Table, limit int) ([]strategies.Message, error) {
	return slices.Clone(p.wait(call{kind: listing, write: strategies.Write{Table: t}, n: limit}).messages), nil
}

func (p ports) Replace(t strategies.Table, upTo uint64, add ...strategies.Message) error {
	p.wait(call{kind: replacing, write: strategies.Write{Table: t}, upTo: upTo, messages: slices.Clone(add)})
	return nil
}
