// Package strategies holds the caching mechanisms, the ports they talk through,
// and the rules that combine them. A mechanism is plain blocking Go that knows
// nothing of the simulator, and calls no other mechanism.
package strategies

import "time"

// A Mechanism declares one technique.
type Mechanism struct {
	Name string
	// Summary is one line; Help says how it works and how it fails.
	Summary, Help string
	Role          Role
	Layer         Layer
	Needs         Needs
	// Gives is what a write policy offers to the needs of others.
	Gives Needs
	// Conflicts gives the reason why it can't go with each of some others, by name.
	Conflicts map[string]string
	// Harm names a metric of data loss that it risks even where a run shows none: lost_writes or dirty_reads.
	// advise leaves it out unless the experiment allows some.
	Harm string
	// New returns the default settings.
	New func(Setup) Settings

	// Design, in place of all but the name and the texts, makes this a whole design.
	Design *Design
}

// A Design is a set of mechanisms that goes by one name.
type Design struct {
	TTL  time.Duration
	Uses []Preset
}

// A Preset is a mechanism in a design, with the parameters that differ from its
// defaults, written as on the command line.
type Preset struct {
	Name string
	Set  map[string]string
}

// Settings is a pointer to a struct of a mechanism's parameters. Fields with a
// `key` tag appear in experiment files; docs/extending.md lists the tags.
// Settings are shared between runs, so state belongs in what Install creates.
type Settings interface {
	// Install adds the mechanism to one instance's stack.
	Install(*Stack)
}

// A Checker is Settings that can be wrong in ways that tags don't express.
type Checker interface{ Check(Setup) error }

// Setup is what a mechanism may know of the experiment.
type Setup struct {
	TTL        time.Duration // zero means never
	Rows       int64         // with those that the workloads will insert
	Instances  int
	ShardBytes int64 // a shard's share of the memory limit; zero means none
	// Parts names a row's parts, if it has any, and PartShares gives each one's share of its size.
	Parts      []string
	PartShares []float64
	// GroupSize, unless zero, is the rows on a list page.
	GroupSize int64
	// ForgetsPages makes writes leave list pages alone.
	ForgetsPages bool
	// FromPrimary keeps loads away from the replica.
	FromPrimary bool

	oneRow bool // see OnOneRow
}

// A Role is a job that only one mechanism of a strategy can have. Most have none.
type Role string

// The roles.
const (
	RoleWritePolicy Role = "write policy"
	RolePermit      Role = "permit to load"
	RoleFilter      Role = "filter"
	RoleRefresh     Role = "refresh rule"
)

// Needs are what a mechanism must have to act on.
type Needs uint8

// The needs.
const (
	NeedsCache Needs = 1 << iota
	NeedsTTL
	NeedsDeletes
	NeedsParts
)

// A Layer fixes a mechanism's place, whatever order the user lists them in.
// Lower layers are installed first, so higher ones wrap them.
type Layer int

// The layers, from the database outward.
const (
	LayerWrite    Layer = 10 * iota
	LayerLoad           // around the query
	LayerTTL            // how long a row is kept
	LayerJitter         // and how that varies
	LayerNull           // how long its absence is
	LayerRefresh        // what happens as that time runs out
	LayerPermit         // who may load
	LayerCoalesce       // who shares a load
	LayerCopy           // which key a read uses
	LayerFilter         // whether it asks at all
	LayerLocal          // the instance's own cache
	LayerSplit          // which parts it asks for
	LayerKeyLimit       // how often one key may be asked for
	LayerDetect         // which keys are hot
	LayerDoor           // who gets in
	LayerRescue         // what is done about failure
)
