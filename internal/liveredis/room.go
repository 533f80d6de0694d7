package liveredis

import (
	"cmp"
	"context"
	"fmt"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// Most returns a demand that asks for everything that any of some does.
func Most(demands []Demand) (most Demand) {
	for _, d := range demands {
		most.Conditions, most.Filters, most.Rewinds = most.Conditions || d.Conditions, most.Filters || d.Filters, most.Rewinds || d.Rewinds
		most.Notices, most.Tracking = most.Notices || d.Notices, most.Tracking || d.Tracking
	}
	return most
}

func (s *Server) takesAtMost(demands []Demand) (most room) {
	for _, d := range demands {
		takes := s.takes(d)
		most = room{max(most.bytes, takes.bytes), max(most.connections, takes.connections)}
	}
	return most
}

// A room is of one master. Zero means that it won't say.
type room struct{ bytes, connections float64 }

// free returns the least that any master has: under its maxmemory or, with none, in its machine.
func (s *Server) free(ctx context.Context) (r room) {
	if s.embedded != nil {
		memory, _ := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)() // zero if it can't be had
		return room{bytes: float64(memory)}
	}
	least := func(soFar, limit, used float64) float64 {
		if limit == 0 {
			return soFar
		}
		return min(cmp.Or(soFar, limit), max(1, limit-used))
	}
	for _, info := range s.infos(ctx) {
		n := info.numbers
		r = room{least(r.bytes, cmp.Or(n["maxmemory"], n["total_system_memory"]), n["used_memory"]), least(r.connections, n["maxclients"], n["connected_clients"])}
	}
	return r
}

func (s *Server) takes(d Demand) room {
	// The allocator's rounding, the table of expiries and longer names come on top of the model's count.
	// They nearly double it for tiny values, while a growing hash table stands beside its old self.
	const overhead, idleConnection = 2, 40 << 10
	couriers, listeners, readers := float64(s.connections(d)), 0.0, float64(d.Instances*s.readers(d))
	if d.Notices {
		listeners = float64(d.Instances)
	}
	connections := couriers + listeners + readers
	// Each connection's buffers may hold a command and its replies at once.
	inTransit := (couriers*float64(1+d.getsInPipeline()) + 2*readers) * d.LargestValue
	return room{overhead*d.Bytes/float64(len(s.tags)) + connections*idleConnection + inTransit, connections}
}

func bytesText(bytes float64) string { return humanize.IBytes(uint64(bytes)) }

// Fits refuses a demand for over half of what is free, since our keys could evict others'.
func (s *Server) Fits(ctx context.Context, demands ...Demand) error {
	switch takes, free := s.takesAtMost(demands), s.free(ctx); {
	case s.address.options.Crowd:
	case free.bytes > 0 && takes.bytes > free.bytes/2:
		return Refusal{fmt.Errorf("this would take about %s of the server's memory, over half of the %s that it has free, and could evict other keys; "+
			"lower data.rows or data.value_size, or allow it with --crowd", bytesText(takes.bytes), bytesText(free.bytes))}
	case free.connections > 0 && takes.connections > free.connections/2:
		return Refusal{fmt.Errorf("this would take %.0f of the server's connections, over half of the %.0f that it has free; "+
			"lower app.instances or the URL's pool_size, or allow it with --crowd", takes.connections, free.connections)}
	}
	return nil
}

// Footprint tells the user what the greatest of the demands will take.
func (s *Server) Footprint(ctx context.Context, demands ...Demand) string {
	takes, where, free := s.takesAtMost(demands), "", "The server won't say how much memory it has free."
	if len(s.tags) > 1 {
		where = " of each master"
	}
	if bytes := s.free(ctx).bytes; bytes > 0 {
		free = bytesText(bytes) + " is free."
	}
	return fmt.Sprintf("It takes up to about %s and %.0f connections%s, with keys under %s*. %s", bytesText(takes.bytes), takes.connections, where, s.Prefix(), free)
}
