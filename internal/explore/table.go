package explore

// A table maps hashes to values. Its keys are random already, which makes it
// quicker than a map, and the search does little else but look things up.
type table[V any] struct {
	cells []cell[V] // their number is a power of two; a key of zero is a free one
	count int
}

type cell[V any] struct {
	value V
	key   hash
}

func (t *table[V]) place(key hash) *cell[V] {
	mask := hash(len(t.cells) - 1)
	for i := key >> 1; ; i++ {
		if c := &t.cells[i&mask]; c.key == key || c.key == 0 {
			return c
		}
	}
}

func (t *table[V]) get(key hash) (value V, found bool) {
	if t.count == 0 {
		return value, false
	}
	c := t.place(max(key, 1))
	return c.value, c.key != 0
}

func (t *table[V]) set(key hash, value V) {
	if 3*t.count >= 2*len(t.cells) {
		old := t.cells
		t.cells = make([]cell[V], max(4, 2*len(old)))
		for _, c := range old {
			if c.key != 0 {
				*t.place(c.key) = c
			}
		}
	}
	c := t.place(max(key, 1))
	if c.key == 0 {
		t.count++
	}
	*c = cell[V]{value, max(key, 1)}
}
