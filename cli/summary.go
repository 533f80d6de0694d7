package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

// summaryFlags are for the commands that end in a summary.
type summaryFlags struct {
	outputFlags
	baseline string
}

func (f *summaryFlags) add(c *cobra.Command, defaultDir string) {
	f.outputFlags.add(c, defaultDir, "summary.json")
	c.Flags().StringVar(&f.baseline, "baseline", "", "set the others against strategy `NAME` (default: the first)")
}

func (f *summaryFlags) checkBaseline(strategies []string) error {
	if f.baseline != "" && !slices.Contains(strategies, f.baseline) {
		return fmt.Errorf("--baseline: no strategy is called %q; %s", f.baseline, schema.Suggest(f.baseline, strategies))
	}
	return nil
}

// publish saves results and prints them.
func (a *app) publish(c *cobra.Command, r *results.Results, dir string, f summaryFlags) error {
	if f.baseline != "" {
		r.SetBaseline(f.baseline)
	}
	f.save.Mechanisms = a.extra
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
