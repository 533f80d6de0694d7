package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/schema"
)

// DefaultTolerance is the share by which a metric may worsen and still pass.
const DefaultTolerance = 0.05

// liveMetrics names what a live run and a simulated one are compared by.
var liveMetrics = []string{"hit_ratio", "db_qps", "latency_p50_ms", "latency_p99_ms", "stale_ratio", "error_ratio"}

// CompareOptions say what counts as a regression.
type CompareOptions struct {
	// Metrics replaces KeyMetrics, or the fewer that are judged if just one side is live.
	Metrics []string
	// Tolerance replaces DefaultTolerance. It is a share of the old value or, for a ratio above a half, of what it lacks of 1.
	Tolerance *float64
}

// A Comparison is what changed from one Summary to another.
type Comparison struct {
	Format int `json:"format"`
	// Regressed means that a metric is Worse, or something is Missing or NewlyFailing.
	Regressed bool `json:"regressed"`
	// Undecided means that a metric looks worse, and the seeds are too few to tell: there is one on each
	// side, or a fault that none had has appeared in a few.
	Undecided bool `json:"undecided"`
	// OK means neither.
	OK        bool     `json:"ok"`
	Old       Side     `json:"old"`
	New       Side     `json:"new"`
	Tolerance float64  `json:"tolerance"`
	Metrics   []string `json:"metrics"`
	// Rows has those on both sides, in the new order.
	Rows    []RowChange `json:"rows"`
	Missing []RowName   `json:"missing"`
	Added   []RowName   `json:"added"`
	// NewlyFailing are the new side's failures that the old side didn't have, and Dropped the old side's verdicts that are gone.
	NewlyFailing []Verdict `json:"newly_failing"`
	Dropped      []Verdict `json:"dropped_expectations"`
	// Rankings has one for each metric, if the sides are Mixed.
	Rankings []Ranking `json:"rankings,omitempty"`
}

// A Side describes one of the two summaries.
type Side struct {
	// Label is "old" or "new", or else "simulated" or "live".
	Label      string   `json:"label"`
	Experiment string   `json:"experiment"`
	Seeds      int      `json:"seeds"`
	Sweep      []string `json:"sweep"`
	// Troubled means that a real server failed during the run.
	Troubled bool `json:"troubled,omitempty"`
}

func sideOf(label string, s *Summary) Side {
	return Side{label, s.Experiment, s.Seeds, s.Sweep, s.Troubled()}
}

// A RowName tells a row from the others.
type RowName struct {
	Strategy string `json:"strategy"`
	Params   Params `json:"params"`
}

// A RowChange is one strategy at one sweep point, on both sides.
type RowChange struct {
	RowName
	// Metrics lacks those that have a value on neither side.
	Metrics map[string]*Change `json:"metrics"`
	// OldRow and NewRow are positions in each summary's Rows.
	OldRow int `json:"-"`
	NewRow int `json:"-"`
}

// Count returns the number of the row's metrics with that outcome.
func (r *RowChange) Count(outcome Outcome) (n int) {
	for _, change := range r.Metrics {
		if change.Outcome == outcome {
			n++
		}
	}
	return n
}

// Count returns the number of figures with that outcome.
func (c *Comparison) Count(outcome Outcome) (n int) {
	for _, row := range c.Rows {
		n += row.Count(outcome)
	}
	return n
}

// Mixed reports whether one side is live and the other simulated.
func (c *Comparison) Mixed() bool { return c.Old.Label != "old" }

// JSON returns the text of compare.json.
func (c *Comparison) JSON() ([]byte, error) { return indented(c) }

// Compare matches rows by strategy and swept values, and judges each change. It fails only on bad options.
func Compare(old, latest *Summary, options CompareOptions) (*Comparison, error) {
	c := &Comparison{
		Format: Format, Old: sideOf("old", old), New: sideOf("new", latest),
		Tolerance: *cmp.Or(options.Tolerance, new(DefaultTolerance)), Metrics: KeyMetrics,
		Rows: []RowChange{}, Missing: []RowName{}, Added: []RowName{},
	}
	if (old.Live == nil) != (latest.Live == nil) {
		if c.Old.Label, c.New.Label, c.Metrics = "simulated", "live", liveMetrics; old.Live != nil {
			c.Old.Label, c.New.Label = c.New.Label, c.Old.Label
		}
	}
	if err := c.choose(options.Metrics); err != nil {
		return nil, err
	}
	c.judge(c.matchRows(old, latest))
	c.matchVerdicts(old, latest)
	if c.Mixed() {
		c.rank(old, latest)
	}
	c.Regressed = c.Count(Worse)+len(c.Missing)+len(c.NewlyFailing) > 0
	c.OK = !c.Regressed && !c.Undecided
	return c, nil
}

