package results

import "encoding/json"

// Capacities say how far one key can go before each strategy misses its expectations.
type Capacities struct {
	Format     int    `json:"format"`
	Experiment string `json:"experiment"`
	Title      string `json:"title"`
	Seeds      int    `json:"seeds"`
	// Vary is the key's path, and Entries names the workloads or events that it reaches.
	// Values are the first one's, and the others keep their proportion.
	Vary    string   `json:"vary"`
	Entries []string `json:"entries,omitempty"`
	// Sweep lists the other swept keys.
	Sweep []string   `json:"sweep"`
	Rows  []Capacity `json:"rows"`
	// Notes tell of what was left out.
	Notes []string `json:"notes,omitempty"`
}

// A Direction is the end of a key's range that a search is after.
type Direction string

// The directions.
const (
	Highest Direction = "highest"
	Lowest  Direction = "lowest"
)

// A Capacity is one strategy's, at one sweep point. Values are written as in a file.
type Capacity struct {
	Strategy string    `json:"strategy"`
	Params   Params    `json:"params"`
	Find     Direction `json:"find"`
	// Start is the file's own value, and Holds whether that passes.
	Start json.RawMessage `json:"start"`
	Holds bool            `json:"holds"`
	// Value is the furthest that passes, or nil if none was found.
	Value json.RawMessage `json:"value"`
	// Headroom is how many times harder Value is than Start, or nil if that has no answer.
	Headroom *float64 `json:"headroom"`
	// FailsAt is the nearest value beyond that fails: Start if none passes, nil if none fails.
	FailsAt json.RawMessage `json:"fails_at"`
	// Failed has the expectations that fail there, in the file's order.
	Failed []Verdict `json:"failed"`
	// Unsure has the expectations that hold at Value only as far as the run could see.
	Unsure []Verdict `json:"unsure,omitempty"`
	// Resources are as they were at FailsAt, the likeliest cause first.
	Resources []Resource `json:"resources"`
	// Monotonic is false if values passed and failed out of order.
	Monotonic bool `json:"monotonic"`
	// Probes has every value that was run, from the lowest.
	Probes []Probe `json:"probes"`
}

// A Resource is something that a run can run out of.
type Resource struct {
	Name      string `json:"name"`
	Saturated bool   `json:"saturated"`
	// Metric and Value are the evidence.
	Metric string  `json:"metric"`
	Value  float64 `json:"value"`
	// WorstSecond means that Value is that of the worst second, and not the summary's.
	WorstSecond bool `json:"worst_second,omitempty"`
}

// A Probe is one value that was run.
type Probe struct {
	Value  json.RawMessage `json:"value"`
	OK     bool            `json:"ok"`
	Failed []Verdict       `json:"failed,omitempty"`
}

// Failed counts the rows for which no value passed.
func (c *Capacities) Failed() (n int) {
	for _, row := range c.Rows {
		if row.Value == nil {
			n++
		}
	}
	return n
}

// JSON returns what `cachelab capacity --json` prints.
func (c *Capacities) JSON() ([]byte, error) { return indented(c) }
