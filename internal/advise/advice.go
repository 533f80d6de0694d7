package advise

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

// advice gathers what the search found.
func (s *Search) advice(ctx context.Context) (*results.Advice, error) {
	a := &results.Advice{
		Format: results.Format, Experiment: s.plan.Name, Title: s.plan.Title, Sweep: []string{}, Faults: []string{},
		Seeds: s.plan.Seeds, FreshSeeds: s.freshSeeds(), Notes: s.notes, Unexplored: s.scope.Beyond,
		Passing: []results.Choice{}, Closest: []results.Choice{}, TTLs: []results.Choice{},
	}
	for _, fault := range s.scope.Faults {
		a.Faults = append(a.Faults, string(fault))
	}
	for _, axis := range s.plan.Axes {
		a.Sweep = append(a.Sweep, axis.Path)
	}
	// Whatever is shown as passing the screen must not owe that to luck.
	hopefuls := slices.DeleteFunc(s.hopefuls(), func(c *candidate) bool { return !s.needsProof(c) })
	if err := s.test(ctx, results.StageRaces, hopefuls); err != nil {
		return nil, err
	}
	if len(s.passed) == 0 {
		a.CutShort = s.tests >= s.options.Tests
		for _, c := range s.closest() {
			stage, _ := c.failure()
			a.Closest = append(a.Closest, c.choice(stage))
		}
	} else if err := s.recommend(ctx, a); err != nil {
		return nil, err
	}
	screened := slices.DeleteFunc(slices.Clone(s.tried), func(c *candidate) bool { return c.outcomes[results.StageScreen] == nil })
	racy := slices.DeleteFunc(slices.Clone(screened), func(c *candidate) bool { return !c.racy() })
	slices.SortStableFunc(racy, simplestFirst)
	a.Racy = screenings(racy)
	a.Tried, a.Screened, a.Frontier = len(s.tried), screenings(screened), screenings(s.frontier(screened))
	return a, nil
}

func (s *Search) recommend(ctx context.Context, a *results.Advice) error {
	best := s.passed[0]
	var others []*schema.Node
	for _, ttl := range s.ttls.rungs {
		if !s.ruinous[ttlMove(ttl)] {
			others = append(others, best.after(ttlMove(ttl), nil))
		}
	}
	ladder := s.candidates(others...)
	if !slices.Contains(ladder, best) {
		ladder = append(ladder, best)
	}
	if err := s.test(ctx, results.StageScreen, ladder); err != nil {
		return err
	}
	// A TTL that is under the bound may be all that keeps the best from needing proof.
	if err := s.test(ctx, results.StageRaces, slices.DeleteFunc(slices.Clone(ladder), func(c *candidate) bool { return !s.needsProof(c) })); err != nil {
		return err
	}
	slices.SortFunc(ladder, func(a, b *candidate) int { return cmp.Compare(uint64(a.TTL-1), uint64(b.TTL-1)) }) // "never" last
	if len(ladder) > 1 && best.Stack(0).Copies > 0 {
		a.TTLs = screenings(ladder)
	}

	if err := s.explore(ctx, s.passed, explore.Properties...); err != nil {
		return err
	}
	if property := s.objective.guarantee(); s.exposed(best) && best.explored[property] != explore.Holds {
		a.Risk = string(property)
	}

	var tables []*schema.Node
	var texts []string
	taken := slices.Clone(s.objective.baselines)
	for _, c := range s.passed {
		choice := c.choice(results.StageSeeds)
		if c == best && s.objective.owner != "" {
			choice.Strategy = s.objective.owner
		}
		for n := 2; slices.Contains(taken, choice.Strategy); n++ {
			choice.Strategy = fmt.Sprintf("%s-%d", c.name(), n)
		}
		choice.Expectations = c.outcomes[results.StageSeeds].verdicts
		for _, stage := range []results.Stage{results.StageFresh, results.StageExpiry} {
			if c.outcomes[stage] != nil {
				choice.Confirmations = append(choice.Confirmations, c.choice(stage))
			}
		}
		a.Passing, taken = append(a.Passing, choice), append(taken, choice.Strategy)
		tables, texts = append(tables, c.table.With("name", text(choice.Strategy))), append(texts, toml(choice.Strategy, c.table))
	}
	for _, own := range s.plan.Points[0].Strategies {
		if slices.Contains(s.objective.baselines, own.Name) {
			texts = append(texts, "# The expectations compare with this one.\n"+toml(own.Name, s.plan.Brief(own)))
		}
	}
	a.TOML = strings.Join(texts, "\n")

	whole, err := s.plan.With(ctx, nil, experiment.UseStrategies(tables, s.objective.baselines...))
	if err != nil {
		return err
	}
	if whole.Expectations = s.objective.all; len(s.objective.baselines) > 0 {
		whole.Expectations = nil // or the baselines would be judged too
		for _, choice := range a.Passing {
			for _, x := range s.objective.all {
				bound := *x
				bound.Strategy, whole.Expectations = choice.Strategy, append(whole.Expectations, &bound)
			}
		}
	}
	a.Runnable = whole.TOML()
	return nil
}

