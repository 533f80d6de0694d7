package strategies

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
