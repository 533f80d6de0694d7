package lab

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// A subject is a strategy to explore.
type subject struct {
	name     string
	strategy *strategies.Strategy
	recipe   experiment.Recipe
	writes   []explore.Write
}

// subjects has a strategy more than once if a sweep changes its parameters, and then names the values.
func (e *Experiment) subjects() (all []subject) {
	writes := e.kindsOfWrite()
	for i := range e.plan.Points[0].Strategies {
		var variants []subject
		for _, p := range e.plan.Points {
			s := subject{p.Strategies[i].Name, p.Strategies[i].Strategy, p.Recipe(i), writes}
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

func (e *Experiment) kindsOfWrite() (kinds []explore.Write) {
	for _, p := range e.plan.Points {
		for _, w := range p.Config.Workloads {
			steady, ok := w.Settings.(workloads.Steady)
			if ok && steady.Shares().Inserts > 0 {
				kinds = append(kinds, explore.Insert)
			}
			if ok && steady.Shares().Deletes > 0 {
				kinds = append(kinds, explore.Delete)
			}
		}
	}
	return inOrder(explore.Writes, kinds...)
}

// explore is given the row with fewer faults, which is empty if there is none.
func (s subject) explore(ctx context.Context, options ExploreOptions, faults []Fault, fewer *ExploreRow) (ExploreRow, error) {
	q := explore.Question{
		Name: s.name, Strategy: s.strategy, Scenes: options.Scenes, Faults: faults, MaxPause: options.MaxPause, Properties: Properties(), Quick: options.Quick, Writes: s.writes,
		Timeout: cmp.Or(options.Timeout, DefaultExploreTimeout), MaxBytes: cmp.Or(options.MaxMemory, DefaultExploreMemory), MaxStates: options.MaxStates,
	}
	if len(options.Properties) > 0 {
		q.Properties = inOrder(explore.Properties, options.Properties...)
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
		Scenes: a.Scenes, Cuts: a.Cuts, CutShort: a.CutShort, Violations: violations,
	}
	if len(q.Properties) == 0 {
		row.Schedules, row.States = fewer.Schedules, fewer.States
	}
	if q.MaxPause > 0 {
		row.MaxPause = schema.FormatDuration(q.MaxPause)
	}
	return row, nil
}
