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

// A stack is a goroutine that runs one process's body after another.
type stack struct {
	parkedIn *slot
	proc     *Proc
	exited   bool
}

func (k *Kernel) newStack() *stack {
	s := new(stack)
	s.parkedIn = newSlot(func() { k.live(s) })
	return s
}

// suspend gives way until there is something to run on s.
func (k *Kernel) suspend(s *stack) {
	next := &k.main
	if p := k.nextReady(); p != nil {
		if p.stack == nil {
			p.stack = k.stacks.Get()
			p.stack.proc = p
		}
		next = p.stack
	} else if k.closing && s == &k.main {
		next = k.unwinding
	} else if k.closing {
		next = s // a deferred call tried to wait
	}
	if next != s {
		// The swap is written out here: after a switch, each return is mispredicted.
		slot := next.parkedIn
		s.parkedIn = slot
		if slot.yielded = !slot.yielded; slot.yielded {
			slot.yield(struct{}{})
		} else {
			slot.next()
		}
	}
	if k.closing && s != &k.main {
		panic(unwind{})
	}
}

// live is the whole life of a stack's goroutine.
func (k *Kernel) live(s *stack) {
	defer func() {
		s.exited = true
		if !k.closing {
			k.Stop(errors.New("a process called runtime.Goexit"))
			k.closing = true
		}
	}()
	k.guard(func() {
		for {
			s.proc.body()
			s.proc.end()
			k.stacks.Put(s)
			k.suspend(s)
		}
	})
	if !k.closing {
		k.guard(func() { k.suspend(s) }) // it panicked: wait to be closed like the rest
	}
}

// close ends every goroutine. One that ends resumes another, which sees closing
// and ends too; such a chain always leads back to main.
func (k *Kernel) close() {
	k.stopped, k.closing = true, true
	for _, s := range k.stacks.All() {
		if !s.exited {
			k.unwinding = s
			k.suspend(&k.main)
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
