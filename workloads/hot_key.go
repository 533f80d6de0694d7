package workloads

import (
	"fmt"
	"time"
)

var hotKeyKind = Kind{
	Name:    "hot-key",
	Summary: "Poisson arrivals on a few rows, which may move over time",
	New:     func() Settings { return &HotKey{Common: Common{Rate: defaultRate}, Keys: 1} },
}

// HotKey is traffic on a few rows: at first, the ones that zipf ranks highest.
type HotKey struct {
	Common
	Keys      int64         `key:"keys" min:"1" max:"1e8" help:"rows that share the traffic evenly"`
	Writes    float64       `key:"writes" max:"1" help:"the share of requests that write"`
	MoveEvery time.Duration `key:"move_every" zero:"never" min:"1ms" help:"how often other rows, picked at random, take over"`
}

// Check implements Checker.
func (h *HotKey) Check(rows int64) (string, error) {
	if h.Keys > rows {
		return "keys", fmt.Errorf("%d is more than `data.rows`, which is %d", h.Keys, rows)
	}
	return "", nil
}

// Open implements Settings.
func (h *HotKey) Open(scene *Scene) (Source, error) {
	order, stream, moves := scene.order(byReads), h.stream(scene, "rows"), h.stream(scene, "moves")
	firstRank, nextMove := int64(1), h.From+h.MoveEvery
	return newPoisson(scene, &h.Common, h.Writes, func(batch []Request) {
		for i := range batch {
			if at := batch[i].At; h.MoveEvery > 0 && at >= nextMove {
				firstRank, nextMove = moves.Int64N(scene.Rows), at+h.MoveEvery-(at-h.From)%h.MoveEvery
			}
			batch[i].ID = order.id(firstRank + stream.Int64N(h.Keys))
		}
	}), nil
}

// AddRates implements Steady.
func (h *HotKey) AddRates(scene *Scene, reads, writes []float32) {
	perKey, order := h.Rate/float64(h.Keys), scene.order(byReads)
	for rank := range h.Keys {
		row := order.id(rank+1) - 1
		reads[row] += float32(perKey * (1 - h.Writes))
		writes[row] += float32(perKey * h.Writes)
	}
}
