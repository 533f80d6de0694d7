package results

// Advice is what a search of strategies found.
type Advice struct {
	Format     int    `json:"format"`
	Experiment string `json:"experiment"`
	Title      string `json:"title"`
	// Sweep lists the swept keys. A strategy must pass at every point.
	Sweep []string `json:"sweep"`
	// Seeds counts the file's own, and FreshSeeds those that follow them.
	Seeds      int `json:"seeds"`
	FreshSeeds int `json:"fresh_seeds"`
	// Tried counts the candidates that were run.
	Tried int `json:"tried"`
	// CutShort means that the search had more to try when it reached its limit.
	CutShort bool `json:"cut_short"`
	// Passing has the simplest strategies that passed every stage, the best first.
	Passing []Choice `json:"passing"`
	// Faults are those of the experiment that the race explorer was given.
	Faults []string `json:"faults"`
	// Unexplored names what the experiment has and the explorer can't try. For those only the runs speak.
	Unexplored []string `json:"unexplored,omitempty"`
	// Risk names the property that the objective calls for, unless the explorer found that it holds for the best strategy.
	Risk string `json:"risk,omitempty"`
	// Racy has those that passed the screen, and were passed over because that property is violated or unknown.
	Racy []Choice `json:"racy"`
	// Closest has those that missed by least, if none passed.
	Closest []Choice `json:"closest"`
	// TTLs has the best strategy under other TTLs, as screened.
	TTLs []Choice `json:"ttls"`
	// Frontier has the screened candidates that no other beats on staleness, load and latency at once.
	Frontier []Choice `json:"frontier"`
	// Screened has every candidate, in the order in which they were tried.
	Screened []Choice `json:"screened"`
	// Notes tell of what the search left out.
	Notes []string `json:"notes,omitempty"`
	// TOML has the [[strategy]] tables of Passing, and of the strategies that expectations compare them with.
	TOML string `json:"toml"`
	// Runnable is a whole experiment that holds Passing to the objective. It is empty if none passed.
	Runnable string `json:"-"`
}

// A Stage is one test that a candidate must pass.
type Stage string

// The stages, in order.
const (
	// StageScreen is one seed, shortened unless something in the run takes a time of its own.
	StageScreen Stage = "screen"
	// StageRaces is the explorer, if one race would break a bound on staleness.
	StageRaces Stage = "explorer"
	// StageExpiry is the screen again, with the most read row made to expire during it.
	StageExpiry Stage = "hot-row-expiry"
	// StageSeeds is the file as `run` runs it.
	StageSeeds Stage = "own-seeds"
	// StageFresh is the whole run, on seeds that had no say in the search.
	StageFresh Stage = "fresh-seeds"
)

// A Choice is a strategy, as it did at one stage.
type Choice struct {
	Strategy string   `json:"strategy"`
	Use      []string `json:"use"`
	// Settings has the TTL and every key that isn't at its default.
	Settings Params `json:"settings"`
	Stage    Stage  `json:"stage"`
	OK       bool   `json:"ok"`
	// Metrics has each of AdviceMetrics at its worst sweep point, nil if it has no value.
	Metrics map[string]*float64 `json:"metrics"`
	// Expectations has every verdict for one that is passing, and otherwise those that failed.
	// The search's own have the number 0, and a Claim that says why they are there.
	Expectations []Verdict `json:"expectations"`
	// Confirmations has the other runs of one that is passing.
	Confirmations []Choice `json:"confirmations,omitempty"`
	// Explorer has the race explorer's verdict on each property that it was asked about: all, for one that is passing.
	Explorer map[string]string `json:"explorer,omitempty"`
}

// AdviceMetrics names what a Choice shows. Less is better in each.
var AdviceMetrics = []string{"stale_ratio", "stale_age_max_ms", "db_qps", "db_peak_qps", "latency_p99_ms", "unserved_ratio"}

// JSON returns the text of advice.json.
func (a *Advice) JSON() ([]byte, error) { return indented(a) }
