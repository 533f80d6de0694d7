package advise

import (
	"cmp"
	"context"
	"slices"

	"example.com/cachelab/lab/results"
)

const (
	mostFinalists = 3
	// confirmationTests bounds one spell of confirming, in case many candidates pass the screen by luck.
	confirmationTests = 100
)

// tightness grades the room that a candidate had in its first run. Finer grades would rank by noise.
func (c *candidate) tightness() int {
	first := stages[slices.IndexFunc(stages, func(stage results.Stage) bool { return c.outcomes[stage] != nil })]
	grade, _ := slices.BinarySearch([]float64{0.5, 0.8}, c.outcomes[first].strain)
	return grade
}

func simplestFirst(a, b *candidate) int {
	return cmp.Or(a.size-b.size, a.tweaks-b.tweaks, a.tightness()-b.tightness(), slices.Compare(a.places, b.places))
}

// hopefuls returns the candidates that have failed nothing and are not yet through, the simplest first.
func (s *Search) hopefuls() []*candidate {
	all := slices.DeleteFunc(slices.Clone(s.tried), func(c *candidate) bool {
		_, failed := c.failure()
		return failed != nil || slices.Contains(s.passed, c)
	})
	slices.SortStableFunc(all, simplestFirst)
	return all
}

// finalists returns the simplest hopefuls that differ in more than their settings, from each other and from those that passed.
func (s *Search) finalists() (picked []*candidate) {
	for _, c := range s.hopefuls() {
		rivals := slices.Concat(s.passed, picked)
		addsNothing := func(r *candidate) bool {
			return c.size > r.size || c.size == r.size && c.name() == r.name() && c.tweaks >= r.tweaks
		}
		simplerThanAll := !slices.ContainsFunc(rivals, func(r *candidate) bool { return r.size <= c.size })
		if !slices.ContainsFunc(rivals, addsNothing) && (len(rivals) < mostFinalists || simplerThanAll) {
			picked = append(picked, c)
		}
	}
	return picked
}

// confirm takes finalists through the stages, until there are enough or none are left.
func (s *Search) confirm(ctx context.Context) error {
	limit := s.tests + confirmationTests
	for finalists := s.finalists(); len(finalists) > 0 && s.tests < limit; finalists = s.finalists() {
		// First see whether each part is needed. One that passes without a part is the next finalist.
		var simpler []*candidate
		for _, c := range finalists {
			simpler = append(simpler, s.candidates(c.simpler(s.plain)...)...)
		}
		simpler = slices.DeleteFunc(simpler, func(c *candidate) bool { return len(c.outcomes) > 0 })
		if len(simpler) > 0 {
			if err := s.test(ctx, results.StageScreen, simpler); err != nil {
				return err
			}
		} else if err := s.finish(ctx, finalists); err != nil {
			return err
		}
	}
	slices.SortStableFunc(s.passed, simplestFirst)
	s.passed = slices.DeleteFunc(slices.Clone(s.passed), func(c *candidate) bool {
		return c.size > s.passed[0].size || c != s.passed[slices.IndexFunc(s.passed, func(d *candidate) bool { return d.name() == c.name() })]
	})
	return nil
}

// finish takes candidates through the stages that they have left, each as far as it passes.
func (s *Search) finish(ctx context.Context, candidates []*candidate) error {
	for _, stage := range stages {
		due := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool {
			next, _ := s.nextStage(c)
			_, failed := c.failure()
			return next != stage || failed != nil
		})
		if err := s.test(ctx, stage, due); err != nil {
			return err
		}
	}
	for _, c := range candidates {
		if _, more := s.nextStage(c); more {
			c.promising = true
		} else {
			s.passed = append(s.passed, c)
		}
	}
	return nil
}
