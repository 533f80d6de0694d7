package workloads

import (
	"math"
	"math/bits"

	"example.com/cachelab/sim"
)

// A rankSampler draws rank r from 1 to n in proportion to r^-skew, exactly.
// rand.Zipf can't serve: it needs a skew above 1.
//
// Neighbouring ranks form bands, within which the weight falls by under 1% for
// each unit of skew. A draw picks a band as if it were flat, then a rank in it,
// and is rejected for the little by which the rank is lighter than the band's
// first. So the tables fit in the processor's cache however many ranks there are.
type rankSampler struct {
	skew  float64
	table aliasTable
	bands []band
}

type band struct {
	first, width uint32
	// Below this, a random number accepts even the band's last rank.
	sure uint32
}

const bandFineness = 128

func newRankSampler(n int64, skew float64) *rankSampler {
	s := &rankSampler{skew: skew}
	var weights []float64
	for first := int64(1); first <= n; {
		width := min(max(1, first/bandFineness), n+1-first)
		sure := math.Pow(float64(first)/float64(first+width-1), skew)
		s.bands = append(s.bands, band{uint32(first), uint32(width), uint32(sure * math.MaxUint32)})
		weights = append(weights, float64(width)*math.Pow(float64(first), -skew))
		first += width
	}
	s.table = newAliasTable(weights)
	return s
}

func (s *rankSampler) draw(stream *sim.Stream) int64 {
	for {
		b := &s.bands[s.table.draw(stream.Uint64())]
		offset, fraction := bits.Mul64(stream.Uint64(), uint64(b.width))
		rank, u := int64(b.first)+int64(offset), uint32(fraction>>32)
		if u <= b.sure || float64(u) < math.MaxUint32*math.Pow(float64(b.first)/float64(rank), s.skew) {
			return rank
		}
	}
}
