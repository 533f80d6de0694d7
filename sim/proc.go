package sim

import (
	"errors"
	"time"
)

// The reasons why a process can no longer wait.
var (
	ErrDeadline = errors.New("deadline passed")
	ErrKilled   = errors.New("process killed")
)

// An Owner groups processes, such as those of one machine.
type Owner int32

// A Proc is a process: code that blocks in simulated time. Once its body has
// returned it can be started again, so a pool of them allocates nothing.
type Proc struct {
	Owner Owner
	// Prelude is what StartWaiting runs before the body, with no stack of its
	// own, so it must not wait. It reports whether the body is needed.
	Prelude func() bool

	kernel    *Kernel
	turn      uint64 // counts waits, so that a late wake-up misses
	err       error
	woken     error // why the latest wait ended
	stack     *stack
	nextReady *Proc
	body      func()

	deadline       time.Duration
	earlier, later *Proc // neighbours in the list of deadlines

	id                         int
	active, waiting, inPrelude bool
}

// NewProc returns a process that runs body each time it is started.
func (k *Kernel) NewProc(body func()) *Proc {
	p := &Proc{kernel: k, body: body, deadline: Never, id: len(k.procs)}
	k.procs = append(k.procs, p)
	return p
}

// Go starts a new process.
func (k *Kernel) Go(body func(*Proc)) *Proc {
	var p *Proc
	p = k.NewProc(func() { body(p) })
	p.Start()
	return p
}

// Kill interrupts the owner's running processes with ErrKilled.
func (k *Kernel) Kill(owner Owner) {
	for _, p := range k.procs {
		if p.active && p.Owner == owner {
			p.interrupt(ErrKilled)
		}
	}
}

// Freeze keeps the owner's processes from running, whatever wakes them, until Thaw.
func (k *Kernel) Freeze(owner Owner) {
	if k.frozen == nil {
		k.frozen = map[Owner][]*Proc{}
	}
	if _, frozen := k.frozen[owner]; !frozen {
		k.frozen[owner] = nil
	}
}

// Thaw lets the owner's processes run, in the order in which they woke.
func (k *Kernel) Thaw(owner Owner) {
	for _, p := range k.frozen[owner] {
		k.makeReady(p)
	}
	if delete(k.frozen, owner); len(k.frozen) == 0 {
		k.frozen = nil
	}
}

func (k *Kernel) holdIfFrozen(p *Proc) bool {
	held, frozen := k.frozen[p.Owner]
	if frozen {
		k.frozen[p.Owner] = append(held, p)
	}
	return frozen
}

// ID numbers a kernel's processes from zero.
func (p *Proc) ID() int { return p.id }

// Active reports whether the process has started and not yet ended.
func (p *Proc) Active() bool { return p.active }

// Start runs the body before the next event. The process must be idle.
func (p *Proc) Start() {
	p.begin()
	p.kernel.makeReady(p)
}

// StartWaiting starts the process as if it had called Wait, and runs its
// Prelude when that wait ends. Switching stacks costs more than all the rest of
// a short process, and one that ends in its Prelude never needs to.
func (p *Proc) StartWaiting() {
	p.begin()
	p.WaitAgain()
}

// WaitAgain makes a Prelude, which must then return false, run again after another wait.
func (p *Proc) WaitAgain() { p.waiting, p.inPrelude = true, true }

// Cancel ends a process that is still in the wait of StartWaiting.
func (p *Proc) Cancel() {
	p.turn++
	p.waiting, p.inPrelude = false, false
	p.end()
}

func (p *Proc) begin() {
	if p.active {
		panic("sim: start of a running process")
	}
	p.active = true
}

func (p *Proc) runPrelude() (needsBody bool) {
	p.inPrelude = false
	if needsBody = p.Prelude(); !needsBody && !p.inPrelude {
		p.end()
	}
	return needsBody
}

func (p *Proc) end() {
	p.kernel.deadlines.remove(p)
	p.active, p.stack, p.err = false, nil, nil
}

// Err returns ErrDeadline or ErrKilled once the process has been interrupted.
func (p *Proc) Err() error { return p.err }

// Wait blocks until the process's Ticket is woken or the process is
// interrupted. From an interruption on, every Wait returns its error at once.
func (p *Proc) Wait() error {
	if p.err != nil {
		p.turn++
		return p.err
	}
	if p.stack == nil {
		panic("sim: Wait outside a process's body")
	}
	p.waiting = true
	p.kernel.suspend(p.stack)
	return p.woken
}

// Woken returns what the wait that began with StartWaiting would have returned.
func (p *Proc) Woken() error { return p.woken }

// Sleep waits for d.
func (p *Proc) Sleep(d time.Duration) error {
	k := p.kernel
	if p.err == nil && d < p.deadline-k.now {
		s := k.sleepers.Get()
		s.ticket = p.Ticket()
		k.At(k.now+d, s.wake)
	}
	return p.Wait()
}

func (p *Proc) interrupt(err error) {
	p.kernel.deadlines.remove(p)
	if p.err = err; p.waiting {
		p.Ticket().Wake()
		p.woken = err
	}
}

// A Ticket is the right to end one Wait.
type Ticket struct {
	proc *Proc
	turn uint64
}

// Ticket returns the ticket for the process's next Wait.
func (p *Proc) Ticket() Ticket { return Ticket{p, p.turn} }

// Awaited reports whether the process is in the Wait that the ticket is for.
func (t Ticket) Awaited() bool { return t.proc.turn == t.turn && t.proc.waiting }

// Wake ends the Wait, unless it is over already.
func (t Ticket) Wake() {
	if t.Awaited() {
		t.proc.turn++
		t.proc.waiting, t.proc.woken = false, nil
		t.proc.kernel.makeReady(t.proc)
	}
}

type sleeper struct {
	wake   func()
	ticket Ticket
}

func newSleeper() *sleeper {
	s := new(sleeper)
	s.wake = func() {
		s.ticket.Wake()
		s.ticket.proc.kernel.sleepers.Put(s)
	}
	return s
}
