// Package advise searches for the simplest strategies that meet an experiment's expectations.
//
// It starts from plain cache-aside and the file's strategies, and widens the candidate that is nearest
// to passing by one change at a time. It knows no mechanism by name: the changes come from the
// declarations, and what helps is learned from the runs. No decision depends on timing or on the jobs.
package advise

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

// Options narrow a search.
type Options struct {
	// Without names mechanisms to leave out.
	Without []string
	// TTLs, if there are any, are the only ones to try. Zero is "never".
	TTLs []time.Duration
	// AllowRaces keeps the explorer's verdicts out of the choice.
	AllowRaces bool
	// Tests is about the most times that a candidate is put through a stage.
	Tests int
}

// A Lab does the search's work.
type Lab struct {
	// Run runs a plan that puts so many candidates through a stage.
	Run func(ctx context.Context, plan *experiment.Experiment, stage results.Stage, candidates int) (*results.Results, error)
	// Explore returns the verdicts on each of a plan's strategies.
	Explore func(context.Context, *experiment.Experiment, explore.Scope, []explore.Property) ([]map[explore.Property]explore.Verdict, error)
}

// A Search is ready to run, once.
type Search struct {
	plan      *experiment.Experiment
	options   Options
	objective objective
	ttls      ttls
	notes     []string
	// additions are the moves that don't depend on the candidate.
	additions []move
	plain     *candidate
	scope     explore.Scope
	// admitted has the explorer's verdicts that are good enough for now.
	admitted []explore.Verdict
	lab      Lab

	known map[string]*candidate // by table
	// tried has the candidates that have been run, in order; passed has those through every stage.
	tried, passed []*candidate
	tests         int
	// cures has the moves that have helped, in order, and gains the most that each took off each miss.
	cures []move
	gains map[move][]float64
	// ruinous has the moves that have brought collapse.
	ruinous map[move]bool
}

// New checks the question. Any error is the input's.
func New(plan *experiment.Experiment, options Options) (_ *Search, err error) {
	s := &Search{plan: plan.Unswept(experiment.Axis.OfStrategy), options: options, known: map[string]*candidate{}, gains: map[move][]float64{}, ruinous: map[move]bool{}}
	for _, name := range options.Without {
		if _, ok := plan.Registry().Find(name); !ok {
			return nil, fmt.Errorf("there is no mechanism %q to do without; %s", name, schema.Suggest(name, plan.Registry().Names()))
		}
	}
	if s.objective, s.notes, err = newObjective(s.plan); err != nil {
		return nil, err
	}
	if len(s.plan.Axes) < len(plan.Axes) {
		s.notes = append(s.notes, "The search chooses a strategy's keys, so their sweep was left out, with any expectation about one value of it.")
	}
	if s.ttls = newTTLs(s.plan, options.TTLs, s.objective.oldest); s.ttls.note != "" {
		s.notes = append(s.notes, s.ttls.note)
	}
	s.additions = additions(plan.Registry())
	for _, ttl := range s.ttls.rungs {
		s.additions = append(s.additions, ttlMove(ttl))
	}
	if s.scope = explore.ScopeOf(s.plan); slices.Contains(s.scope.Faults, explore.ReplicaLag) {
		s.additions = append(s.additions, move{key: "load_from", value: `"primary"`})
	}
	// Plain cache-aside, or the first write policy that is allowed.
	for _, policy := range append([]string{plainPolicy}, plan.Registry().Names()...) {
		table := new(schema.Node).With("use", &schema.Node{Kind: schema.List, Items: []*schema.Node{text(policy)}})
		if m, _ := plan.Registry().Find(policy); s.plain == nil && m.Role == strategies.RoleWritePolicy && m.Gives&strategies.NeedsDeletes != 0 {
			s.plain = s.candidate(table.With("ttl", schema.ParseValue(ttlMove(s.ttls.usual).value, schema.Pos{})))
		}
	}
	if s.plain == nil {
		return nil, fmt.Errorf("the search has nowhere to start: it needs a write policy that deletes, such as %s, and a TTL of at least 1ms", plainPolicy)
	}
	return s, nil
}

