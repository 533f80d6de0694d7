package explore

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"example.com/cachelab/sim"
)

var errUnrepeatable = errors.New("a mechanism did not do the same thing twice: it must keep its state in strategies.NewMemory, " +
	"and take time and chance from its ports")

// A failure is the panic that ends a search from deep within it.
type failure struct{ error }

// A watch is what a search shares with the goroutine that waits for it.
type watch struct {
	ctx      context.Context
	deadline time.Time
	pulses   atomic.Int64
}

func (w *watch) limit(timeout time.Duration) {
	if timeout > 0 {
		w.deadline = time.Now().Add(timeout)
	}
}

// timeIsUp also shows that the search is alive, and ends it if nobody wants it any more.
func (w *watch) timeIsUp() bool {
	if w.pulses.Add(1); w.ctx.Err() != nil {
		panic(failure{context.Cause(w.ctx)})
	}
	return !w.deadline.IsZero() && time.Now().After(w.deadline)
}

// patience is how many seconds a mechanism may keep the search waiting.
var patience = 10

// supervise runs the work on another goroutine, which is left behind if a mechanism blocks it.
func supervise(ctx context.Context, work func(*watch) error) error {
	w, done := &watch{ctx: ctx}, make(chan error, 1)
	go func() {
		err := errors.New("a mechanism called runtime.Goexit")
		defer func() {
			switch r := recover().(type) {
			case nil:
			case failure:
				err = r.error
			default:
				err = &sim.PanicError{Message: fmt.Sprint(r), Stack: debug.Stack()}
			}
			done <- err
		}()
		err = work(w)
	}()
	// It counts ticks and not time, so that a machine that slept doesn't look stuck.
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for silence := 0; silence < patience; {
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
			if silence++; w.pulses.Swap(0) > 0 {
				silence = 0
			}
		}
	}
	return fmt.Errorf("nothing has happened for %ds; a mechanism must wait only through its ports, and must not loop without them", patience)
}
