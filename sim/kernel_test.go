package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"
)

const ms = time.Millisecond

func run(t *testing.T, k *Kernel) {
	t.Helper()
	if err := k.Run(); err != nil {
		t.Fatal(err)
	}
}

// The times mix ties, near and far events, and crowd the wheel's buckets.
func TestEventsFireByTimeThenByOrderOfScheduling(t *testing.T) {
	type stamp struct {
		at        time.Duration
		scheduled int
	}
	for seed := range int64(20) {
		k, stream := New(), NewStream(seed, "test")
		var fired []stamp
		scheduled := 0
		var schedule func()
		schedule = func() {
			scheduled++
			s := stamp{k.Now() + time.Duration(stream.IntN(12))*[]time.Duration{0, 1, 700, ms, 10 * ms}[stream.IntN(5)], scheduled}
			[]func(time.Duration, func()){k.At, k.Again}[stream.IntN(2)](s.at, func() {
				if fired = append(fired, s); k.Now() != s.at {
					t.Fatalf("an event for %v fired at %v", s.at, k.Now())
				}
				for n := stream.IntN(3); n > 0 && scheduled < 5000; n-- {
					schedule()
				}
			})
		}
		for range 10 << (seed % 6) {
			schedule()
		}
		run(t, k)
		inOrder := slices.IsSortedFunc(fired, func(a, b stamp) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.scheduled, b.scheduled)) })
		if !inOrder || len(fired) != scheduled {
			t.Fatalf("seed %d: %d of %d events fired, in order: %v", seed, len(fired), scheduled, inOrder)
		}
	}
}

func TestBeforeGoesAheadOfItsInstant(t *testing.T) {
	k, order := New(), ""
	k.At(ms, func() { order += "c" })
	k.Before(ms, func() { order += "a" })
	k.Before(ms, func() { order += "b" })
	if run(t, k); order != "abc" {
		t.Errorf("order = %s", order)
	}
}

func TestPaceSeesEachEventComingAndCanEndTheRun(t *testing.T) {
	k := New()
	var coming, fired []time.Duration
	for _, at := range []time.Duration{time.Hour, ms, 0, time.Second} {
		k.At(at, func() { fired = append(fired, k.Now()) })
	}
	k.Pace = func() bool {
		next, _ := k.Next()
		coming = append(coming, next)
		return next < time.Hour
	}
	if run(t, k); !slices.Equal(coming, []time.Duration{0, ms, time.Second, time.Hour}) || !slices.Equal(fired, coming[:3]) {
		t.Errorf("saw %v coming, and %v fired", coming, fired)
	}
}

func TestDeadlinesInterruptInOrderWhateverOrderTheyWereSetIn(t *testing.T) {
	k := New()
	var log []string
	for _, deadline := range []time.Duration{30 * ms, 10 * ms, 50 * ms, 40 * ms, 20 * ms} {
		k.Go(func(p *Proc) {
			p.SetDeadline(deadline)
			first := p.Sleep(40 * ms)
			log = append(log, fmt.Sprint(k.Now(), " ", first, " ", p.Sleep(0)))
		})
	}
	run(t, k)
	late := " deadline passed deadline passed"
	if want := []string{"10ms" + late, "20ms" + late, "30ms" + late, "40ms" + late, "40ms <nil> <nil>"}; !slices.Equal(log, want) {
		t.Errorf("got %q", log)
	}
}

func TestALateWakeUpMissesTheNextWait(t *testing.T) {
	k := New()
	var p *Proc
	var woke []time.Duration
	p = k.NewProc(func() {
		if len(woke) == 0 {
			ticket := p.Ticket()
			k.At(20*ms, ticket.Wake)
			k.At(15*ms, p.Start)
			p.SetDeadline(10 * ms)
			_ = p.Wait()
		} else {
			_ = p.Sleep(100 * ms)
		}
		woke = append(woke, k.Now())
	})
	p.Start()
	if run(t, k); !slices.Equal(woke, []time.Duration{10 * ms, 115 * ms}) {
		t.Errorf("woke at %v", woke)
	}
}

func TestKillReachesOneOwner(t *testing.T) {
	k := New()
	var errs [2]error
	for i := range errs {
		k.Go(func(p *Proc) { errs[i] = p.Sleep(time.Second) }).Owner = Owner(i)
	}
	k.At(ms, func() { k.Kill(1) })
	if run(t, k); errs[0] != nil || !errors.Is(errs[1], ErrKilled) {
		t.Errorf("errors = %v", errs)
	}
}

func TestAPreludeDecidesWhetherTheBodyRuns(t *testing.T) {
	for _, needsBody := range []bool{false, true} {
		k, ranAt := New(), Never
		p := k.NewProc(func() { ranAt = k.Now() })
		p.Prelude = func() bool { return needsBody }
		p.StartWaiting()
		k.At(5*ms, p.Ticket().Wake)
		if run(t, k); (ranAt == 5*ms) != needsBody || (len(k.stacks.All()) == 1) != needsBody {
			t.Errorf("needsBody %v: ran at %v on %d stacks", needsBody, ranAt, len(k.stacks.All()))
		}
	}
}

func TestSignalWakesWaitersInOrderAndForgetsThoseWhoLeft(t *testing.T) {
	k := New()
	var signal Signal
	var woken []int
	for i := range 1000 {
		k.Go(func(p *Proc) {
			_ = p.Sleep(time.Duration(i) * ms)
			p.SetDeadline(k.Now() + 3*ms)
			if signal.Wait(p) == nil {
				woken = append(woken, i)
			}
		})
	}
	k.At(1000*ms, signal.Broadcast)
	if run(t, k); !slices.Equal(woken, []int{998, 999}) || cap(signal.tickets) > 16 {
		t.Errorf("woke %v, with room for %d", woken, cap(signal.tickets))
	}
}

func TestAClockThatStopsEndsTheRun(t *testing.T) {
	k := New()
	var again func()
	again = func() { k.At(k.Now(), again) }
	k.At(ms, again)
	if err := k.Run(); !errors.Is(err, ErrStalled) {
		t.Errorf("err = %v", err)
	}
}

func TestQueueIsFirstInFirstOutAsItGrows(t *testing.T) {
	var q Queue[int]
	stream, pushed, popped := NewStream(1, "test"), 0, 0
	for range 5000 {
		if q.Len() == 0 || stream.IntN(5) < 3 {
			q.Push(pushed)
			pushed++
		} else if got := q.Pop(); got != popped {
			t.Fatalf("popped %d, want %d", got, popped)
		} else {
			popped++
		}
	}
}