// candidate returns the one candidate for a table, or nil if it is invalid or not to be tried.
func (s *Search) candidate(table *schema.Node) *candidate {
	read, err := s.plan.ReadStrategy(table)
	if err != nil {
		return nil
	}
	table = s.plan.Brief(read)
	if c, ok := s.known[table.String()]; ok {
		return c
	}
	c := &candidate{table: table, outcomes: map[results.Stage]*outcome{}}
	if c.Strategy, err = s.plan.ReadStrategy(table); err != nil || !s.ttls.allow(c.TTL) {
		return nil
	}
	for _, u := range c.Uses {
		if slices.Contains(s.options.Without, u.Name) || u.Harm != "" && !s.objective.allows(u.Harm) {
			return nil
		}
		if c.uses = append(c.uses, u.Name); u.Name == plainPolicy {
			c.places = append(c.places, -1)
			continue
		}
		c.places = append(c.places, slices.Index(s.plan.Registry().Names(), u.Name))
		if u.Role != strategies.RoleWritePolicy || u.Gives&strategies.NeedsCache != 0 { // to have no cache is no harder
			c.size++
		}
	}
	if c.tweaks = len(c.settings()); c.TTL == s.ttls.usual {
		c.tweaks--
	}
	s.known[table.String()] = c
	return c
}

func (s *Search) candidates(tables ...*schema.Node) (all []*candidate) {
	for _, table := range tables {
		if c := s.candidate(table); c != nil {
			all = append(all, c)
		}
	}
	return all
}

// Run searches.
func (s *Search) Run(ctx context.Context, lab Lab) (*results.Advice, error) {
	if s.lab, s.admitted = lab, []explore.Verdict{explore.Holds}; s.options.AllowRaces {
		s.admitted = append(s.admitted, explore.Unknown, explore.Violated)
	}
	starts := []*candidate{s.plain}
	for _, own := range s.plan.Points[0].Strategies {
		starts = append(starts, s.candidates(s.plan.Brief(own))...)
	}
	for _, c := range starts {
		c.promising = true
	}
	// The first round is whole even if plain passes, so that the frontier has something to show.
	err := s.try(ctx, results.StageScreen, s.plain, s.additions, starts...)
	if err == nil {
		err = s.climb(ctx)
	}
	// Failing a proof, a strategy whose race is only possible is better than one whose race is known.
	for _, verdict := range []explore.Verdict{explore.Unknown, explore.Violated} {
		if err == nil && len(s.passed) == 0 && s.admit(verdict) {
			err = s.climb(ctx)
		}
	}
	if err == nil && len(s.passed) > 0 {
		err = s.vary(ctx, s.passed[0])
	}
	if err != nil {
		return nil, err
	}
	return s.advice(ctx)
}

// climb widens candidates until one passes, or there is none worth widening, or the tests run out.
// Once some pass but for a race, it spends only a further share of the tests on finding one without.
func (s *Search) climb(ctx context.Context) error {
	for limit := s.options.Tests; ; {
		if err := s.confirm(ctx); err != nil || len(s.passed) > 0 {
			return err
		}
		if slices.ContainsFunc(s.tried, (*candidate).racy) {
			limit = min(limit, s.tests+s.options.Tests/3)
		}
		next := s.nearest()
		if next == nil || s.tests >= limit {
			return nil
		}
		if err := s.widen(ctx, next); err != nil {
			return err
		}
	}
}

// vary tries its like, and other cures, in place of each of a winner's mechanisms, so that it isn't just the first that was found.
func (s *Search) vary(ctx context.Context, winner *candidate) error {
	var others []*candidate
	for _, m := range s.plan.Registry() {
		if m.Role != "" && m.Role != strategies.RoleWritePolicy && slices.ContainsFunc(winner.Uses, func(u strategies.Use) bool { return u.Role == m.Role }) {
			others = append(others, s.candidates(winner.after(move{mechanism: m.Name}, s.plan.Registry()))...)
		}
	}
	for _, lesser := range s.candidates(winner.simpler(s.plain)...) {
		if _, failed := lesser.failure(); failed != nil && lesser.size < winner.size {
			for _, m := range s.curesFor(lesser, failed, mostCures/2) {
				others = append(others, s.candidates(lesser.after(m, s.plan.Registry()))...)
			}
		}
	}
	if err := s.test(ctx, results.StageScreen, others); err != nil {
		return err
	}
	return s.confirm(ctx)
}
