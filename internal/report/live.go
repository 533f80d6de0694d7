package report

import (
	"fmt"
	"slices"
	"strings"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// A generator that is this late at p99 shows in the latencies of a nearby Redis.
const noticeablyLateMillis = 1

func liveServer(l *results.Live) string {
	switch l.Topology {
	case "cluster":
		return fmt.Sprintf("live on a cluster of %s with %s", l.Server, words.Plural(l.Masters, "master", "masters"))
	case "sentinel":
		return "live on " + l.Server + ", through Sentinel"
	}
	return "live on " + l.Server
}

// LiveNotes tell what a real server changed, what it counted, and what went wrong.
func LiveNotes(s *results.Summary) (notes []string) {
	if s.Live == nil {
		return nil
	}
	for _, note := range []func(*results.Summary) string{overriddenNote, pacingNote, queueNote, filterNote, infoNote, hotKeysNote} {
		if text := note(s); text != "" {
			notes = append(notes, text)
		}
	}
	if s.Live.Topology == "embedded" {
		notes = append(notes, "miniredis runs inside this program and is slower than Redis, scripts above all: its latencies say little.")
	}
	var troubles []string
	for _, row := range s.Rows {
		for _, trouble := range row.Live.Troubles {
			troubles = append(troubles, fmt.Sprintf("The server failed under %s, %s.", strings.TrimSpace(row.Strategy+" "+words.Point(s.Sweep, row.Params)), trouble))
		}
	}
	if more := len(troubles) - words.MostListed; more > 0 {
		troubles = append(troubles[:words.MostListed], fmt.Sprintf("summary.json tells of %s.", words.Plural(more, "more failure", "more failures")))
	}
	return append(notes, troubles...)
}

func overriddenNote(s *results.Summary) string {
	var keys, changed []string
	for _, setting := range s.Live.Overridden {
		if keys = append(keys, setting.Key); !setting.Default {
			changed = append(changed, setting.Key+" = "+setting.Value)
		}
	}
	note := "The real server overrides [redis]: " + strings.Join(keys, ", ") + "."
	if len(changed) > 0 {
		note += " So this experiment's " + strings.Join(changed, ", ") + " did not apply."
	}
	return note
}

func pacingNote(s *results.Summary) string {
	var p99, most float64
	for _, row := range s.Rows {
		p99, most = max(p99, row.Live.LateP99Millis), max(most, row.Live.LateMaxMillis)
	}
	late := fmt.Sprintf("%s late at p99, and %s at most", words.WithUnit(p99, metrics.Millis, 2), words.WithUnit(most, metrics.Millis, 2))
	if p99 < noticeablyLateMillis {
		return "Requests were let in up to " + late + "; latency counts from the scheduled arrival."
	}
	return "The generator fell behind: requests were let in up to " + late + ". Latency counts from the scheduled arrival, so it includes that."
}

func queueNote(s *results.Summary) string {
	p99 := 0.0
	for _, row := range s.Rows {
		p99 = max(p99, row.Live.QueuedP99Millis)
	}
	if p99 < noticeablyLateMillis {
		return ""
	}
	return "Commands waited up to " + words.WithUnit(p99, metrics.Millis, 2) + " at p99 for a connection, which latency includes: " +
		"the server or this machine was busy, or the URL needs a greater pool_size."
}

func filterNote(s *results.Summary) string {
	var ways []string
	for _, row := range s.Rows {
		if way := row.Live.Filter; way != "" && !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	if len(ways) == 0 {
		return ""
	}
	return "Filters in Redis used " + strings.Join(ways, " and ") + "."
}

func infoNote(s *results.Summary) string {
	sums := map[string]float64{}
	for _, row := range s.Rows {
		if row.Live.Info == nil {
			return "The server's INFO counters could not be had for every row."
		}
		for name, grown := range row.Live.Info {
			sums[name] += grown
		}
	}
	var parts []string
	for _, name := range []string{"total_commands_processed", "keyspace_hits", "keyspace_misses", "expired_keys", "evicted_keys"} {
		if sum, ok := sums[name]; ok {
			parts = append(parts, name+" "+words.Number(sum))
		}
	}
	note := "The server's INFO grew by " + strings.Join(parts, ", ") + ", its other clients included; summary.json has each row's."
	if sums["evicted_keys"] > 0 {
		note += " It was full, and the keys that it evicted may have been anyone's."
	}
	return note
}

func hotKeysNote(s *results.Summary) string {
	var parts []string
	for _, k := range s.Rows[0].Live.HotKeys[:min(words.MostListed, len(s.Rows[0].Live.HotKeys))] {
		parts = append(parts, k.Key+" "+words.WithUnit(k.CPUMillis, metrics.Millis, 3))
	}
	if len(parts) == 0 {
		return ""
	}
	return "HOTKEYS by CPU time, under " + s.Rows[0].Strategy + ": " + strings.Join(parts, ", ") + "."
}
