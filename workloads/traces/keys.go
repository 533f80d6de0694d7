package traces

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/dustin/go-humanize"

	"example.com/cachelab/internal/memory"
)

// Keys numbers the distinct keys of traces from 1, in order of first appearance. The zero value is empty.
//
// A Go map would take three times the memory, couldn't give a name for an id, and would grow without asking.
type Keys struct {
	// A slot is zero, or holds a key's hash and then its id.
	slots   []uint64
	entries []entry // by id-1
	names   []byte
	sized   int64
}

type entry struct {
	nameEnd int
	reads   int64
	size    uint32
}

// Len counts the keys.
func (k *Keys) Len() int64 { return int64(len(k.entries)) }

// Name returns a key as Printable text.
func (k *Keys) Name(id int64) string { return Printable(string(k.name(uint32(id)))) }

// Reads counts the reads of a key.
func (k *Keys) Reads(id int64) int64 { return k.entries[id-1].reads }

// Size returns the bytes of the biggest value that a key had, or zero. It takes any id.
func (k *Keys) Size(id int64) int64 {
	if k.sized == 0 || uint64(id-1) >= uint64(len(k.entries)) {
		return 0
	}
	return int64(k.entries[id-1].size)
}

// MeanSize returns the mean over the keys that have a size, or zero if none has.
func (k *Keys) MeanSize() (sum int64) {
	if k.sized == 0 {
		return 0
	}
	for _, e := range k.entries {
		sum += int64(e.size)
	}
	return (sum + k.sized/2) / k.sized
}

// Top returns the ids of the n keys with the highest values. Of equals, the earlier wins.
func (k *Keys) Top(n int, value func(id int64) int64) (ids []int64) {
	least := int64(-1)
	trim := func() {
		slices.SortFunc(ids, func(a, b int64) int { return cmp.Or(cmp.Compare(value(b), value(a)), cmp.Compare(a, b)) })
		ids = ids[:min(n, len(ids))]
	}
	for id := int64(1); id <= k.Len() && n > 0; id++ {
		if value(id) <= least {
			continue
		}
		if ids = append(ids, id); len(ids)/2 >= n {
			trim()
			least = value(ids[n-1])
		}
	}
	trim()
	return ids
}

func (k *Keys) name(id uint32) []byte {
	start := 0
	if id > 1 {
		start = k.entries[id-2].nameEnd
	}
	return k.names[start:k.entries[id-1].nameEnd]
}

var seed = maphash.MakeSeed()

func hashOf(key []byte) uint32 { return uint32(maphash.Bytes(seed, key)) }

// find returns the id of the record's key, or zero.
func (k *Keys) find(r *record) uint32 {
	if len(k.slots) == 0 {
		return 0
	}
	hash, mask := uint64(r.hash), uint64(len(k.slots)-1)
	for i := hash & mask; k.slots[i] != 0; i = (i + 1) & mask {
		if slot := k.slots[i]; slot>>32 == hash && bytes.Equal(k.name(uint32(slot)), r.key) {
			return uint32(slot)
		}
	}
	return 0
}

const readAhead = 64

// touch brings into the processor's cache what find will need for up to readAhead records, and their
// states. In tight loops it overlaps the misses that it would otherwise meet one by one. The result means nothing.
func (k *Keys) touch(records []record, states []keyState) (sum uint64) {
	if len(k.entries) < 1<<12 {
		return 0
	}
	var slots [readAhead]uint64
	mask := uint64(len(k.slots) - 1)
	for i := range records {
		slots[i] = k.slots[uint64(records[i].hash)&mask]
	}
	for i := range records {
		hash := uint64(records[i].hash)
		for at := hash; slots[i] != 0 && slots[i]>>32 != hash; slots[i] = k.slots[at&mask] {
			at++
		}
	}
	for i, slot := range slots[:len(records)] {
		index := max(uint32(slot), 2) - 1
		slots[i], sum = uint64(k.entries[index-1].nameEnd), sum+uint64(k.entries[index].size)
		if int(index) < len(states) {
			sum += uint64(states[index].unfilled)
		}
	}
	for _, start := range slots[:len(records)] {
		sum += uint64(k.names[min(start, uint64(len(k.names)-1))])
	}
	return sum
}

var errTooManyKeys = errors.New("a trace may have at most 100 million distinct keys")

// add takes a key that find didn't.
func (k *Keys) add(r *record) (id uint32, err error) {
	if k.Len() == MaxKeys {
		return 0, errTooManyKeys
	}
	if len(k.entries) == cap(k.entries) {
		if err := k.grow(); err != nil {
			return 0, err
		}
	}
	if k.names, err = reserve(k.names, len(r.key), k); err != nil {
		return 0, err
	}
	k.names = append(k.names, r.key...)
	k.entries = append(k.entries, entry{nameEnd: len(k.names)})
	k.place(uint64(r.hash)<<32 | uint64(k.Len()))
	return uint32(k.Len()), nil
}

func (k *Keys) place(slot uint64) {
	mask := uint64(len(k.slots) - 1)
	i := slot >> 32 & mask
	for k.slots[i] != 0 {
		i = (i + 1) & mask
	}
	k.slots[i] = slot
}

// grow doubles the room, and keeps a quarter of the slots free.
func (k *Keys) grow() error {
	old, n := k.slots, max(2*len(k.slots), 1<<10)
	if !memory.Has(memory.SizeOf[uint64](n) + memory.SizeOf[entry](n*3/4)) {
		return k.outOfMemory()
	}
	k.slots, k.entries = make([]uint64, n), append(make([]entry, 0, n*3/4), k.entries...)
	for _, slot := range old {
		if slot != 0 {
			k.place(slot)
		}
	}
	return nil
}

func (k *Keys) setSize(id uint32, size int64) {
	e := &k.entries[id-1]
	if e.size == 0 {
		k.sized++
	}
	e.size = max(e.size, uint32(min(size, maxValueBytes)))
}

// reserve makes room for more items by doubling. append's smaller steps would strand four times as much address space.
func reserve[T any](items []T, more int, k *Keys) ([]T, error) {
	if len(items)+more <= cap(items) {
		return items, nil
	}
	n := 2 * (len(items) + more)
	if !memory.Has(memory.SizeOf[T](n)) {
		return items, k.outOfMemory()
	}
	return append(make([]T, 0, n), items...), nil
}

func (k *Keys) outOfMemory() error {
	return fmt.Errorf("%w, and this process has memory for only the %s so far; shorten the trace, or skip keys with `ignore`", errTooManyKeys, humanize.Comma(k.Len()))
}
