package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/diagram"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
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

// The limits on the search for one row of an Exploration, unless the options give others.
const (
	DefaultExploreTimeout = time.Minute
	DefaultExploreMemory  = 1 << 30
)

// ExploreOptions are the flags of `cachelab explore`.
type ExploreOptions struct {
	// Faults may all happen in one schedule. EachFault adds a row for each other fault, together with those.
	Faults    []Fault
	EachFault bool
	// Scenes, unless nil, replace the default ones.
	Scenes []Scene
	// MaxPause, unless zero, bounds the time from each step of an actor to its next.
	MaxPause time.Duration
	// Properties, unless nil, are the only ones to decide, which is quicker.
	Properties []Property
	// Quick settles for a violation with the fewest requests, and doesn't look for a shorter one with more.
	Quick bool
	// Timeout, MaxMemory in bytes, and MaxStates unless it is zero, limit the search for each row.
	Timeout              time.Duration
	MaxMemory, MaxStates int64
	// Jobs is how many rows are searched at once; zero means one a core. Progress is told the share that is done.
	Jobs     int
	Progress func(done float64)
}

// MatrixOptions returns those of `cachelab explore` with no strategy.
func MatrixOptions() ExploreOptions {
	return ExploreOptions{EachFault: true, Properties: []Property{explore.Converges, explore.Fresh}, Quick: true, MaxStates: 3_000_000}
}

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
	// A verdict of Holds is about these scenes, and the strategy as cut down for them.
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
// Of the rest of the experiment it heeds only whether a workload inserts or deletes.
// If ctx ends, it returns ctx's error at once.
func (e *Experiment) Explore(ctx context.Context, options ExploreOptions) (*Exploration, error) {
	if err := options.check(); err != nil {
		return nil, InputError{err}
	}
	subjects, faults := e.subjects(), options.faultSets()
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

func checkWords[T ~string](noun string, known []T, words ...T) (err error) {
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	for _, word := range words {
		if !slices.Contains(known, word) {
			err = errors.Join(err, fmt.Errorf("unknown %s %q; %s", noun, word, schema.Suggest(string(word), names)))
		}
	}
	return err
}

const longestPause = 1000 * time.Hour

func (o *ExploreOptions) check() error {
	problems := []error{checkWords("fault", explore.Faults, o.Faults...), checkWords("property", explore.Properties, o.Properties...)}
	o.Scenes = slices.Clone(o.Scenes)
	for i := range o.Scenes {
		s := &o.Scenes[i]
		s.Place, s.Start, s.Write = cmp.Or(s.Place, explore.Apart), cmp.Or(s.Start, explore.Empty), cmp.Or(s.Write, explore.Update)
		problems = append(problems, checkWords("place", explore.Places, s.Place), checkWords("start", explore.Starts, s.Start), checkWords("write", explore.Writes, s.Write))
		if min(s.Readers, s.Writers) < 0 || max(s.Readers, s.Writers) > explore.MostRequests || s.Readers+s.Writers == 0 {
			problems = append(problems, fmt.Errorf("a scene needs a request, and may have from 0 to %d readers and as many writers, not %d and %d", explore.MostRequests, s.Readers, s.Writers))
		}
	}
	if o.MaxPause < 0 || o.MaxPause > longestPause {
		problems = append(problems, fmt.Errorf("the longest pause must be above zero and at most 1000h, not %s", o.MaxPause))
	}
	if o.Timeout < 0 || o.MaxMemory < 0 || o.MaxStates < 0 {
		problems = append(problems, errors.New("a limit on time, memory or states must be above zero"))
	}
	return errors.Join(problems...)
}

// inOrder returns the wanted words without repeats, in the order of all.
func inOrder[T comparable](all []T, wanted ...T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(word T) bool { return !slices.Contains(wanted, word) })
}

func (o *ExploreOptions) faultSets() [][]Fault {
	sets := [][]Fault{inOrder(explore.Faults, o.Faults...)}
	for _, fault := range explore.Faults {
		if o.EachFault && !slices.Contains(o.Faults, fault) {
			sets = append(sets, inOrder(explore.Faults, append(slices.Clip(o.Faults), fault)...))
		}
	}
	return sets
}

