package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab"
)

type exploreFlags struct {
	diagramFlags
	load           lab.Options
	search         lab.ExploreOptions
	scene          lab.Scene
	faults, checks []string
	maxMemory      string
	file, replay   string
	matrix         bool
}

var sceneFlags = []string{"readers", "writers", "place", "start", "write"}

func (a *app) exploreCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "explore [STRATEGY...]",
		Short: "Try every order of a few requests, and draw the races",
		Example: `  cachelab explore write-then-delete
  cachelab explore lease+singleflight --check fresh
  cachelab explore cdc+lease --each-fault
  cachelab explore delayed-double-delete --max-pause 100ms
  cachelab explore lease --readers 3 --writers 2 --fault evict --out diagrams
  cachelab explore`,
		ValidArgsFunction: cobra.FixedCompletions(a.registry.Names(), cobra.ShellCompDirectiveNoFileComp),
	}
	f := &exploreFlags{load: lab.Options{Mechanisms: a.extra}}
	f.add(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := f.check(); err != nil {
			return err
		}
		if c.Flags().Changed("replay") {
			return a.replay(c, f, args)
		}
		if err := f.read(c, args); err != nil {
			return err
		}
		return a.explore(c, f)
	}
	return c
}

func wordsOf[To, From ~string](from []From) []To {
	to := make([]To, len(from))
	for i, word := range from {
		to[i] = To(word)
	}
	return to
}

func (f *exploreFlags) add(c *cobra.Command) {
	f.diagramFlags.add(c)
	flags, first := c.Flags(), explore.FirstScene
	choices := map[string][]string{
		"fault": wordsOf[string](explore.Faults), "check": wordsOf[string](explore.Properties),
		"place": wordsOf[string](explore.Places), "start": wordsOf[string](explore.Starts), "write": wordsOf[string](explore.Writes),
	}
	list := func(flag string) string { return ": " + strings.Join(choices[flag], ", ") }
	flags.StringArrayVar(&f.load.Set, "set", nil, "change a strategy's key, as `KEY=VALUE` (repeatable)")
	flags.StringVar(&f.file, "strategies", "", "take the strategies from this `EXPERIMENT`")
	flags.StringSliceVar(&f.faults, "fault", nil, "allow this `FAULT` once in a schedule (repeatable)"+list("fault"))
	flags.BoolVar(&f.search.EachFault, "each-fault", false, "try each fault in turn, and print a matrix")
	flags.StringSliceVar(&f.checks, "check", []string{string(explore.Converges)}, "draw this `PROPERTY`, and exit 1 unless it holds (repeatable)"+list("check"))
	flags.DurationVar(&f.search.MaxPause, "max-pause", 0, "let no actor wait longer than `D` between two steps (default: no bound)")
	flags.IntVar(&f.scene.Readers, "readers", first.Readers, "a scene of your own, with `N` readers")
	flags.IntVar(&f.scene.Writers, "writers", first.Writers, "a scene of your own, with `N` writers")
	flags.StringVar((*string)(&f.scene.Place), "place", string(first.Place), "a scene of your own, with the requests on instances in this `WAY`"+list("place"))
	flags.StringVar((*string)(&f.scene.Start), "start", string(first.Start), "a scene of your own, with the cache in this `STATE`"+list("start"))
	flags.StringVar((*string)(&f.scene.Write), "write", string(first.Write), "a scene of your own, with this `KIND` of write"+list("write"))
	flags.DurationVar(&f.search.Timeout, "timeout", lab.DefaultExploreTimeout, "give up on a strategy after `D`")
	flags.StringVar(&f.maxMemory, "max-memory", "1GB", "give up on a strategy that needs more than this `SIZE`")
	flags.Int64Var(&f.search.MaxStates, "max-states", 0, "give up on a strategy after `N` states (default: 3 million in the whole matrix, else no limit)")
	flags.IntVar(&f.search.Jobs, "jobs", 0, "search `N` strategies at once (default: one a core)")
	flags.StringVar(&f.replay, "replay", "", "run the schedule of this `TOKEN` again")
	for flag, words := range choices {
		_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	}
}

