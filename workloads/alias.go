package workloads

import (
	"math"
	"math/bits"
)

// An aliasTable draws an index in proportion to its weight, with one look-up
// (Vose, 1991). rand.Zipf can't serve: it needs a skew above 1.
type aliasTable []struct{ keepBelow, other uint32 }

// newAliasTable uses up the weights, whose mean must be 1.
func newAliasTable(weights []float64) aliasTable {
	table := make(aliasTable, len(weights))
	// One array holds two stacks: light indices from the front, heavy from the back.
	work, light, heavy := make([]uint32, len(weights)), 0, len(weights)
	for i, w := range weights {
		table[i].keepBelow, table[i].other = math.MaxUint32, uint32(i)
		if w < 1 {
			work[light] = uint32(i)
			light++
		} else {
			heavy--
			work[heavy] = uint32(i)
		}
	}
	for light > 0 && heavy < len(work) {
		light--
		l, h := work[light], work[heavy]
		table[l].keepBelow, table[l].other = uint32(max(0, weights[l])*(1<<32)), h
		if weights[h] -= 1 - weights[l]; weights[h] < 1 {
			work[light] = h
			light++
			heavy++
		}
	}
	return table
}

func (t aliasTable) draw(random uint64) uint32 {
	i, fraction := bits.Mul64(random, uint64(len(t)))
	cell, index := t[i], uint32(i)
	if uint32(fraction>>32) >= cell.keepBelow {
		index = cell.other
	}
	return index
}
