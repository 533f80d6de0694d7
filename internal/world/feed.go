package world

import (
	"example.com/cachelab/sim"
	"example.com/cachelab/workloads"
)

const batchSize = 128

// A feed turns one workload's requests into arrivals.
type feed struct {
	world    *world
	workload int
	source   workloads.Source
	arrival  sim.Event
	buffer   [batchSize]workloads.Request
	ids      [batchSize]int64
	sink     uint64 // keeps the compiler from dropping prefetch
	ahead    []workloads.Request
	dry      bool
}

func (w *world) newFeed(workload int, source workloads.Source) *feed {
	f := &feed{world: w, workload: workload, source: source}
	f.arrival = sim.Event{Label: "arrival", Fire: f.arrive}
	return f
}

func (f *feed) arrive() {
	f.world.admit(&f.ahead[0], f.workload)
	f.ahead = f.ahead[1:]
	f.scheduleNext()
}

func (f *feed) scheduleNext() {
	if len(f.ahead) > 0 || f.refill() {
		f.world.kernel.At(f.ahead[0].At, &f.arrival)
	}
}

func (f *feed) refill() bool {
	if f.dry {
		return false
	}
	n, err := f.source.Fill(f.buffer[:])
	if err != nil {
		f.world.kernel.Stop(err)
	}
	f.ahead, f.dry = f.buffer[:n], n < len(f.buffer)
	f.prefetch()
	return n > 0
}

// prefetch reads the memory that the coming requests will need. In a tight loop
// the processor overlaps the cache misses that it would otherwise meet one by one.
func (f *feed) prefetch() {
	w, ids := f.world, f.ids[:len(f.ahead)]
	for i := range ids {
		ids[i] = f.ahead[i].ID
	}
	f.sink += w.judge.Touch(ids) + w.redis.Touch(ids) + w.db.Touch(ids)
}
