package lab

import (
	"cmp"
	"context"
	"time"

	"example.com/cachelab/internal/advise"
	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/report/figures"
	"example.com/cachelab/internal/report/files"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

// DefaultTests is the usual limit on a search.
const DefaultTests = 200

// AdviseOptions narrow the search for a strategy.
type AdviseOptions struct {
	// Jobs is as in RunOptions, and changes no advice.
	Jobs int
	// Progress, if set, is told the share that is done of each round, which puts some candidates through a stage.
	Progress func(stage results.Stage, candidates int, done float64)
	// Without names mechanisms to leave out.
	Without []string
	// TTLs, if there are any, are the only ones to try. Zero is "never".
	TTLs []time.Duration
	// AllowRaces lets a strategy pass a bound on staleness although the explorer can break it, or can't tell.
	AllowRaces bool
	// Tests, unless zero, replaces DefaultTests: no new round begins once candidates have been through this many stages in all.
	Tests int
}

// Advise searches the mechanisms, the caller's own included, and their parameters for the simplest
// strategies that meet the experiment's expectations. Finding none is no error: see Advice.Closest.
func (e *Experiment) Advise(ctx context.Context, options AdviseOptions) (*results.Advice, error) {
	search, err := advise.New(e.plan, advise.Options{
		Without: options.Without, TTLs: options.TTLs, AllowRaces: options.AllowRaces, Tests: cmp.Or(options.Tests, DefaultTests),
	})
	if err != nil {
		return nil, InputError{err}
	}
	begin := func(stage results.Stage, candidates int) func(done float64) {
		if options.Progress == nil {
			return nil
		}
		options.Progress(stage, candidates, 0)
		return func(done float64) { options.Progress(stage, candidates, done) }
	}
	return search.Run(ctx, advise.Lab{
		Run: func(ctx context.Context, plan *experiment.Experiment, stage results.Stage, candidates int) (*results.Results, error) {
			return (&Experiment{plan}).Run(ctx, RunOptions{Jobs: options.Jobs, Progress: begin(stage, candidates)})
		},
		Explore: func(ctx context.Context, plan *experiment.Experiment, scope explore.Scope, properties []Property) (verdicts []map[Property]Guarantee, err error) {
			found, err := (&Experiment{plan}).explore(ctx, scope, ExploreOptions{
				Faults: scope.Faults, Properties: properties, Quick: true, MaxStates: adviceStates, Timeout: time.Hour,
				Jobs: options.Jobs, Progress: begin(results.StageRaces, len(plan.Points[0].Strategies)),
			})
			if err != nil {
				return nil, err
			}
			for _, row := range found.Rows {
				verdicts = append(verdicts, row.Verdicts)
			}
			return verdicts, nil
		},
	})
}

// The explorer is limited by states and not by time, so that advice is the same on any machine.
const adviceStates = 500_000

// CheckSaveAdvice finds, before a long search, what would make SaveAdvice refuse.
func (e *Experiment) CheckSaveAdvice(dir string, options SaveOptions) error {
	if err := options.check([]string{e.plan.Name, e.plan.Title}); err != nil {
		return err
	}
	return blameInput(resultdir.Check(dir, files.AdviceNames))
}

// SaveAdvice writes advice.json, the frontier's charts and, if a strategy passed, an experiment.toml
// that holds it to the objective. It treats the folder as Save does.
func SaveAdvice(ctx context.Context, a *results.Advice, dir string, options SaveOptions) error {
	all := files.Advice(a)
	if !options.NoReport {
		all = append(all, figures.Advice(a, options.PNG)...)
	}
	return blameInput(resultdir.Replace(ctx, dir, all))
}