func (c *Comparison) choose(names []string) error {
	if !(c.Tolerance >= 0 && c.Tolerance < 1) {
		return fmt.Errorf("the tolerance is a share, from 0 to below 1, not %g; for 5%% write 0.05", c.Tolerance)
	}
	if len(names) > 0 {
		c.Metrics = nil
	}
	for _, name := range names {
		if name = strings.ToLower(name); metrics.Find(name) < 0 {
			return fmt.Errorf("unknown metric %q; %s", name, schema.Suggest(name, metrics.Names()))
		} else if !slices.Contains(c.Metrics, name) {
			c.Metrics = append(c.Metrics, name)
		}
	}
	return nil
}

// Text returns a swept key's value without JSON's quotes.
func (p Params) Text(key string) string {
	var text string
	if json.Unmarshal(p[key], &text) != nil {
		return string(p[key])
	}
	return text
}

// pointKeys gives a sweep point the same key however it was written, as "1m" or "60s". It remembers, since parsing is slow.
type pointKeys map[string]string

func (known pointKeys) of(p Params) (key string) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		text := string(p[name])
		if _, ok := known[text]; !ok {
			known[text] = schema.ParseValue(p.Text(name), schema.Pos{}).Canonical()
		}
		key += name + "\n" + known[text] + "\n"
	}
	return key
}

func (c *Comparison) matchRows(old, latest *Summary) (changes []*Change) {
	keys, unmatched := pointKeys{}, map[string]int{}
	keyOf := func(r Row) string { return keys.of(r.Params) + r.Strategy }
	for i, row := range old.Rows {
		unmatched[keyOf(row)] = i
	}
	for i, row := range latest.Rows {
		was, ok := unmatched[keyOf(row)]
		if !ok {
			c.Added = append(c.Added, RowName{row.Strategy, row.Params})
			continue
		}
		delete(unmatched, keyOf(row))
		both := RowChange{RowName{row.Strategy, row.Params}, map[string]*Change{}, was, i}
		for _, name := range c.Metrics {
			if change := newChange(metrics.Catalog[metrics.Find(name)], old, latest, &old.Rows[was], &row); change != nil {
				both.Metrics[name], changes = change, append(changes, change)
			}
		}
		c.Rows = append(c.Rows, both)
	}
	for _, i := range slices.Sorted(maps.Values(unmatched)) {
		c.Missing = append(c.Missing, RowName{old.Rows[i].Strategy, old.Rows[i].Params})
	}
	return changes
}

// matchVerdicts goes by what an expectation says, since its number moves when the file is edited.
func (c *Comparison) matchVerdicts(old, latest *Summary) {
	keys := pointKeys{}
	keyOf := func(v Verdict) string {
		bounds, _ := json.Marshal([]*float64{v.Min, v.Max}) // an expectation's are finite
		return strings.Join([]string{keys.of(v.Params), v.Strategy, v.Metric, v.RelativeTo, v.Workload, v.From, v.Until, string(bounds)}, "\n")
	}
	failed, kept := map[string]bool{}, map[string]bool{}
	for _, v := range old.Expectations {
		failed[keyOf(v)] = !v.OK
	}
	c.NewlyFailing, c.Dropped = []Verdict{}, []Verdict{}
	for _, v := range latest.Expectations {
		// A real server doesn't tell all that a model does.
		unmeasured := c.Mixed() && v.Value == nil && !slices.ContainsFunc(latest.Rows, func(r Row) bool {
			return r.Metrics[v.Metric] != nil || r.NeverRecovers && v.Metric == "recovery_s"
		})
		if kept[keyOf(v)] = true; !v.OK && !failed[keyOf(v)] && !unmeasured {
			c.NewlyFailing = append(c.NewlyFailing, v)
		}
	}
	for _, v := range old.Expectations {
		if !kept[keyOf(v)] {
			c.Dropped = append(c.Dropped, v)
		}
	}
}
