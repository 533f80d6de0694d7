package workloads

import "math"

var zipfKind = Kind{
	Name:    "zipf",
	Summary: "Poisson arrivals; the row of rank r is drawn in proportion to r^-skew",
	New:     newZipf,
}

var massExpiryKind = Kind{
	Name:      "mass-expiry",
	Summary:   "zipf, after every row was cached at time zero by the strategy's own TTL rule",
	CachesAll: true,
	New:       newZipf,
}

// Zipf is traffic with a few popular rows and a long tail.
type Zipf struct {
	Common
	Skew      float64 `key:"skew" max:"100" help:"0 is uniform; higher favours the top ranks"`
	Writes    float64 `key:"writes" max:"1" help:"the share of requests that write"`
	WriteKeys string  `key:"write_keys" oneof:"same independent uniform" help:"writes follow the reads' ranking, a ranking of their own, or none"`
}

func newZipf() Settings {
	return &Zipf{Common: Common{Rate: defaultRate}, Skew: 0.99, WriteKeys: "same"}
}

// weights returns each row's popularity, scaled to a mean of 1.
func (z *Zipf) weights(scene *Scene, write bool) []float64 {
	skew, order := z.Skew, byReads
	if write && z.WriteKeys == "uniform" {
		skew = 0
	} else if write && z.WriteKeys == "independent" {
		order = byWrites
	}
	weights, total := make([]float64, scene.Rows), 0.0
	for rank, row := range scene.order(order) {
		w := math.Exp(-skew * math.Log(float64(rank+1)))
		weights[row] = w
		total += w
	}
	scale := float64(scene.Rows) / total
	for i := range weights {
		weights[i] *= scale
	}
	return weights
}

// Open implements Settings.
func (z *Zipf) Open(scene *Scene) (Source, error) {
	reads := newAliasTable(z.weights(scene, false))
	writes := reads
	if z.Writes > 0 && z.WriteKeys != "same" {
		writes = newAliasTable(z.weights(scene, true))
	}
	stream := z.stream(scene, "rows")
	return newPoisson(scene, &z.Common, z.Writes, func(batch []Request) {
		for i := range batch {
			table := &reads
			if batch[i].Write {
				table = &writes
			}
			batch[i].ID = 1 + int64(table.draw(stream.Uint64()))
		}
	}), nil
}

// AddRates implements Steady.
func (z *Zipf) AddRates(scene *Scene, reads, writes []float32) {
	perRow := z.Rate / float64(scene.Rows)
	weights := z.weights(scene, false)
	for i, w := range weights {
		reads[i] += float32(w * perRow * (1 - z.Writes))
	}
	if z.WriteKeys != "same" {
		weights = z.weights(scene, true)
	}
	for i, w := range weights {
		writes[i] += float32(w * perRow * z.Writes)
	}
}
