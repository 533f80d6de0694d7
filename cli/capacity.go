package cli

import (
	"github.com/spf13/cobra"

	"example.com/cachelab/internal/report"
	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

func (a *app) capacityCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "capacity EXPERIMENT --vary PATH",
		Short: "Find how far one key can go before each strategy misses its expectations",
		Example: `  cachelab capacity shop --vary workload.rate
  cachelab capacity my.toml --vary db.workers --strategy lease
  cachelab capacity my.toml --vary strategy.ttl --find lowest --json`,
		Args: cobra.ExactArgs(1),
	}
	load := a.loadFlags(c)
	var (
		options lab.CapacityOptions
		asJSON  bool
	)
	c.Flags().StringVar(&options.Vary, "vary", "workload.rate", "the key to search, by its `PATH`")
	c.Flags().StringVar((*string)(&options.Find), "find", "", "the `END` to find: highest or lowest (default: by the key)")
	addJobsFlag(c, &options.Jobs)
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON in place of the table")
	_ = c.RegisterFlagCompletionFunc("find", cobra.FixedCompletions([]string{string(results.Highest), string(results.Lowest)}, cobra.ShellCompDirectiveNoFileComp))
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := atLeastOne(c, "jobs", options.Jobs); err != nil {
			return err
		}
		e, err := load(args)
		if err != nil {
			return err
		}
		bar := newProgress(a.stderr)
		options.Progress = bar.set
		found, err := e.FindCapacity(c.Context(), options)
		bar.clear()
		if err != nil {
			return blame(err)
		}
		if asJSON {
			err = a.printJSON(found.JSON())
		} else {
			err = a.print(report.Capacities(found, wantsColour(a.stdout)))
		}
		if err == nil && found.Failed() > 0 {
			return errExpectations
		}
		return err
	}
	return c
}
