package sim

import (
	"fmt"
	"testing"
	"time"
)

func benchRun(b *testing.B, k *Kernel) {
	b.ReportAllocs()
	b.ResetTimer()
	if err := k.Run(); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
}

// Each event schedules itself again, so the agenda keeps its size.
func BenchmarkEvent(b *testing.B) {
	for _, pending := range []int{8, 1000, 100_000} {
		b.Run(fmt.Sprintf("pending=%d", pending), func(b *testing.B) {
			k, left := New(), b.N
			delay := Latency{Mean: time.Duration(pending) * 50 * time.Microsecond}.Sampler(NewStream(1, "bench"))
			for range pending {
				var e func()
				e = func() {
					if left--; left == 0 {
						k.Stop(nil)
					}
					k.At(k.Now()+delay.Draw(), e)
				}
				k.At(delay.Draw(), e)
			}
			benchRun(b, k)
		})
	}
}

// One process never switches; more switch at nearly every sleep.
func BenchmarkSleep(b *testing.B) {
	for _, procs := range []int{1, 8} {
		b.Run(fmt.Sprintf("processes=%d", procs), func(b *testing.B) {
			k, left := New(), b.N
			for range procs {
				k.Go(func(p *Proc) {
					for ; left > 0; left-- {
						p.SetDeadline(k.Now() + time.Second)
						_ = p.Sleep(ms)
					}
				})
			}
			benchRun(b, k)
		})
	}
}
