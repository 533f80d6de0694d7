package world

import (
	"math"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// mostValueBytes is Redis's own limit.
const mostValueBytes = 512 << 20

// PartShares returns each part's share of a row's size.
func (d *Data) PartShares() (shares []float64) {
	for _, p := range d.Parts {
		shares = append(shares, float64(p.Size)/float64(d.ValueSize))
	}
	return shares
}

// sizer returns the function that gives the bytes of a row, a part or a page.
func (d *Data) sizer(scene *workloads.Scene) func(strategies.Key) uint32 {
	// Sizes repeat with this period over ids, which are in no order of popularity.
	sizes := make([]float64, 1<<12)
	// Any latency's sampler draws a lognormal; here its nanoseconds are bytes.
	sampler := sim.Latency{P50: time.Duration(d.ValueSize), P99: time.Duration(max(d.ValueSize, d.SizeP99))}.Sampler(sim.NewStream(scene.Seed, "value sizes"))
	if d.SizeP99 == 0 {
		sizes = sizes[:1]
	}
	for i := range sizes {
		sizes[i] = float64(sampler.Draw())
	}
	big, shares := map[int64]bool{}, d.PartShares()
	if d.BigRows > 0 {
		for _, id := range scene.Hottest(int(d.BigRows)) {
			big[id] = true
		}
	}
	return func(key strategies.Key) uint32 {
		size := sizes[key.ID&int64(len(sizes)-1)]
		switch {
		case key.Space == strategies.SpacePage:
			size = float64(d.ValueSize) * float64(d.GroupSize)
		case d.BigRows > 0 && big[key.ID]:
			size = float64(d.BigSize)
		case scene.TraceKeys != nil && scene.TraceKeys.Size(key.ID) > 0:
			size = float64(scene.TraceKeys.Size(key.ID))
		}
		if key.Part > 0 {
			size = math.Round(size * shares[key.Part-1])
		}
		return uint32(min(size, mostValueBytes))
	}
}
