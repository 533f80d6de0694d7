package workloads

import (
	"math"
	"math/big"
	"math/bits"

	"example.com/cachelab/sim"
)

// An order permutes ranks onto ids. It is a random affine map: any two ranks
// land on unrelated rows, and it needs no table.
type order struct{ rows, stride, offset, reciprocal uint64 }

// The names of the orders. Workloads that ask by one name get the same one.
const (
	byReads  = "rows by reads"
	byWrites = "rows by writes"
)

func (s *Scene) order(name string) order {
	stream := sim.NewStream(s.Seed, name)
	for {
		// A stride near 0 or Rows would leave the popular rows side by side.
		stride := s.Rows/4 + stream.Int64N(s.Rows/2+1)
		if new(big.Int).GCD(nil, nil, big.NewInt(stride), big.NewInt(s.Rows)).Int64() == 1 {
			return order{uint64(s.Rows), uint64(stride), stream.Uint64N(uint64(s.Rows)), math.MaxUint64 / uint64(s.Rows)}
		}
	}
}

// id returns the row of a rank. Ranks beyond the last wrap round.
func (o *order) id(rank int64) int64 {
	// The remainder, without a division: the quotient is right, or one too low.
	n := uint64(rank)*o.stride + o.offset
	quotient, _ := bits.Mul64(n, o.reciprocal)
	n -= quotient * o.rows
	return 1 + int64(min(n, n-o.rows))
}
