package advise

import (
	"cmp"
	"context"
	"slices"

	"example.com/cachelab/lab/results"
)

const (
	// A miss must shrink by this much, about a tenth, to count as more than noise.
	leastGain = 0.1
	mostCures = 8
)

// try runs the candidates that the moves lead to beside their parent, and learns which moves help.
// One that brings collapse is not offered again, since such runs are by far the slowest.
func (s *Search) try(ctx context.Context, stage results.Stage, parent *candidate, moves []move, others ...*candidate) error {
	moves = slices.DeleteFunc(slices.Clone(moves), func(m move) bool { return s.ruinous[m] })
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
		if child == nil {
			continue
		}
		if child.outcomes[stage].collapsed() && !parent.outcomes[stage].collapsed() {
			s.ruinous[moves[i]] = true
		}
		for goal, before := range parent.outcomes[stage].misses {
			if before-child.outcomes[stage].misses[goal] >= leastGain {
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
		return child == nil || len(child.outcomes) > 0 || s.ruinous[m]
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
	least, rounds := 0.0, map[string]int{}
	for _, c := range s.tried {
		rounds[c.uses[0]] += c.widened
	}
	for _, c := range s.tried {
		if _, failed := c.failure(); failed != nil && c.promising && c.widened < kindsOfNeighbour {
			// A further mechanism must earn its place, a wider round costs more, and no write policy may take every round.
			cost := failed.score() + 0.3*float64(c.size) + 0.1*float64(c.tweaks) + 0.2*float64(c.widened) + 0.15*float64(rounds[c.uses[0]])
			if best == nil || cost < least {
				best, least = c, cost
			}
		}
	}
	return best
}
