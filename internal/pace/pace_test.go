package pace

import (
	"errors"
	"slices"
	"testing"
	"time"

	"example.com/cachelab/sim"
)

func paced(t *testing.T) (*Pacer, *sim.Kernel, time.Time) {
	t.Helper()
	p, err := New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	p.Tick, p.Over = func(time.Duration) error { return nil }, func() bool { return false }
	k, zero := sim.New(), time.Now()
	p.Drive(k, zero)
	return p, k, zero
}

func TestNoEventIsEarlyAndALateOneMovesNoOther(t *testing.T) {
	const stall = 30 * time.Millisecond
	p, k, zero := paced(t)
	var latest time.Duration
	var due, fired []time.Duration
	for at := time.Millisecond; at < 2*stall; at += time.Millisecond {
		due = append(due, at)
		k.At(at, func() {
			latest = max(latest, p.Behind())
			if fired = append(fired, k.Now()); time.Since(zero) < at {
				t.Errorf("the event for %v fired early", at)
			}
			if at == time.Millisecond {
				time.Sleep(stall)
			}
		})
	}
	if err := k.Run(); err != nil || !slices.Equal(fired, due) || latest < stall-time.Millisecond {
		t.Errorf("fired at %v, at most %v late: %v", fired, latest, err)
	}
}

func TestTheRunWaitsForRepliesButNotOnceItIsOver(t *testing.T) {
	const delay = 10 * time.Millisecond
	p, k, _ := paced(t)
	var repliedAt, endedAt time.Duration
	p.Over = func() bool { return true }
	p.Expect()
	time.AfterFunc(delay, func() { p.Reply(func() { repliedAt = k.Now() }) })
	k.At(1000*time.Hour, func() { endedAt = k.Now() })
	if err := k.Run(); err != nil || repliedAt < delay || repliedAt >= endedAt || endedAt != 1000*time.Hour {
		t.Errorf("the reply came at %v, and the end at %v: %v", repliedAt, endedAt, err)
	}
}

func TestATickEndsALongWait(t *testing.T) {
	p, k, _ := paced(t)
	enough := errors.New("enough")
	p.Tick = func(now time.Duration) error {
		if now > tickPeriod {
			return enough
		}
		return nil
	}
	k.At(1000*time.Hour, func() { t.Error("it fired") })
	if err := k.Run(); !errors.Is(err, enough) {
		t.Error(err)
	}
}
