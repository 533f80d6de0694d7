package lab

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/strategies"
)

// A subject is a strategy to explore.
type subject struct {
	name     string
	strategy *strategies.Strategy
	recipe   experiment.Recipe
	scope    explore.Scope
}

// subjects has a strategy more than once if a sweep changes its parameters, and then names the values.
func (e *Experiment) subjects(scope explore.Scope) (all []subject) {
	for i := range e.plan.Points[0].Strategies {
		var variants []subject
		for _, p := range e.plan.Points {
			s := subject{p.Strategies[i].Name, p.Strategies[i].Strategy, p.Recipe(i), scope}
			if !slices.ContainsFunc(variants, func(old subject) bool { return slices.Equal(old.recipe.Set, s.recipe.Set) }) {
				variants = append(variants, s)
			}
		}
		for _, s := range variants {
			own := slices.DeleteFunc(slices.Clone(s.recipe.Set), func(setting string) bool {
				return !slices.ContainsFunc(variants, func(other subject) bool { return !slices.Contains(other.recipe.Set, setting) })
			})
			if len(own) > 0 {
				s.name += " (" + strings.Join(own, ", ") + ")"
			}
			all = append(all, s)
		}
	}
	return all
}

// explore is given the row with fewer faults, which is empty if there is none.
func (s subject) explore(ctx context.Context, options ExploreOptions, faults []Fault, fewer *ExploreRow) (ExploreRow, error) {
	q := explore.Question{
		Name: s.name, Strategy: s.strategy, Scenes: options.Scenes, Faults: faults, MaxPause: options.MaxPause, Properties: Properties(), Quick: options.Quick, Writes: s.scope.Writes,
		Timeout: cmp.Or(options.Timeout, DefaultExploreTimeout), MaxBytes: cmp.Or(options.MaxMemory, DefaultExploreMemory), MaxStates: options.MaxStates,
	}
	if len(options.Properties) > 0 {
		q.Properties = explore.InOrder(explore.Properties, options.Properties...)
	}
	violations := map[Property]*Violation{}
	if options.Quick {
		// A fault need not happen, so what fails without it fails with it. And a search that
		// was too large without it can't end with it, but may well find a violation early.
		maps.Copy(violations, fewer.Violations)
		if q.Properties = slices.DeleteFunc(q.Properties, func(p Property) bool { return violations[p] != nil }); fewer.CutShort != "" {
			q.MaxStates = max(1, cmp.Or(q.MaxStates, fewer.States)/10)
		}
	}
	a, err := explore.Explore(ctx, q)
	if err != nil {
		return ExploreRow{}, err
	}
	for p, v := range a.Violations {
		violations[p] = &Violation{schedule{s.recipe, v.Scene, faults, q.MaxPause, p, v.Choices}.token(), v.Diagram}
	}
	for p := range violations {
		a.Verdicts[p] = Violated
	}
	row := ExploreRow{
		Strategy: s.name, Faults: faults, Verdicts: a.Verdicts, Schedules: a.Schedules, States: a.States,
		Scenes: a.Scenes, Cuts: s.withUntried(a.Cuts, options), CutShort: a.CutShort, Violations: violations,
	}
	if len(q.Properties) == 0 {
		row.Schedules, row.States = fewer.Schedules, fewer.States
	}
	if q.MaxPause > 0 {
		row.MaxPause = schema.FormatDuration(q.MaxPause)
	}
	return row, nil
}

// withUntried adds to a search's cuts whatever else the experiment has that the search doesn't.
func (s subject) withUntried(cuts []string, options ExploreOptions) []string {
	for _, beyond := range s.scope.Beyond {
		if cut := beyond + " are left out"; !slices.Contains(cuts, cut) {
			cuts = append(cuts, cut)
		}
	}
	for _, fault := range s.scope.Faults {
		if !options.EachFault && !slices.Contains(options.Faults, fault) {
			cuts = append(cuts, fmt.Sprintf("the experiment can have the fault %s, which was not asked for", fault))
		}
	}
	return cuts
}
