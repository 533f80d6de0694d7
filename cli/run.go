package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/cachelab/internal/report"
	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

type runFlags struct {
	summaryFlags
	jobs int
}

func (a *app) runCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "run [EXPERIMENT]",
		Short: "Run an experiment file or a built-in; with none, the tour",
		Example: `  cachelab run
  cachelab run breakdown --seeds 10
  cachelab run consistency --set workload.rate=20000 --set strategy.ttl=1m
  cachelab run my.toml --strategy write-then-delete --strategy lease+bloom --json`,
		Args: cobra.MaximumNArgs(1),
	}
	load := a.loadFlags(c)
	var f runFlags
	c.Flags().IntVar(&f.jobs, "jobs", 0, "run `N` cells at once (default: one a core, as memory allows)")
	f.add(c, "results/NAME")
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := atLeastOne(c, "jobs", f.jobs); err != nil {
			return err
		}
		e, err := load(args)
		if err != nil {
			return err
		}
		return a.run(c, e, f)
	}
	return c
}

func (a *app) run(c *cobra.Command, e *lab.Experiment, f runFlags) error {
	dir := f.dir(e.Name())
	if err := f.checkBaseline(e.Strategies()); err != nil {
		return err
	}
	if err := e.CheckSave(dir, f.save); err != nil {
		return blame(err)
	}
	bar := newProgress(a.stderr)
	r, err := e.Run(c.Context(), lab.RunOptions{Jobs: f.jobs, Progress: bar.set})
	bar.clear()
	if err != nil {
		return blame(err)
	}
	return a.publish(c, r, dir, f.summaryFlags)
}

// publish saves results and prints them.
func (a *app) publish(c *cobra.Command, r *results.Results, dir string, f summaryFlags) error {
	if f.baseline != "" {
		r.SetBaseline(f.baseline)
	}
	// Print even if saving fails: the run may have been long.
	saveErr := lab.Save(c.Context(), r, dir, f.save)
	if saveErr != nil && c.Context().Err() != nil {
		return saveErr
	}
	if err := cmp.Or(a.printSummary(&r.Summary, f.asJSON), blame(saveErr)); err != nil {
		return err
	}
	if !f.asJSON {
		if err := a.print(fmt.Sprintf("Results are in %s\n", dir)); err != nil {
			return err
		}
	}
	if r.Failed() > 0 {
		return errExpectations
	}
	return nil
}

func (a *app) printSummary(s *results.Summary, asJSON bool) error {
	if !asJSON {
		return a.print(report.Terminal(s, wantsColour(a.stdout)))
	}
	return a.printJSON(s.JSON())
}
