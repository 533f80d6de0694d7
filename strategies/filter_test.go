package strategies

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBloomAtOnePercentTakesUnderTenBitsARow(t *testing.T) {
	const rows, probes = 100_000, 1_000_000
	shape := FilterShape{Capacity: rows, ErrorRate: 0.01}
	filter, passed := shape.New(), 0
	for id := range int64(rows) {
		filter.Add(id)
	}
	for id := range int64(probes) {
		if filter.Has(rows + id) {
			passed++
		}
	}
	bits, hashes := float64(shape.Bytes()*8)/rows, shape.empty().(*bloomBits).bits.K()
	if bits < 9.585 || bits > 9.586 || hashes != 7 || passed < 9700 || passed > 10_400 {
		t.Errorf("%v bits a row and %d hashes pass %d in a million", bits, hashes, passed)
	}
}

func TestCuckooNeverForgetsHoweverFull(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		filter := FilterShape{Capacity: 1 + random.Int64N(200), ErrorRate: []float64{0.5, 0.01}[seed%2], Cuckoo: true}.New()
		var members []int64
		for range 600 {
			if i := random.IntN(3 * (len(members) + 1)); i < len(members) {
				filter.Remove(members[i])
				members = slices.Delete(members, i, i+1)
			} else {
				members = append(members, random.Int64N(400)) // some more than once
				filter.Add(members[len(members)-1])
			}
			if slices.ContainsFunc(members, func(id int64) bool { return !filter.Has(id) }) {
				t.Fatalf("seed %d: one of %d members was forgotten", seed, len(members))
			}
		}
	}
}

func TestALazyFilterAnswersAsAnEagerOne(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		shape := FilterShape{Capacity: 10 + random.Int64N(50), ErrorRate: 0.2, Cuckoo: seed%2 == 0}
		lazy, eager, scanned := shape.New(), shape.empty(), int64(0)
		for step := range 150 {
			switch id, draw := random.Int64N(100)-1, random.IntN(1+step); {
			case draw < 30:
				scanned++
				lazy.Add(scanned)
				eager.Add(scanned)
			case draw == 30:
				lazy.Add(id)
				eager.Add(id)
			case draw == 31:
				lazy.Remove(id)
				eager.Remove(id)
			case draw == 32:
				old := lazy
				lazy = old.Clone()
				old.Add(id)
			case lazy.Has(id) != eager.Has(id):
				t.Fatalf("seed %d: they differ on %d", seed, id)
			}
		}
	}
}
