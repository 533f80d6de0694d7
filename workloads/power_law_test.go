package workloads

import (
	"math"
	"testing"
)

func TestAPowerLawIsFarMoreExactThanTheRatesThatItMakes(t *testing.T) {
	for _, ranks := range []int64{1, 2, 1023, 1024, 1025, 70_001} {
		for _, skew := range []float64{0, 0.5, 0.99, 1, 2.5, 8} {
			law, sum := newPowerLaw(ranks, skew), 0.0
			for rank := ranks; rank > 0; rank-- {
				want := math.Pow(float64(rank), -skew)
				if sum += want; math.Abs(law.weight(uint64(rank))/want-1) > 1e-10 {
					t.Fatalf("%d^-%g is %g, not %g", rank, skew, want, law.weight(uint64(rank)))
				}
			}
			if math.Abs(law.sum/sum-1) > 1e-12 {
				t.Errorf("%d ranks at %g add up to %g, not %g", ranks, skew, sum, law.sum)
			}
		}
	}
}

func TestARankerUndoesItsOrder(t *testing.T) {
	for rows := int64(1); rows < 200; rows++ {
		order := (&Scene{Seed: rows, Rows: rows}).order(byReads)
		ranks := order.ranker()
		for id := int64(1); id <= rows; id++ {
			if rank := int64(ranks.next()); rank < 1 || rank > rows || order.id(rank) != id {
				t.Fatalf("row %d of %d is given rank %d", id, rows, rank)
			}
		}
	}
}
