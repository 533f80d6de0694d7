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
	// New returns the default settings.
	New func(Setup) Settings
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
	TTL       time.Duration // zero means never
	Rows      int64
	Instances int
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
)

// A Layer fixes a mechanism's place, whatever order the user lists them in.
// Lower layers are installed first, so higher ones wrap them.
type Layer int

// The layers, from the database outward.
const (
	LayerWrite    Layer = 10 * iota
	LayerLoad           // around the query
	LayerTTL            // how long a row is kept
	LayerNull           // how long its absence is
	LayerRefresh        // what happens as that time runs out
	LayerPermit         // who may load
	LayerCoalesce       // who shares a load
	LayerCopy           // which key a read uses
	LayerFilter         // whether it asks at all
)

// A Use is a mechanism with its settings.
type Use struct {
	Mechanism
	Settings Settings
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
		uses = append(uses, Use{writeThenDelete, writeThenDelete.New(setup)})
	}
	policy := uses[slices.IndexFunc(uses, isPolicy)]

	var problems []error
	refuse := func(err error) { problems = append(problems, err) }
	for i, u := range uses {
		rival := slices.IndexFunc(uses[:i], func(v Use) bool { return v.Name == u.Name || v.Role != "" && v.Role == u.Role })
		switch {
		case rival >= 0 && uses[rival].Name == u.Name:
			refuse(fmt.Errorf("`%s` is listed twice", u.Name))
		case rival >= 0:
			refuse(fmt.Errorf("`%s` and `%s` are each a %s; keep one", uses[rival].Name, u.Name, u.Role))
		case u.Needs&^policy.Gives&NeedsCache != 0:
			refuse(fmt.Errorf("`%s` has nothing to act on: `%s` caches nothing", u.Name, policy.Name))
		case u.Needs&NeedsTTL != 0 && setup.TTL == 0:
			refuse(fmt.Errorf("`%s` has nothing to act on: `ttl` is \"never\"", u.Name))
		}
		if checker, ok := u.Settings.(Checker); ok {
			if err := checker.Check(setup); err != nil {
				refuse(fmt.Errorf("`%s`: %w", u.Name, err))
			}
		}
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	slices.SortFunc(uses, func(a, b Use) int { return cmp.Or(cmp.Compare(a.Layer, b.Layer), cmp.Compare(a.Name, b.Name)) })
	return &Strategy{setup, uses}, nil
}

// Stack builds the strategy for one instance.
func (s *Strategy) Stack(instance int) *Stack {
	stack := newStack(s.setup, instance)
	for _, u := range s.uses {
		u.Settings.Install(stack)
	}
	return stack
}
