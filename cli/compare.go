package cli

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report"
	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

func (a *app) compareCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Say what changed between two saved results; exit 1 on a regression",
		Long: `Says what changed between two folders of results, or two summary.json files.
It exits 1 if a metric is worse beyond both noise and the tolerance, if an expectation
newly fails, or if a row is missing.`,
		Example: `  cachelab compare results/before results/after
  cachelab compare baseline.json results/shop --metric db_qps --tolerance 0.1 --no-report
  cachelab compare results/simulated results/live`,
		Args: cobra.ExactArgs(2),
	}
	var (
		f       outputFlags
		options = results.CompareOptions{Tolerance: new(float64)}
		all     bool
	)
	f.add(c, "results/NAME-compared", "compare.json")
	c.Flags().StringSliceVar(&options.Metrics, "metric", nil, "judge this `METRIC` in place of the usual ones (repeatable)")
	c.Flags().Float64Var(options.Tolerance, "tolerance", results.DefaultTolerance, "let a metric worsen by this `SHARE`")
	c.Flags().BoolVar(&all, "all", false, "list every figure, changed or not")
	_ = c.RegisterFlagCompletionFunc("metric", cobra.FixedCompletions(metrics.Names(), cobra.ShellCompDirectiveNoFileComp))
	c.RunE = func(c *cobra.Command, args []string) error {
		var (
			sides [2]*results.Results
			errs  [2]error
			both  sync.WaitGroup
		)
		for i := range sides {
			both.Go(func() { sides[i], errs[i] = lab.Open(c.Context(), args[i]) })
		}
		both.Wait()
		if err := cmp.Or(errs[0], errs[1]); err != nil {
			return blame(err)
		}
		comparison, err := results.Compare(&sides[0].Summary, &sides[1].Summary, options)
		if err != nil {
			return err
		}
		dir := f.dir(sides[1].Experiment + "-compared")
		if err := lab.SaveComparison(c.Context(), comparison, sides[0], sides[1], dir, f.save); err != nil {
			return blame(err)
		}
		if f.asJSON {
			err = a.printJSON(comparison.JSON())
		} else {
			err = a.print(report.CompareTerminal(comparison, all, wantsColour(a.stdout)) + fmt.Sprintf("The comparison is in %s\n", dir))
		}
		if err == nil && comparison.Regressed {
			return errExpectations
		} else if err == nil && comparison.Undecided {
			return errors.New("it takes more seeds to judge the unsure changes; run both sides again with more --seeds")
		}
		return err
	}
	return c
}
