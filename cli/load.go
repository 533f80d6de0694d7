package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/cachelab/experiments"
	"example.com/cachelab/lab"
)

// loadFlags adds the flags that change an experiment, and returns the function that loads one.
func (a *app) loadFlags(c *cobra.Command) func(args []string) (*lab.Experiment, error) {
	options, flags := lab.Options{Mechanisms: a.extra}, c.Flags()
	flags.StringArrayVar(&options.Set, "set", nil, "change a key, as `KEY=VALUE` (repeatable)")
	flags.StringArrayVar(&options.Strategies, "strategy", nil, "pick the file's strategy of this `NAME`, or build a+b+c (repeatable)")
	flags.StringVar(&options.StrategyFile, "strategies", "", "take the [[strategy]] tables from this `FILE`")
	flags.IntVar(&options.Seeds, "seeds", 0, "run `N` seeds in place of the file's")
	_ = c.RegisterFlagCompletionFunc("strategy", cobra.FixedCompletions(a.registry.Names(), cobra.ShellCompDirectiveNoFileComp))
	c.ValidArgsFunction = cobra.FixedCompletions(experiments.Names(), cobra.ShellCompDirectiveDefault)

	return func(args []string) (*lab.Experiment, error) {
		if err := atLeastOne(c, "seeds", options.Seeds); err != nil {
			return nil, err
		}
		e, err := lab.Load(c.Context(), append(args, experiments.Default)[0], options)
		if err != nil {
			return nil, blame(err)
		}
		if c.Name() != "check" { // which prints them with the file
			for _, line := range e.TraceReports() {
				a.say(line)
			}
		}
		for _, skipped := range e.Skipped() {
			if c.Name() != "explain" { // which judges no expectation, and takes one point of a sweep
				a.say("Skipped " + skipped)
			}
		}
		return e, nil
	}
}

func atLeastOne(c *cobra.Command, flag string, value int) error {
	if c.Flags().Changed(flag) && value < 1 {
		return fmt.Errorf("--%s must be at least 1, not %d", flag, value)
	}
	return nil
}

func addJobsFlag(c *cobra.Command, jobs *int) {
	c.Flags().IntVar(jobs, "jobs", 0, "run `N` cells at once (default: one a core, as memory allows)")
}
