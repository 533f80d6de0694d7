// Package memory tells whether a large allocation would fit. Go ends a program
// that runs out of memory with no chance to say why, so callers ask first.
package memory

import (
	"math"
	"reflect"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// Less than this isn't worth asking about.
	small = 16 << 20
	// Go reserves address space in arenas of this size.
	arena = 64 << 20
)

// SizeOf returns the bytes of n values.
func SizeOf[T any](n int) int64 { return int64(n) * int64(reflect.TypeFor[T]().Size()) }

// Physical returns the bytes of the machine or container, or zero if they aren't known.
func Physical() int64 {
	limit, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return 0
	}
	return int64(min(limit, math.MaxInt64))
}

// HeapLimit returns the most that `ulimit -v` lets the heap grow to. Without one, it is vast.
func HeapLimit() int64 {
	_, addressesLeft := usage()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return min(addressesLeft, math.MaxInt64/2) + int64(stats.HeapSys) + arena
}

// Has reports whether one more allocation of that size fits the machine, the container and `ulimit -v`.
func Has(bytes int64) bool {
	if bytes < small {
		return true
	}
	resident, addressesLeft := usage()
	physical := Physical()
	return (bytes/arena+1)*arena+small <= addressesLeft && (physical == 0 || resident+bytes+arena <= physical)
}
