package memory

import "unsafe"

// Touch brings some of a table's elements into the processor's cache, which Go has no instruction for.
// The fewer instructions lie between the reads, the more of their misses overlap. It may skip the last few. The result means nothing.
func Touch[T any](table []T, indices []uint32) (sum byte) {
	if len(table) == 0 {
		return 0
	}
	first := func(i uint32) byte { return *(*byte)(unsafe.Pointer(&table[i])) }
	for ; len(indices) >= 4; indices = indices[4:] {
		sum += first(indices[0]) + first(indices[1]) + first(indices[2]) + first(indices[3])
	}
	return sum
}