// A subject is a strategy to explore.
type subject struct {
	name     string
	strategy *strategies.Strategy
	recipe   experiment.Recipe
	writes   []explore.Write
}

// subjects has a strategy more than once if a sweep changes its parameters, and then names the values.
func (e *Experiment) subjects() (all []subject) {
	writes := e.kindsOfWrite()
	for i := range e.plan.Points[0].Strategies {
		var variants []subject
		for _, p := range e.plan.Points {
			s := subject{p.Strategies[i].Name, p.Strategies[i].Strategy, p.Recipe(i), writes}
			if !slices.ContainsFunc(variants, func(old subject) bool { return slices.Equal(old.recipe.Set, s.recipe.Set) }) {
				variants = append(variants, s)
			}
		}
		for _, s := range variants {
			own := slices.DeleteFunc(slices.Clone(s.recipe.Set), func(setting string) bool {
				return !slices.ContainsFunc(variants, func(other subject) bool { return !slices.Contains(other.recipe.Set, setting) })
			})
			if len(own) > 0 {
				s.name += " (" + strings.Join(own, ", ") + ")"
			}
			all = append(all, s)
		}
	}
	return all
}

func (e *Experiment) kindsOfWrite() (kinds []explore.Write) {
	for _, p := range e.plan.Points {
		for _, w := range p.Config.Workloads {
			steady, ok := w.Settings.(workloads.Steady)
			if ok && steady.Shares().Inserts > 0 {
				kinds = append(kinds, explore.Insert)
			}
			if ok && steady.Shares().Deletes > 0 {
				kinds = append(kinds, explore.Delete)
			}
		}
	}
	return inOrder(explore.Writes, kinds...)
}

// explore is given the row with fewer faults, which is empty if there is none.
func (s subject) explore(ctx context.Context, options ExploreOptions, faults []Fault, fewer *ExploreRow) (ExploreRow, error) {
	q := explore.Question{
		Name: s.name, Strategy: s.strategy, Scenes: options.Scenes, Faults: faults, MaxPause: options.MaxPause, Properties: Properties(), Quick: options.Quick, Writes: s.writes,
		Timeout: cmp.Or(options.Timeout, DefaultExploreTimeout), MaxBytes: cmp.Or(options.MaxMemory, DefaultExploreMemory), MaxStates: options.MaxStates,
	}
	if len(options.Properties) > 0 {
		q.Properties = inOrder(explore.Properties, options.Properties...)
	}
	violations := map[Property]*Violation{}
	if options.Quick {
		// A fault need not happen, so what fails without it fails with it. And a search that
		// was too large without it can't end with it, but may well find a violation early.
		maps.Copy(violations, fewer.Violations)
		if q.Properties = slices.DeleteFunc(q.Properties, func(p Property) bool { return violations[p] != nil }); fewer.CutShort != "" {
			q.MaxStates = max(1, cmp.Or(q.MaxStates, fewer.States)/10)
		}
	}
	a, err := explore.Explore(ctx, q)
	if err != nil {
		return ExploreRow{}, err
	}
	for p, v := range a.Violations {
		violations[p] = &Violation{schedule{s.recipe, v.Scene, faults, q.MaxPause, p, v.Choices}.token(), v.Diagram}
	}
	for p := range violations {
		a.Verdicts[p] = Violated
	}
	row := ExploreRow{
		Strategy: s.name, Faults: faults, Verdicts: a.Verdicts, Schedules: a.Schedules, States: a.States,
		Scenes: a.Scenes, Cuts: a.Cuts, CutShort: a.CutShort, Violations: violations,
	}
	if len(q.Properties) == 0 {
		row.Schedules, row.States = fewer.Schedules, fewer.States
	}
	if q.MaxPause > 0 {
		row.MaxPause = schema.FormatDuration(q.MaxPause)
	}
	return row, nil
}
