// Package strategies holds the caching mechanisms, the ports they talk through,
// and the rules that combine them. A mechanism is plain blocking Go that knows
// nothing of the simulator, and calls no other mechanism.
package strategies

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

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

// A Use is a mechanism with its settings.
type Use struct {
	Mechanism
	Settings Settings
	// Within names the design that brought it in, if one did.
	Within string
}

func (u Use) String() string {
	if u.Within != "" {
		return fmt.Sprintf("`%s` (part of `%s`)", u.Name, u.Within)
	}
	return "`" + u.Name + "`"
}

// A Strategy is a valid combination of mechanisms.
type Strategy struct {
	setup Setup
	uses  []Use
}

// Combine makes a strategy, with write-then-delete if there is no write policy.
// It refuses only meaningless combinations: unsafe ones are the lessons.
func Combine(setup Setup, uses ...Use) (*Strategy, error) {
	uses = slices.Clone(uses)
	isPolicy := func(u Use) bool { return u.Role == RoleWritePolicy }
	if !slices.ContainsFunc(uses, isPolicy) {
		uses = append(uses, Use{Mechanism: writeThenDelete, Settings: writeThenDelete.New(setup)})
	}
	policy := uses[slices.IndexFunc(uses, isPolicy)]

	var problems []error
	for i, u := range uses {
		if err := u.conflict(uses[:i]); err != nil {
			problems = append(problems, err)
		} else if lack := u.lack(setup, policy); lack != "" {
			problems = append(problems, fmt.Errorf("%s has nothing to act on: %s", u, lack))
		} else if checker, ok := u.Settings.(Checker); ok {
			if err := checker.Check(setup); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", u, err))
			}
		}
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	slices.SortFunc(uses, func(a, b Use) int { return cmp.Or(cmp.Compare(a.Layer, b.Layer), cmp.Compare(a.Name, b.Name)) })
	return &Strategy{setup, uses}, nil
}

func (u Use) conflict(others []Use) error {
	for _, v := range others {
		switch reason := cmp.Or(u.Conflicts[v.Name], v.Conflicts[u.Name]); {
		case v.Name == u.Name:
			return fmt.Errorf("%s is listed twice", u)
		case v.Role != "" && v.Role == u.Role:
			return fmt.Errorf("%s and %s are each a %s; keep one", v, u, u.Role)
		case reason != "":
			return fmt.Errorf("%s and %s can't go together: %s", v, u, reason)
		}
	}
	return nil
}

// lack returns what the mechanism needs and doesn't have, if anything.
func (u Use) lack(setup Setup, policy Use) string {
	switch unmet := u.Needs &^ policy.Gives; {
	case unmet&NeedsCache != 0:
		return fmt.Sprintf("%s caches nothing", policy)
	case unmet&NeedsDeletes != 0:
		return fmt.Sprintf("%s deletes nothing", policy)
	case unmet&NeedsTTL != 0 && setup.TTL == 0:
		return "`ttl` is \"never\""
	case unmet&NeedsParts != 0 && len(setup.Parts) == 0:
		return "rows have no `[[data.part]]`"
	}
	return ""
}

// KeysPerRow returns the most Redis keys that one row may be cached under.
func (s *Strategy) KeysPerRow() int {
	keys := max(1, len(s.setup.Parts))
	for _, u := range s.uses {
		if multiplier, ok := u.Settings.(interface{ KeysPerRow() int }); ok {
			keys *= multiplier.KeysPerRow()
		}
	}
	return keys
}

// Stack builds the strategy for one instance.
func (s *Strategy) Stack(instance int) *Stack {
	stack := newStack(s.setup, instance)
	for _, u := range s.uses {
		u.Settings.Install(stack)
	}
	return stack
}
