package advise

import (
	"context"
	"maps"
	"slices"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/explore"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

// A race that comes once an hour is in none of the search's runs, yet leaves an entry outdated for its whole TTL.
// So a bound on staleness asks for the explorer's word as well.

// guarantee returns the property that the objective calls for.
func (o *objective) guarantee() explore.Property {
	if o.oldest == 0 {
		return explore.Fresh
	}
	return explore.Converges
}

func (s *Search) needsProof(c *candidate) bool {
	return !slices.Contains(s.admitted, explore.Violated) && s.exposed(c)
}

// exposed reports whether one race would make the candidate miss the objective.
func (s *Search) exposed(c *candidate) bool {
	if writes := s.plain.outcomes[results.StageScreen].gauges["writes"]; s.objective.oldest < 0 || *writes == 0 {
		return false
	}
	outlivesTTL := slices.ContainsFunc(c.Uses, func(u strategies.Use) bool {
		return u.Layer == strategies.LayerRefresh || u.Layer == strategies.LayerLocal
	})
	return c.TTL == 0 || c.TTL > s.objective.oldest || outlivesTTL
}

// explore adds to what is known of the candidates' properties.
func (s *Search) explore(ctx context.Context, batch []*candidate, properties ...explore.Property) error {
	plan, err := s.plan.At(s.plan.Points[0]).With(ctx, nil, experiment.UseStrategies(s.tables(results.StageRaces, batch)))
	if err != nil {
		return err
	}
	verdicts, err := s.lab.Explore(ctx, plan, s.scope, properties)
	for i := range verdicts {
		// Asking about fewer properties may have got further.
		maps.DeleteFunc(batch[i].explored, func(_ explore.Property, v explore.Verdict) bool { return v == explore.Unknown })
		maps.Copy(verdicts[i], batch[i].explored)
		batch[i].explored = verdicts[i]
	}
	return err
}

// testRaces is the stage of the explorer.
func (s *Search) testRaces(ctx context.Context, batch []*candidate) (outcomes []*outcome, err error) {
	property := s.objective.guarantee()
	if err := s.explore(ctx, batch, property); err != nil {
		return nil, err
	}
	for _, c := range batch {
		o := &outcome{misses: make([]float64, len(s.objective.all)+1)}
		if !slices.Contains(s.admitted, c.explored[property]) && s.needsProof(c) {
			o.misses[len(s.objective.all)] = 1
		}
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

// racy reports whether the explorer alone has failed the candidate.
func (c *candidate) racy() bool {
	stage, _ := c.failure()
	return stage == results.StageRaces && c.outcomes[results.StageScreen] != nil
}

// admit settles for a worse verdict. It reports whether that lets in any candidate.
func (s *Search) admit(verdict explore.Verdict) (helps bool) {
	s.admitted = append(s.admitted, verdict)
	for _, c := range s.tried {
		if o := c.outcomes[results.StageRaces]; o != nil && c.explored[s.objective.guarantee()] == verdict {
			helps = true
			clear(o.misses)
		}
	}
	return helps
}
