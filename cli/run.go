package cli

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/cachelab/internal/report"
	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

type runFlags struct {
	jobs   int
	out    string
	asJSON bool
	save   lab.SaveOptions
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
	c.Flags().StringVar(&f.out, "out", "", "write results to `DIR` (default results/NAME)")
	c.Flags().BoolVar(&f.asJSON, "json", false, "print summary.json in place of the table")
	c.Flags().BoolVar(&f.save.NoReport, "no-report", false, "draw no charts")
	c.Flags().BoolVar(&f.save.PNG, "png", false, "draw each chart as PNG as well as SVG")
	c.MarkFlagsMutuallyExclusive("no-report", "png")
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
	dir := cmp.Or(f.out, filepath.Join("results", e.Name()))
	if err := e.CheckSave(dir, f.save); err != nil {
		return blame(err)
	}
	bar := newProgress(a.stderr)
	r, err := e.Run(c.Context(), lab.RunOptions{Jobs: f.jobs, Progress: bar.set})
	bar.clear()
	if err != nil {
		return blame(err)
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
	text, err := s.JSON()
	if err != nil {
		return blame(err)
	}
	return a.print(string(text))
}
