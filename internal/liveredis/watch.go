package liveredis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// What the server itself says: INFO, and HOTKEYS.

// An info is one master's reply to INFO.
type info struct {
	numbers map[string]float64
	policy  string
}

// infos returns one for each master, or nil if any can't be had.
func (s *Server) infos(ctx context.Context) (all []info) {
	err := s.eachMaster(ctx, func(master *redis.Client) error {
		sections, err := master.InfoMap(ctx).Result()
		numbers := map[string]float64{}
		for _, section := range sections {
			for name, value := range section {
				if x, err := strconv.ParseFloat(value, 64); err == nil {
					numbers[name] = x
				}
			}
		}
		all = append(all, info{numbers, sections["Memory"]["maxmemory_policy"]})
		return err
	})
	if err != nil {
		return nil
	}
	return all
}

var counters = []string{
	"total_commands_processed", "keyspace_hits", "keyspace_misses", "expired_keys", "evicted_keys",
	"total_net_input_bytes", "total_net_output_bytes", "used_cpu_user", "used_cpu_sys",
}

// growth returns nil if a master has restarted or been replaced, as far as that shows.
func growth(before, after []info) map[string]float64 {
	if before == nil || after == nil {
		return nil
	}
	grown := map[string]float64{}
	for i := range after {
		before, after := before[i].numbers, after[i].numbers
		for _, name := range counters {
			if now, has := after[name]; now < before[name] || after["process_id"] != before["process_id"] {
				return nil
			} else if has {
				grown[name] += now - before[name]
			}
		}
	}
	return grown
}

// A HotKey is one of those on which the server spent most, by its own account.
type HotKey struct {
	Key string
	CPU time.Duration
}

const (
	hotKeysListed = 10
	foreignKey    = "(not this run's)"
)

// A watch follows the server over one cell.
type watch struct {
	before []info
	// tracking has the masters on which this cell started HOTKEYS. Another's session is never stopped.
	tracking []*redis.Client
}

func (w *watch) begin(ctx context.Context, p *port, length time.Duration) {
	s := p.server
	if s.address.options.HotKeys && w.tracking == nil {
		// Its duration ends it if the run is killed.
		args := &redis.HotKeysStartArgs{Metrics: []redis.HotKeysMetric{redis.HotKeysMetricCPU}, Count: hotKeysListed, Duration: int64((length + time.Minute).Seconds())}
		_ = s.eachMaster(ctx, func(master *redis.Client) error { // Check has tried it, and without it the list is empty
			if master.HotKeysStart(ctx, args).Err() == nil {
				w.tracking = append(w.tracking, master)
			}
			return nil
		})
	}
	w.before = s.infos(ctx)
}

func (w *watch) end(p *port) (grown map[string]float64, hot []HotKey) {
	if w.before != nil {
		grown = growth(w.before, p.server.infos(uncancelled))
	}
	for _, master := range w.tracking {
		master.HotKeysStop(uncancelled)
		if result := master.HotKeysGet(uncancelled).Val(); result != nil {
			for _, entry := range result.ByCPUTime {
				name, ours := p.short(entry.Key)
				if !ours {
					name = foreignKey // results get passed around
				}
				micros, _ := strconv.ParseInt(fmt.Sprint(entry.Value), 10, 64)
				hot = append(hot, HotKey{name, time.Duration(micros) * time.Microsecond})
			}
		}
		master.HotKeysReset(uncancelled)
	}
	slices.SortStableFunc(hot, func(a, b HotKey) int { return cmp.Compare(b.CPU, a.CPU) })
	return grown, hot[:min(len(hot), hotKeysListed)]
}
