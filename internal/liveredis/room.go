package liveredis

import (
	"cmp"
	"context"
	"fmt"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// Most returns a demand that is as great as each of some.
func Most(demands []Demand) (most Demand) {
	for _, d := range demands {
		most.Conditions, most.Filters = most.Conditions || d.Conditions, most.Filters || d.Filters
		most.Notices, most.Tracking = most.Notices || d.Notices, most.Tracking || d.Tracking
		most.Instances, most.PeakRate, most.Bytes = max(most.Instances, d.Instances), max(most.PeakRate, d.PeakRate), max(most.Bytes, d.Bytes)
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
	const overhead, bytesPerConnection = 1.6, 40 << 10
	connections := s.connections(d)
	if d.Notices {
		connections += d.Instances * (1 + s.readers(d))
	}
	return room{overhead*d.Bytes/float64(len(s.tags)) + float64(connections*bytesPerConnection), float64(connections)}
}

func bytesText(bytes float64) string { return humanize.IBytes(uint64(bytes)) }

// Fits refuses a demand for over half of what is free, since our keys could evict others'.
func (s *Server) Fits(ctx context.Context, d Demand) error {
	switch takes, free := s.takes(d), s.free(ctx); {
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

// Footprint tells the user what a demand will take.
func (s *Server) Footprint(ctx context.Context, d Demand) string {
	takes, where, free := s.takes(d), "", "The server won't say how much memory it has free."
	if len(s.tags) > 1 {
		where = " of each master"
	}
	if bytes := s.free(ctx).bytes; bytes > 0 {
		free = bytesText(bytes) + " is free."
	}
	return fmt.Sprintf("It takes up to about %s and %.0f connections%s, with keys under %s*. %s", bytesText(takes.bytes), takes.connections, where, s.Prefix(), free)
}
