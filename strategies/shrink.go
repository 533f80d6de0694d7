package strategies

import (
	"reflect"
	"slices"
)

// A Shrinker is Settings with counts or sizes that are too large to search through.
type Shrinker interface {
	// Shrink cuts them down, in a shallow copy of the settings, for a world of one
	// row. It says what it cut, unless that can make no difference there.
	Shrink() string
}

const (
	fewParts = 2
	// fewKeys is room for all that one row is cached under.
	fewKeys = fewParts
)

// OnOneRow returns the strategy as the explorer runs it, on so many instances, and says what it cut.
func (s *Strategy) OnOneRow(instances int) (small *Strategy, cuts []string) {
	small = &Strategy{s.setup, slices.Clone(s.uses)}
	setup := &small.setup
	if setup.GroupSize > 0 {
		cuts = append(cuts, "list pages are left out")
	}
	setup.oneRow, setup.Rows, setup.Instances, setup.GroupSize = true, 1, instances, 0
	if len(setup.Parts) > fewParts {
		setup.Parts, setup.PartShares = setup.Parts[:fewParts], setup.PartShares[:fewParts]
		cuts = append(cuts, "a row has two parts")
	}
	for i, u := range small.uses {
		if _, ok := u.Settings.(Shrinker); ok {
			own := reflect.New(reflect.TypeOf(u.Settings).Elem())
			own.Elem().Set(reflect.ValueOf(u.Settings).Elem())
			small.uses[i].Settings = own.Interface().(Settings)
			if cut := own.Interface().(Shrinker).Shrink(); cut != "" && !slices.Contains(cuts, cut) {
				cuts = append(cuts, cut)
			}
		}
	}
	return small, cuts
}

// Layers returns the strategy's mechanisms, from the database outward.
func (s *Strategy) Layers() []Use { return slices.Clone(s.uses) }