func (c *candidate) choice(stage results.Stage) results.Choice {
	o := c.outcomes[stage]
	choice := results.Choice{
		Strategy: c.name(), Use: c.uses, Settings: results.Params{}, Stage: stage, OK: o.ok(), Metrics: map[string]*float64{}, Explorer: map[string]string{},
		Expectations: slices.DeleteFunc(slices.Clone(o.verdicts), func(v results.Verdict) bool { return v.OK }),
	}
	for _, m := range c.settings() {
		choice.Settings[m.Key] = m.JSON()
	}
	for property, verdict := range c.explored {
		choice.Explorer[string(property)] = string(verdict)
	}
	for _, metric := range results.AdviceMetrics {
		choice.Metrics[metric] = o.gauges[metric]
	}
	return choice
}

// shown returns the stage whose figures stand for a candidate: the screen, where all meet the same seed, unless a later run belied it.
func (c *candidate) shown() results.Stage {
	if stage, failed := c.failure(); failed != nil && failed.gauges != nil {
		return stage
	}
	return results.StageScreen
}

// screenings shows those figures, and a failure at any stage.
func screenings(candidates []*candidate) []results.Choice {
	choices := make([]results.Choice, len(candidates))
	for i, c := range candidates {
		choices[i] = c.choice(c.shown())
		if stage, failed := c.failure(); failed != nil {
			choices[i].OK, choices[i].Expectations = false, c.choice(stage).Expectations
		}
	}
	return choices
}

// closest returns the candidates that missed by least. A further part must have bought more than noise.
func (s *Search) closest() (picked []*candidate) {
	failed := slices.DeleteFunc(slices.Clone(s.tried), func(c *candidate) bool {
		_, o := c.failure()
		return o == nil
	})
	cost := func(c *candidate) float64 {
		_, o := c.failure()
		return o.score() + leastGain*float64(c.size+c.tweaks)
	}
	slices.SortStableFunc(failed, func(a, b *candidate) int { return cmp.Compare(cost(a), cost(b)) })
	for _, c := range failed {
		if len(picked) < mostFinalists && !slices.ContainsFunc(picked, c.includes) {
			picked = append(picked, c)
		}
	}
	return picked
}

// Two figures of one seed that are within this factor count as equal.
const likeness = 1.15

// frontier returns the candidates that no other matches on staleness, load and latency at once, though one that
// fails can't displace one that passes. Of equals it keeps the simplest. Those that refuse requests or do harm are not in the running.
func (s *Search) frontier(screened []*candidate) (kept []*candidate) {
	screened = slices.DeleteFunc(slices.Clone(screened), func(c *candidate) bool {
		return slices.ContainsFunc(c.outcomes[results.StageScreen].verdicts, func(v results.Verdict) bool {
			return !v.OK && v.Expectation == 0 && v.Metric != entryAge
		})
	})
	rank := func(c *candidate) int {
		if _, failed := c.failure(); failed != nil {
			return len(s.passed) + 1
		} else if i := slices.Index(s.passed, c); i >= 0 {
			return i
		}
		return len(s.passed)
	}
	slices.SortStableFunc(screened, func(a, b *candidate) int { return cmp.Or(rank(a)-rank(b), simplestFirst(a, b)) })
	figure := func(c *candidate, metric string) float64 {
		return *cmp.Or(c.outcomes[c.shown()].gauges[metric], new(0.0))
	}
	matches := func(a, b *candidate) bool {
		return (rank(a) <= len(s.passed) || rank(b) > len(s.passed)) && !slices.ContainsFunc([]string{"stale_ratio", "db_qps", "latency_p99_ms"}, func(m string) bool { return figure(a, m) > likeness*figure(b, m) })
	}
	for _, c := range screened {
		if !slices.ContainsFunc(kept, func(k *candidate) bool { return matches(k, c) }) {
			kept = append(slices.DeleteFunc(kept, func(k *candidate) bool { return matches(c, k) }), c)
		}
	}
	slices.SortStableFunc(kept, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(figure(a, "stale_ratio"), figure(b, "stale_ratio")), cmp.Compare(figure(a, "db_qps"), figure(b, "db_qps")))
	})
	return kept
}
