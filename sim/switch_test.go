package sim

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"
)

// crowd starts processes that keep switching among each other, and counts those whose deferred calls ran.
func crowd(k *Kernel, n int, seed int64) (unwound *int) {
	unwound = new(int)
	stream := NewStream(seed, "crowd")
	for range n {
		k.Go(func(p *Proc) {
			defer func() { *unwound++ }()
			defer func() { _ = p.Sleep(ms) }() // as a deferred unlock would
			for {
				_ = p.Sleep(time.Duration(1 + stream.IntN(1000)))
			}
		})
	}
	return unwound
}

func checkNoLeak(t *testing.T) {
	t.Helper()
	before := runtime.NumGoroutine()
	t.Cleanup(func() {
		for tries := 0; runtime.NumGoroutine() > before; tries++ {
			if time.Sleep(ms); tries == 5000 {
				t.Fatalf("%d goroutines leaked", runtime.NumGoroutine()-before)
			}
		}
	})
}

func TestStopUnwindsEveryProcess(t *testing.T) {
	checkNoLeak(t)
	for n := 1; n < 40; n++ {
		k := New()
		unwound := crowd(k, n, int64(n))
		k.At(20*time.Microsecond, func() { k.Stop(nil) })
		if run(t, k); *unwound != n {
			t.Fatalf("%d of %d processes unwound", *unwound, n)
		}
	}
}

func TestAPanicComesBackAsAnError(t *testing.T) {
	checkNoLeak(t)
	for name, explode := range map[string]func(*Kernel){
		"process": func(k *Kernel) { k.Go(func(p *Proc) { _ = p.Sleep(5000); panic("boom") }) },
		"event":   func(k *Kernel) { k.At(5000, func() { panic("boom") }) },
	} {
		for _, others := range []int{0, 1, 9} {
			k := New()
			unwound := crowd(k, others, 1)
			explode(k)
			p, ok := errors.AsType[*PanicError](k.Run())
			if !ok || p.Message != "boom" || !strings.Contains(string(p.Stack), "switch_test.go") || *unwound != others {
				t.Errorf("in a %s among %d: %v, with %d unwound", name, others, p, *unwound)
			}
		}
	}
}

func TestGoexitEndsTheRunAndLeaksNothing(t *testing.T) {
	checkNoLeak(t)
	for n := range 8 {
		k := New()
		unwound := crowd(k, n, 1)
		k.Go(func(p *Proc) { _ = p.Sleep(5000); runtime.Goexit() })
		done := make(chan struct{})
		go func() { // Goexit may carry on into the caller of Run
			defer close(done)
			_ = k.Run()
		}()
		if <-done; k.err == nil || *unwound != n {
			t.Errorf("among %d: err = %v, with %d unwound", n, k.err, *unwound)
		}
	}
}

func TestWaitingOutsideABodyIsAnError(t *testing.T) {
	k := New()
	p := k.NewProc(func() {})
	k.At(0, func() { _ = p.Wait() })
	if err := k.Run(); err == nil || !strings.Contains(err.Error(), "outside") {
		t.Errorf("err = %v", err)
	}
}

func TestProcessesThatDoNotOverlapShareOneStack(t *testing.T) {
	k, ran := New(), 0
	for i := range 100 {
		k.At(time.Duration(i)*ms, func() { k.Go(func(p *Proc) { _ = p.Sleep(ms / 2); ran++ }) })
	}
	if run(t, k); ran != 100 || len(k.stacks.All()) != 1 {
		t.Errorf("%d processes ran on %d stacks", ran, len(k.stacks.All()))
	}
}
