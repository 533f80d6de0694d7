package profile

import (
	"cmp"
	"slices"
)

// A tally counts the keys that have each value above zero, the highest first.
type tally []tallied

type tallied struct{ value, keys int64 }

func tallyOf(keys int64, value func(id int64) int64) (t tally) {
	counts := map[int64]int64{}
	for id := int64(1); id <= keys; id++ {
		if v := value(id); v > 0 {
			counts[v]++
		}
	}
	for value, keys := range counts {
		t = append(t, tallied{value, keys})
	}
	slices.SortFunc(t, func(a, b tallied) int { return cmp.Compare(b.value, a.value) })
	return t
}

func (t tally) sums() (keys, total int64) {
	for _, group := range t {
		keys, total = keys+group.keys, total+group.keys*group.value
	}
	return keys, total
}

// ranked returns the value at a rank from 1.
func (t tally) ranked(rank int64) int64 {
	for _, group := range t {
		if rank -= group.keys; rank <= 0 {
			return group.value
		}
	}
	return 0
}
