package strategies

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func randomKey(random *rand.Rand, ids int64) Key {
	return Key{ID: random.Int64N(ids) - 1 + random.Int64N(2)<<61, Space: Space(random.IntN(2)), Copy: uint8(random.IntN(2)), Part: uint8(random.IntN(2))}
}

func TestAKeyMapIsAMap(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		got, want := keyMap[int]{}, map[Key]int{}
		for range 3000 {
			k := randomKey(random, int64(1+seed))
			if value := got.find(k); got.count != len(want) || (value == nil) != (want[k] == 0) || value != nil && *value != want[k] {
				t.Fatalf("seed %d: %v should be %d, among %d keys", seed, k, want[k], len(want))
			}
			if random.IntN(2) == 0 {
				*got.add(k)++
				want[k]++
			} else if got.remove(k) == (want[k] > 0) {
				delete(want, k)
			}
		}
		var other keyMap[int]
		for k, value := range want {
			*other.add(k) = value
		}
		if !reflect.DeepEqual(got.Essence().Interface(), other.Essence().Interface()) {
			t.Errorf("seed %d: the explorer would tell two equal maps apart", seed)
		}
	}
}

func TestAnLRUEvictsTheLeastRecentlyUsed(t *testing.T) {
	for size := 1; size < 40; size++ {
		random := rand.New(rand.NewPCG(uint64(size), 0))
		cache, inOrder, values := newLRU[int](size), []Key{}, map[Key]int{}
		for step := 1; step < 2000; step++ {
			k := randomKey(random, 4)
			has, others := slices.Contains(inOrder, k), slices.DeleteFunc(slices.Clone(inOrder), func(other Key) bool { return other == k })
			value, right := cache.Peek(k)
			right = right == has && (!has || value == values[k])
			switch draw := random.IntN(100); {
			case draw == 0:
				cache.Purge()
				inOrder = nil
			case draw < 20:
				right, inOrder = right && cache.Remove(k) == has, others
			case draw < 50:
				got, found := cache.Get(k)
				if right = right && found == has && got == value; has {
					inOrder = slices.Concat(others, []Key{k})
				}
			default:
				right = right && cache.Add(k, step) == (len(others) == size)
				inOrder, values[k] = slices.Concat(others[max(0, len(others)+1-size):], []Key{k}), step
			}
			keys := cache.Keys()
			if !right || len(keys) != len(inOrder) || slices.ContainsFunc(inOrder, func(k Key) bool { return !slices.Contains(keys, k) }) {
				t.Fatalf("size %d, step %d: it has %v, not %v", size, step, keys, inOrder)
			}
		}
	}
}
