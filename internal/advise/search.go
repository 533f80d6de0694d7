// Package advise searches for the simplest strategies that meet an experiment's expectations.
//
// It starts from plain cache-aside and the file's strategies, and widens the candidate that is nearest
// to passing by one change at a time. It knows no mechanism by name: the changes come from the
// declarations, and what helps is learned from the runs. No decision depends on timing or on the jobs.
package advise

import (
	"cmp"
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
	Explore func(context.Context, *experiment.Experiment, []explore.Fault, []explore.Property) ([]map[explore.Property]explore.Verdict, error)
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
	faults    []explore.Fault
	lab       Lab

	known map[string]*candidate // by table
	// tried has the candidates that have been run, in order; passed has those through every stage.
	tried, passed []*candidate
	tests         int
	// cures has the moves that have helped, in order, and gains the most that each took off each miss.
	cures []move
	gains map[move][]float64
}

const (
	mostFinalists = 3
	// A miss must shrink by this much, about a tenth, to count as more than noise.
	leastGain = 0.1
	mostCures = 8
)

// New checks the question. Any error is the input's.
func New(plan *experiment.Experiment, options Options) (_ *Search, err error) {
	s := &Search{plan: plan.Unswept(experiment.Axis.OfStrategy), options: options, known: map[string]*candidate{}, gains: map[move][]float64{}}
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
	if s.faults = faultsOf(s.plan); slices.Contains(s.faults, explore.ReplicaLag) {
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
	s.lab = lab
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
	if err == nil && len(s.passed) == 0 && slices.ContainsFunc(s.tried, (*candidate).racy) {
		s.allowRaces()
		err = s.climb(ctx)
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

// vary tries other cures in place of each of a winner's mechanisms, so that it isn't just the first that was found.
func (s *Search) vary(ctx context.Context, winner *candidate) error {
	var others []*candidate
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

// try runs the candidates that the moves lead to beside their parent, and learns which moves help.
func (s *Search) try(ctx context.Context, stage results.Stage, parent *candidate, moves []move, others ...*candidate) error {
	children := make([]*candidate, len(moves))
	for i, m := range moves {
		if children[i] = s.candidate(parent.after(m, s.plan.Registry())); children[i] != nil {
			others = append(others, children[i])
		}
	}
	if err := s.test(ctx, stage, others); err != nil {
		return err
	}
	for i, child := range children {
		for goal, before := range parent.outcomes[stage].misses {
			if child != nil && before-child.outcomes[stage].misses[goal] >= leastGain {
				child.promising = true
				s.learn(moves[i], goal, before-child.outcomes[stage].misses[goal])
			}
		}
	}
	return nil
}

func (s *Search) learn(m move, goal int, gain float64) {
	if s.gains[m] == nil {
		s.cures, s.gains[m] = append(s.cures, m), make([]float64, len(s.objective.all)+1)
	}
	s.gains[m][goal] = max(s.gains[m][goal], gain)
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

// The kinds of neighbour, from the fewest to the most.
const (
	knownCures = iota
	ownKeys
	everyAddition
	kindsOfNeighbour
)

// widen tries the candidate's next kind of neighbour, at the stage that it failed.
func (s *Search) widen(ctx context.Context, c *candidate) error {
	stage, failed := c.failure()
	moves := s.additions
	switch c.widened++; c.widened - 1 {
	case knownCures:
		moves = s.curesFor(c, failed, mostCures)
	case ownKeys:
		moves = c.tunings()
	}
	return s.try(ctx, stage, c, moves)
}

// curesFor returns the moves that have done most for what a candidate misses, taking its misses in turn.
func (s *Search) curesFor(c *candidate, failed *outcome, most int) (moves []move) {
	left := slices.DeleteFunc(slices.Clone(s.cures), func(m move) bool {
		child := s.candidate(c.after(m, s.plan.Registry()))
		return child == nil || len(child.outcomes) > 0
	})
	for range most {
		for goal, miss := range failed.misses {
			slices.SortStableFunc(left, func(a, b move) int { return cmp.Compare(s.gains[b][goal], s.gains[a][goal]) })
			if miss > 0 && len(left) > 0 && s.gains[left[0]][goal] > 0 && len(moves) < most {
				moves, left = append(moves, left[0]), left[1:]
			}
		}
	}
	return moves
}

// nearest returns the candidate to widen next, or nil if there is none.
func (s *Search) nearest() (best *candidate) {
	least := 0.0
	for _, c := range s.tried {
		if _, failed := c.failure(); failed != nil && c.promising && c.widened < kindsOfNeighbour {
			// A further mechanism must earn its place, and a wider round costs more.
			if cost := failed.score() + 0.3*float64(c.size) + 0.1*float64(c.tweaks) + 0.2*float64(c.widened); best == nil || cost < least {
				best, least = c, cost
			}
		}
	}
	return best
}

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
	for finalists := s.finalists(); len(finalists) > 0 && s.tests < 2*s.options.Tests; finalists = s.finalists() {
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
