// Package explore tries every order of the steps that a few requests for one row can take.
//
// The mechanisms are the simulator's own, but coroutines can't be copied. So the
// search is over plain data: each process is a position in its history, and each
// server a state that has a fingerprint. The first time that a position or a state
// meets an input, the real code is replayed to learn what follows, and from then on
// that is a look-up. The search is breadth first, so the first violation is a shortest.
package explore

import (
	"context"
	"fmt"
	"time"

	"example.com/cachelab/lab/diagram"
	"example.com/cachelab/strategies"
)

// A Question is what to search through.
type Question struct {
	// Name is the strategy's, for titles.
	Name     string
	Strategy *strategies.Strategy
	Scenes   []Scene // or nil for the default ones
	Faults   []Fault
	// MaxPause, unless zero, bounds the time from each step of an actor to its next.
	MaxPause   time.Duration
	Properties []Property
	// Writes are kinds, besides updates, for the default scenes to have.
	Writes []Write
	// Quick settles for a shortest schedule of the first scene that has one.
	Quick bool
	// These cut the search short. Zero means no limit.
	Timeout             time.Duration
	MaxBytes, MaxStates int64

	pruning pruning
	// atRest, if set, is shown each state in which all is quiet.
	atRest func(*state)
}

// A pruning switches off parts of the search's economy, so that tests can check them.
type pruning struct {
	// noMemory tries every schedule to its end, and runs the real code for every step.
	noMemory bool
	// noShortcuts keeps apart the steps that the search would join, and tries the orders that it knows to be alike.
	noShortcuts bool
}

// An Answer has a verdict on each property in the Question.
type Answer struct {
	Scenes     []Scene
	Verdicts   map[Property]Verdict
	Violations map[Property]*Violation
	// Schedules counts those that ended, or joined one that had been tried.
	Schedules, States int64
	// CutShort says why a verdict is Unknown.
	CutShort string
	// Cuts says how the strategy was made smaller.
	Cuts []string
}

// A Violation is a shortest schedule that breaks a property.
type Violation struct {
	Scene Scene
	// Choices has what the search assumed and then, for each step, its place among those that were possible.
	Choices []int
	Diagram *diagram.Diagram

	length int
}

// Explore returns an error if ctx ends, or if a mechanism panics or breaks the rules of the ports.
func Explore(ctx context.Context, q Question) (*Answer, error) {
	a := &Answer{Scenes: q.Scenes, Verdicts: map[Property]Verdict{}, Violations: map[Property]*Violation{}}
	err := supervise(ctx, func(w *watch) error {
		w.limit(q.Timeout)
		if _, a.Cuts = q.Strategy.OnOneRow(1); len(a.Scenes) == 0 {
			a.Scenes = defaultScenes(q.Strategy, q.Writes)
		}
		if isForeign(q.Strategy) {
			lookForHiddenState(q, w)
		}
		for _, scene := range smallestFirst(a.Scenes, q.pruning == pruning{}) {
			if !q.Quick || len(a.Violations) < len(q.Properties) {
				searchScene(newWorld(&q, scene, w), a)
			}
		}
		for p, v := range a.Violations {
			var err error
			if v.Diagram, err = narrate(newWorld(&q, v.Scene, w), p, v.Choices); err != nil {
				return fmt.Errorf("%w, so %w", err, errUnrepeatable)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, p := range q.Properties {
		switch {
		case a.Violations[p] != nil:
			a.Verdicts[p] = Violated
		case a.CutShort != "":
			a.Verdicts[p] = Unknown
		default:
			a.Verdicts[p] = Holds
		}
	}
	if len(a.Violations) == len(a.Verdicts) {
		a.CutShort = ""
	}
	return a, nil
}

// lookForHiddenState runs the real code for every step of a small scene. If two histories that
// look the same lead to different calls, the search panics with errUnrepeatable.
func lookForHiddenState(q Question, w *watch) {
	const enough = 1000
	for _, requests := range [][2]int{{1, 1}, {2, 0}} {
		q.pruning, q.MaxStates, q.Properties, q.Quick = pruning{noMemory: true}, enough, Properties, false
		searchScene(newWorld(&q, Scene{requests[0], requests[1], Shared, Empty, Update}, w), &Answer{Violations: map[Property]*Violation{}})
	}
}

// Replay runs one schedule of the Question's first scene again, and draws it.
// It returns ErrNoViolation unless that breaks the first of its properties.
func Replay(ctx context.Context, q Question, choices []int) (*diagram.Diagram, error) {
	var drawn *diagram.Diagram
	err := supervise(ctx, func(w *watch) (err error) {
		drawn, err = narrate(newWorld(&q, q.Scenes[0], w), q.Properties[0], choices)
		return err
	})
	if err != nil {
		return nil, err
	}
	return drawn, nil
}
