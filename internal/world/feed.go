package world

import (
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/workloads"
)

const batchSize = 512

// A feed turns one workload's requests into arrivals.
type feed struct {
	*workloads.Common
	world       *world
	workload    int
	part        uint8
	firstSource uint32
	source      workloads.Source
	arrival     func()

	// A closed loop has clients.
	clients int
	think   sim.Sampler

	buffer       [batchSize]workloads.Request
	next, filled uint // in buffer
	dry          bool
	prefetcher
}

func (w *world) newFeed(workload int, source workloads.Source) *feed {
	settings := w.config.Workloads[workload].Settings
	f := &feed{Common: settings.Base(), world: w, workload: workload, source: source, part: w.config.Data.PartNumber(settings.Base().Part)}
	for _, earlier := range w.feeds {
		f.firstSource += uint32(earlier.Sources)
	}
	f.arrival = f.arrive
	if synthetic, ok := settings.(workloads.Synthetic); ok && synthetic.Timing().Clients > 0 {
		f.clients, f.arrival = synthetic.Timing().Clients, f.clientArrives
		f.think = sim.Latency{Mean: synthetic.Timing().Think}.Sampler(sim.NewStream(w.Seed, "workload "+f.Name+": think"))
	}
	return f
}

func (f *feed) start() {
	if f.looksAhead() {
		f.lookAhead()
	} else if f.clients == 0 {
		f.scheduleNext()
	}
	for range f.clients {
		f.world.kernel.At(f.From+f.think.Draw(), f.arrival)
	}
}

func (f *feed) arrive() {
	f.admit(&f.buffer[f.next%batchSize])
	f.next++
	f.scheduleNext()
}

func (f *feed) admit(r *workloads.Request) {
	f.world.admit(r, f, f.world.recorder.Account(f.workload), false)
}

func (f *feed) scheduleNext() {
	if f.hasMore() {
		f.world.kernel.Again(f.buffer[f.next%batchSize].At, f.arrival)
	}
}

func (f *feed) hasMore() bool { return f.next < f.filled || f.refill() }

func (f *feed) clientArrives() {
	if now := f.world.kernel.Now(); now < f.End(f.world.config.Duration) && f.hasMore() {
		r := &f.buffer[f.next]
		r.At, f.next = now, f.next+1
		f.admit(r)
	}
}

// A client that is refused at once doesn't ask again at once.
const leastFailedRound = time.Millisecond

// clientIsFree starts a closed loop's next round.
func (f *feed) clientIsFree(arrivedAt, endedAt time.Duration, succeeded bool) {
	next := endedAt + f.think.Draw()
	if !succeeded {
		next = max(next, arrivedAt+leastFailedRound)
	} else if next == arrivedAt {
		next += workloads.InstantRound
	}
	f.world.kernel.At(next, f.arrival)
}

func (f *feed) refill() bool {
	if f.dry {
		return false
	}
	n, err := f.source.Fill(f.buffer[:])
	if err != nil {
		f.world.kernel.Stop(err)
	}
	f.next, f.filled, f.dry = 0, uint(n), n < len(f.buffer)
	f.prefetch(f.world, f.buffer[:n])
	return n > 0
}
