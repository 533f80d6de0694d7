package workloads

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"
)

// An aliasTable draws an index in proportion to its weight, with one look-up
// (Vose, 1991).
type aliasTable []struct{ keepBelow, other uint32 }

// newAliasTable uses up the weights.
func newAliasTable(weights []float64) aliasTable {
	floats.Scale(float64(len(weights))/floats.Sum(weights), weights)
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

// draw has no branch: it would be mispredicted half the time.
func (t aliasTable) draw(random uint64) uint32 {
	i, fraction := bits.Mul64(random, uint64(len(t)))
	cell := t[i]
	keep := uint32(int64(fraction>>32-uint64(cell.keepBelow)) >> 63) // all ones or all zeros
	return uint32(i)&keep | cell.other&^keep
}
