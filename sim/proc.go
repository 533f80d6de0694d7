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

// An Owner groups processes and events, such as those of one machine.
type Owner int32

// A Proc is a process: code that blocks in simulated time. Once its body has
// returned it can be started again, so a pool of them allocates nothing.
type Proc struct {
	Owner Owner

	kernel    *Kernel
	turn      uint64 // counts waits, so that a late wake-up misses
	err       error
	parkedIn  *slot
	nextReady *Proc
	body      func()

	deadline       time.Duration
	earlier, later *Proc // neighbours in the list of deadlines

	id                      int
	active, waiting, exited bool
}

// NewProc returns a process that runs body each time it is started.
func (k *Kernel) NewProc(body func()) *Proc {
	p := &Proc{kernel: k, body: body, deadline: Never, id: len(k.procs)}
	p.parkedIn = newSlot(p.live)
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

// ID numbers a kernel's processes from zero.
func (p *Proc) ID() int { return p.id }

// Start runs the body before the next event. The process must be idle.
func (p *Proc) Start() {
	if p.active {
		panic("sim: Start of a running process")
	}
	p.active, p.err = true, nil
	p.kernel.makeReady(p)
}

func (p *Proc) serve() {
	for {
		p.body()
		p.kernel.deadlines.remove(p)
		p.active = false
		p.kernel.suspend(p)
	}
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
	p.waiting = true
	p.kernel.suspend(p)
	return p.err
}

// Sleep waits for d.
func (p *Proc) Sleep(d time.Duration) error {
	k := p.kernel
	if p.err == nil && d < p.deadline-k.now {
		s := k.sleepers.Get()
		s.ticket, s.event.Owner = p.Ticket(), p.Owner
		k.At(k.now+d, &s.event)
	}
	return p.Wait()
}

func (p *Proc) interrupt(err error) {
	p.kernel.deadlines.remove(p)
	p.err = err
	p.Ticket().Wake()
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
		t.proc.waiting = false
		t.proc.kernel.makeReady(t.proc)
	}
}

type sleeper struct {
	event  Event
	ticket Ticket
}

func newSleeper() *sleeper {
	s := new(sleeper)
	s.event = Event{Label: "wake", Fire: func() {
		s.ticket.Wake()
		s.ticket.proc.kernel.sleepers.Put(s)
	}}
	return s
}
