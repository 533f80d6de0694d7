package workloads

import (
	"fmt"
	"time"
)

var hotKeyKind = Kind{
	Name:    "hot-key",
	Summary: "Poisson arrivals on a few rows, which may move over time",
	New:     func() Settings { return &HotKey{Arrivals: newArrivals(), Keys: 1} },
}

// HotKey is traffic on a few rows: at first, the ones that zipf ranks highest.
type HotKey struct {
	Arrivals
	Mix
	Keys      int64         `key:"keys" min:"1" max:"1e8" help:"rows that share the traffic evenly"`
	MoveEvery time.Duration `key:"move_every" zero:"never" min:"1ms" help:"how often other rows, picked at random, take over"`
}

// Check implements Checker.
func (h *HotKey) Check(scene *Scene) (string, error) {
	if h.Keys > scene.Rows {
		return "keys", fmt.Errorf("%d is more than `data.rows`, which is %d", h.Keys, scene.Rows)
	}
	if key, err := h.check(scene); err != nil {
		return key, err
	}
	return h.Arrivals.Check(scene)
}

// Open implements Settings.
func (h *HotKey) Open(scene *Scene) (Source, error) {
	order, stream, moves := scene.order(byReads), h.stream(scene, "rows"), h.stream(scene, "moves")
	firstRank, nextMove := int64(1), h.From+h.MoveEvery
	mixer := h.mixer(scene, &h.Arrivals, 0)
	return h.open(scene, func(batch []Request) error {
		for i := range batch {
			r := &batch[i]
			if h.MoveEvery > 0 && r.At >= nextMove {
				firstRank, nextMove = moves.Int64N(scene.Rows), r.At+h.MoveEvery-(r.At-h.From)%h.MoveEvery
			}
			if !mixer.choose(r) {
				r.ID = order.id(firstRank + stream.Int64N(h.Keys))
			}
		}
		return mixer.err()
	}), nil
}
