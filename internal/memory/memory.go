// Package memory tells whether a large allocation would fit. Go ends a program
// that runs out of memory with no chance to say why, so callers ask first.
package memory

import (
	"reflect"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// Less than this isn't worth asking about.
	small = 8 << 20
	// spare is left for everything else. Go reserves address space 64 MB at a time.
	spare = 192 << 20
)

// SizeOf returns the bytes of n values.
func SizeOf[T any](n int) int64 { return int64(n) * int64(reflect.TypeFor[T]().Size()) }

// Has reports whether that many more bytes fit the machine, the container and `ulimit -v`.
func Has(bytes int64) bool {
	if bytes < small {
		return true
	}
	resident, addressesLeft := usage()
	limit, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	return bytes+spare <= addressesLeft && (err != nil || uint64(resident+bytes+spare) <= limit)
}
