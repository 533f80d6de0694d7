package lab

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/cachelab/internal/explore"
	"example.com/cachelab/lab/diagram"
	"example.com/cachelab/strategies"
)

// The explorer's words are strings, spelt as on the command line: "converges", "lost-delete", "holds".
type (
	// A Property is something that may hold in every schedule.
	Property = explore.Property
	// A Fault is something that may go wrong, at most once in a schedule.
	Fault = explore.Fault
	// A Guarantee is the verdict on a Property.
	Guarantee = explore.Verdict
	// A Scene is some requests for one row. Its Place, Start and Write take the words of those flags, or nothing for the default.
	Scene = explore.Scene
)

// The verdicts on a Property.
const (
	Holds    = explore.Holds
	Violated = explore.Violated
	Unknown  = explore.Unknown
)

// Properties lists them all.
func Properties() []Property { return slices.Clone(explore.Properties) }

// Faults lists them all.
func Faults() []Fault { return slices.Clone(explore.Faults) }

// An Exploration is what `cachelab explore --json` prints.
type Exploration struct {
	Rows []ExploreRow `json:"rows"`
}

// An ExploreRow has the verdicts on one strategy under some faults.
type ExploreRow struct {
	Strategy string                 `json:"strategy"`
	Faults   []Fault                `json:"faults"`
	Verdicts map[Property]Guarantee `json:"verdicts"`
	// Schedules counts those that were followed to their end, or until they joined another.
	Schedules int64 `json:"schedules"`
	States    int64 `json:"states"`
	// A verdict of Holds is about these scenes, and the strategy and experiment as Cuts says they were cut down.
	Scenes   []Scene  `json:"scenes"`
	Cuts     []string `json:"cuts,omitempty"`
	MaxPause string   `json:"max_pause,omitempty"`
	// CutShort says why a verdict is Unknown.
	CutShort   string                  `json:"cut_short,omitempty"`
	Violations map[Property]*Violation `json:"violations,omitempty"`
}

// A Violation is a shortest schedule that breaks a property.
type Violation struct {
	// Token is for Replay.
	Token   string           `json:"token"`
	Diagram *diagram.Diagram `json:"diagram"`
}

// The parts are for split, which has nothing to act on without them.
const bareExperiment = `data.part = [{ name = "a", size = "1KB" }, { name = "b", size = "1KB" }]`

// Strategies returns an experiment that has only the options' strategies, to Explore.
// If they name none it has every mechanism and design by itself, and the combinations that are worth knowing.
func Strategies(ctx context.Context, options Options) (*Experiment, error) {
	if len(options.Strategies) == 0 && options.StrategyFile == "" {
		options.Strategies = slices.Concat(strategies.Builtin().Names(), combinations, strategies.Registry(options.Mechanisms).Names())
	}
	return Parse(ctx, "explore", []byte(bareExperiment), options)
}

var combinations = []string{
	"lease+singleflight", "lease+replicas", "lease+logical-expiry", "lease+local-cache", "lease+null-cache", "lease+bloom",
	"lease+delete-retry", "lease+tombstone", "cdc+lease", "outbox+lease", "mq-delete+lease", "mq-update+version-guard",
	"write-then-set+version-guard",
}

// Explore tries every order of a few requests for one row, under each of the experiment's strategies.
// Of the rest of the experiment it heeds only the kinds of write; each row's Cuts say what it left out.
// If ctx ends, it returns ctx's error at once.
func (e *Experiment) Explore(ctx context.Context, options ExploreOptions) (*Exploration, error) {
	return e.explore(ctx, explore.ScopeOf(e.plan), options)
}

func (e *Experiment) explore(ctx context.Context, scope explore.Scope, options ExploreOptions) (*Exploration, error) {
	if err := options.check(); err != nil {
		return nil, InputError{err}
	}
	subjects, faults := e.subjects(scope), options.faultSets()
	found := &Exploration{Rows: make([]ExploreRow, len(subjects)*len(faults))}
	var done atomic.Int64
	// Each strategy's first row goes first, since the others can build on it.
	for _, firsts := range []bool{true, false} {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(cmp.Or(max(options.Jobs, 0), runtime.GOMAXPROCS(0)))
		for i := range found.Rows {
			s, column := subjects[i/len(faults)], i%len(faults)
			if (column == 0) != firsts {
				continue
			}
			group.Go(func() (err error) {
				defer done.Add(1)
				if found.Rows[i], err = s.explore(ctx, options, faults[column], &found.Rows[i-column]); err != nil && ctx.Err() == nil {
					return fmt.Errorf("strategy %q: %w", s.name, err)
				}
				return err
			})
			if options.Progress != nil {
				options.Progress(float64(done.Load()) / float64(len(found.Rows)))
			}
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	return found, nil
}
