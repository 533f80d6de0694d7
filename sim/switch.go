package sim

import (
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
)

// This file passes control straight from one process to another, which takes
// half the switches of going through a scheduler.
//
// An iter.Pull pair is used as a slot that holds one parked goroutine. Calling
// its next and its yield alternately, from whichever goroutine is running,
// swaps the caller with the parked one. When the goroutine that a pair created
// ends, the runtime resumes whichever is parked in that pair. Package iter
// promises neither; switch_test.go holds each Go release to both.

type slot struct {
	next    func() (struct{}, bool)
	yield   func(struct{}) bool
	yielded bool // the last swap was a yield, or there has been none
}

// newSlot returns a slot in which a new goroutine waits to run body.
func newSlot(body func()) *slot {
	s := &slot{yielded: true}
	s.next, _ = iter.Pull(func(yield func(struct{}) bool) {
		s.yield = yield
		body()
	})
	return s
}

// suspend gives way until p is ready again.
func (k *Kernel) suspend(p *Proc) {
	if next := k.nextReady(); next != p {
		p.switchTo(next)
	}
	if k.closing && p != &k.main {
		panic(unwind{})
	}
}

func (p *Proc) switchTo(next *Proc) {
	s := next.parkedIn
	p.parkedIn = s
	if s.yielded = !s.yielded; s.yielded {
		s.yield(struct{}{})
	} else {
		s.next()
	}
}

// live is the whole life of a process's goroutine.
func (p *Proc) live() {
	k := p.kernel
	defer func() {
		p.exited = true
		if !k.closing {
			k.Stop(errors.New("a process called runtime.Goexit"))
			k.closing = true
		}
	}()
	if k.closing {
		return
	}
	k.guard(p.serve)
	if !k.closing {
		p.switchTo(&k.main) // it panicked: wait to be closed like the rest
	}
}

// close ends every goroutine. One that ends resumes another, which sees closing
// and ends too; such a chain always leads back to main.
func (k *Kernel) close() {
	k.stopped, k.closing = true, true
	for i := 0; i < len(k.procs); i++ {
		if p := k.procs[i]; !p.exited {
			k.main.switchTo(p)
		}
	}
}

// unwind is the panic that takes a waiting process off its stack at the end.
type unwind struct{}

// A PanicError reports a panic in a process or an event.
type PanicError struct {
	Message string
	Stack   []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %s\n%s", e.Message, e.Stack) }

func (k *Kernel) guard(run func()) {
	defer func() {
		if r := recover(); r != nil && r != (unwind{}) {
			k.Stop(&PanicError{fmt.Sprint(r), debug.Stack()})
		}
	}()
	run()
}
