package metrics

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

func TestPercentilesAreTheLibrarys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, p := range []precision{fine, coarse} {
		whole := Distribution{precision: p}
		for trial := range 100 {
			whole.reset()
			want, most := hdr.New(1, longest, p.digits), int64(0)
			for range 1 + trial%3 {
				part, values := Distribution{precision: p}, make([]time.Duration, 1+random.IntN(300))
				for i := range values {
					values[i] = time.Duration(math.Exp2(random.Float64()*float64(trial)/2)) - 1
					_ = want.RecordValue(int64(values[i]))
					most = max(most, int64(values[i]))
				}
				part.record(new(newBatch(values)))
				whole.merge(&part)
			}
			bucketed := hdr.New(1, longest, p.digits)
			for nanos, count := range whole.Buckets() {
				_ = bucketed.RecordValues(nanos, count)
			}
			for _, percent := range []float64{0.01, 50, 95, 99, 99.9, 100} {
				if got, want := whole.percentileMillis(percent), float64(min(want.ValueAtPercentile(percent), most))/nanosPerMilli; got != want {
					t.Fatalf("trial %d: p%v is %v ms, want %v", trial, percent, got, want)
				}
			}
			if !bucketed.Equals(want) {
				t.Fatalf("trial %d: the buckets differ", trial)
			}
		}
	}
}
