package memory

import "unsafe"

const hugePage = 2 << 20

// Table is make for a slice that will be used at random. A large one asks for
// huge pages, since faults and translations would take longer than the reads.
func Table[T any](length, capacity int64) []T {
	table := make([]T, length, capacity)
	if bytes := SizeOf[T](int(capacity)); bytes >= 4*hugePage {
		askForHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(table))), bytes))
	}
	return table
}
