package advise

import (
	"context"
	"fmt"
	"slices"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

// The stages, the cheapest first.
var stages = []results.Stage{results.StageScreen, results.StageRaces, results.StageExpiry, results.StageSeeds, results.StageFresh}

const leastFreshSeeds = 3

func (s *Search) freshSeeds() int { return max(s.plan.Seeds, leastFreshSeeds) }

// nextStage returns the stage that a candidate has yet to pass, and false once it has passed all.
func (s *Search) nextStage(c *candidate) (results.Stage, bool) {
	for _, stage := range stages {
		needless := stage == results.StageExpiry && c.TTL <= s.expiryPeriod() || stage == results.StageRaces && !s.needsProof(c)
		if o := c.outcomes[stage]; !needless && (o == nil || !o.ok()) {
			return stage, true
		}
	}
	return "", false
}

func (s *Search) tables(stage results.Stage, batch []*candidate) (tables []*schema.Node) {
	for i, c := range batch {
		table := c.table
		if stage == results.StageExpiry {
			table = c.after(move{hotRowExpiry.Name, "after", ttlMove(s.expiryPeriod()).value}, strategies.Registry{hotRowExpiry})
		}
		tables = append(tables, table.With("name", text(fmt.Sprint("candidate ", i+1))))
	}
	return tables
}

// stagePlan returns the experiment that tests the candidates. They come first among its strategies.
func (s *Search) stagePlan(ctx context.Context, stage results.Stage, batch []*candidate) (*experiment.Experiment, error) {
	plan := *s.plan
	if stage == results.StageFresh {
		plan.Seed, plan.Seeds = plan.Seed+int64(plan.Seeds), s.freshSeeds()
	} else if stage != results.StageSeeds {
		plan.Seeds = 1
	}
	clock, tail := s.timing(stage)
	plan.Expectations = nil
	staged, err := plan.With(ctx, strategies.Registry{hotRowExpiry}, experiment.UseStrategies(s.tables(stage, batch), s.objective.baselines...), experiment.Retime(clock, tail))
	if err != nil {
		return nil, err
	}
	// Gauges are expectations that can't fail. They read a metric without the tail.
	all := slices.Clone(s.objective.all)
	for _, metric := range gauges {
		all = append(all, &experiment.Expectation{Metric: metric, Min: new(0.0)})
	}
	for _, p := range s.plan.Points {
		for _, x := range all {
			staged.Expectations = append(staged.Expectations, x.At(p, clock))
		}
	}
	return staged, nil
}

var gauges = append(slices.Clone(results.AdviceMetrics), "writes", entryAge)

// test runs one stage for those of the candidates that haven't had it.
func (s *Search) test(ctx context.Context, stage results.Stage, candidates []*candidate) error {
	var batch []*candidate
	for _, c := range candidates {
		if c.outcomes[stage] == nil && !slices.Contains(batch, c) {
			batch = append(batch, c)
		}
	}
	if len(batch) == 0 {
		return nil
	}
	outcomes, err := s.outcomes(ctx, stage, batch)
	for i, o := range outcomes {
		if len(batch[i].outcomes) == 0 {
			s.tried = append(s.tried, batch[i])
		}
		batch[i].outcomes[stage] = o
	}
	return err
}

// So many turns of the explorer count as one test.
const racesPerTest = 4

func (s *Search) outcomes(ctx context.Context, stage results.Stage, batch []*candidate) (outcomes []*outcome, err error) {
	if stage == results.StageRaces {
		s.tests += 1 + len(batch)/racesPerTest
		return s.testRaces(ctx, batch)
	}
	s.tests += len(batch)
	plan, err := s.stagePlan(ctx, stage, batch)
	if err != nil {
		return nil, err
	}
	r, err := s.lab.Run(ctx, plan, stage, len(batch))
	if err != nil {
		return nil, err
	}
	for i, c := range batch {
		outcomes = append(outcomes, s.judge(c, stage, r.Expectations, r.Rows[i].Strategy))
	}
	return outcomes, nil
}

// failure returns the first stage that the candidate has failed, with its outcome; that is nil if there is none.
func (c *candidate) failure() (results.Stage, *outcome) {
	for _, stage := range stages {
		if o := c.outcomes[stage]; o != nil && !o.ok() {
			return stage, o
		}
	}
	return "", nil
}
