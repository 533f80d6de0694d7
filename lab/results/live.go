package results

import "slices"

// Live describes a run against a real server. It never says where that is.
type Live struct {
	// Server is the product and its version. Topology is "standalone", "sentinel", "cluster" or "embedded".
	Server   string `json:"server"`
	Topology string `json:"topology"`
	Masters  int    `json:"masters"`
	// Atomics is "scripts" or "functions".
	Atomics string `json:"atomics"`
	// Overridden has the experiment's [redis] settings, none of which holds for a real server.
	Overridden []Setting `json:"overridden"`
}

// A Setting is a key of an experiment with its value, as TOML.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Default means that the experiment left it alone.
	Default bool `json:"default"`
}

// A LiveRow is what only a live run knows of a Row, over all its seeds and their warm-ups.
type LiveRow struct {
	// How long after their scheduled arrival requests were let in.
	LateP50Millis float64 `json:"late_p50_ms"`
	LateP99Millis float64 `json:"late_p99_ms"`
	LateMaxMillis float64 `json:"late_max_ms"`
	// How long commands waited on this side for a connection.
	QueuedP99Millis float64 `json:"queued_p99_ms"`
	// Filter says how the server held one: "BF.*", "CF.*" or "plain commands".
	Filter string `json:"filter,omitempty"`
	// Info has the growth of the server's own counters, to which its other clients add. It is nil if they couldn't be had.
	Info map[string]float64 `json:"info,omitempty"`
	// HotKeys are the first seed's, from the server's HOTKEYS.
	HotKeys []ServerKey `json:"hotkeys,omitempty"`
	// Troubles tell of failures that no event caused.
	Troubles []string `json:"troubles,omitempty"`
}

// A ServerKey is a key with the time that the server spent on it.
type ServerKey struct {
	Key       string  `json:"key"`
	CPUMillis float64 `json:"cpu_ms"`
}

// Troubled reports whether a real server failed during the run.
func (s *Summary) Troubled() bool {
	return slices.ContainsFunc(s.Rows, func(r Row) bool { return r.Live != nil && len(r.Live.Troubles) > 0 })
}
