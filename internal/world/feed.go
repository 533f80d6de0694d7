package world

import (
	"example.com/cachelab/sim"
	"example.com/cachelab/workloads"
)

// A feed turns one workload's requests into arrivals.
type feed struct {
	world    *world
	workload int
	source   workloads.Source
	arrival  sim.Event
	buffer   [256]workloads.Request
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
	return n > 0
}