// read turns the flags into options.
func (f *exploreFlags) read(c *cobra.Command, args []string) (err error) {
	for flag, value := range map[string]time.Duration{"max-pause": f.search.MaxPause, "timeout": f.search.Timeout} {
		if c.Flags().Changed(flag) && value <= 0 {
			return fmt.Errorf("--%s must be above zero, not %s", flag, value)
		}
	}
	if f.search.MaxMemory, err = schema.ParseSize(f.maxMemory); err != nil || f.search.MaxMemory <= 0 {
		return fmt.Errorf("--max-memory must be a size such as 512MB, not %q", f.maxMemory)
	}
	for i, setting := range f.load.Set {
		if f.file == "" && !strings.HasPrefix(strings.ToLower(strings.TrimSpace(setting)), "strategy.") {
			f.load.Set[i] = "strategy." + setting // no other key means anything here
		}
	}
	if slices.ContainsFunc(sceneFlags, c.Flags().Changed) {
		f.search.Scenes = []lab.Scene{f.scene}
	}
	f.load.Strategies, f.search.Faults = args, wordsOf[lab.Fault](f.faults)
	f.search.EachFault = f.search.EachFault || len(args)+len(f.file)+len(f.faults) == 0
	f.matrix, f.search.Properties = f.search.EachFault || len(args)+len(f.file) == 0, lab.Properties()
	// A matrix has room for few properties, and each that it leaves out makes it quicker.
	if matrix := lab.MatrixOptions(); f.matrix {
		f.search.Properties, f.search.Quick = matrix.Properties, matrix.Quick
		if len(args)+len(f.file) == 0 && !c.Flags().Changed("max-states") {
			f.search.MaxStates = matrix.MaxStates
		}
	}
	f.search.Properties = append(f.search.Properties, wordsOf[lab.Property](f.checks)...)
	if len(f.checks) == 0 {
		return fmt.Errorf("--check needs a property, such as %s", explore.Converges)
	}
	return atLeastOne(c, "jobs", f.search.Jobs)
}

func (a *app) explore(c *cobra.Command, f *exploreFlags) (err error) {
	var e *lab.Experiment
	if f.file == "" {
		e, err = lab.Strategies(c.Context(), f.load)
	} else {
		e, err = lab.Load(c.Context(), f.file, f.load)
	}
	if err != nil {
		return blame(err)
	}
	bar := newProgress(a.stderr)
	f.search.Progress = bar.set
	x, err := e.Explore(c.Context(), f.search)
	if bar.clear(); err != nil {
		return blame(err)
	}

	checks := wordsOf[lab.Property](f.checks)
	found, failed := finding[*lab.Exploration]{data: x}, false
	if f.matrix {
		found.report = matrixReport(x, checks)
	} else {
		found.report = verdictReport(x, checks)
	}
	for _, row := range x.Rows {
		for _, p := range checks {
			if failed = failed || row.Verdicts[p] != lab.Holds; found.first == nil && row.Violations[p] != nil {
				found.first = row.Violations[p].Diagram
			}
		}
		for _, p := range lab.Properties() {
			if v := row.Violations[p]; v != nil {
				found.figures = append(found.figures, figure{slices.Concat([]string{row.Strategy}, wordsOf[string](row.Faults), []string{string(p)}), v.Diagram})
			}
		}
	}
	if err := present(a, &f.diagramFlags, found); err != nil || !failed {
		return err
	}
	return errExpectations
}

func (a *app) replay(c *cobra.Command, f *exploreFlags, args []string) (err error) {
	c.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"replay", "format", "out", "json"}, flag.Name) {
			err = fmt.Errorf("--%s can't go with --replay, whose token says everything", flag.Name)
		}
	})
	if err != nil {
		return err
	}
	r, err := lab.Replay(c.Context(), f.replay, a.extra...)
	if err != nil {
		return blame(err)
	}
	if len(args) > 0 && !slices.Equal(args, []string{r.Strategy}) {
		return fmt.Errorf("the token is for %s, and a schedule fits no other strategy", r.Strategy)
	}
	figures := []figure{{[]string{r.Strategy, string(r.Property)}, r.Diagram}}
	if err := present(a, &f.diagramFlags, finding[*lab.Replayed]{r, r.Diagram.Text(), figures, r.Diagram}); err != nil {
		return err
	}
	return errExpectations
}
