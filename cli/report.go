package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab"
)

func (a *app) reportCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "report DIR...",
		Short: "Print and redraw saved results, or merge the shards of a run",
		Example: `  cachelab report results/tour --png
  cachelab report results/tour --baseline lease`,
		Args: cobra.ExactArgs(1),
	}
	var f summaryFlags
	f.add(c, "DIR itself")
	c.RunE = func(c *cobra.Command, args []string) error {
		r, err := lab.Open(c.Context(), args[0])
		if err != nil {
			return blame(err)
		}
		if r.Details == nil {
			return fmt.Errorf("%s is a summary alone; report needs the whole folder, with timeline.csv", args[0])
		}
		if err := f.checkBaseline(r.Strategies()); err != nil {
			return err
		}
		return a.publish(c, r, cmp.Or(f.out, args[0]), f)
	}
	return c
}

// summaryFlags are for the commands that end in a summary.
type summaryFlags struct {
	outputFlags
	baseline string
}

func (f *summaryFlags) add(c *cobra.Command, defaultDir string) {
	f.outputFlags.add(c, defaultDir, "summary.json")
	c.Flags().StringVar(&f.baseline, "baseline", "", "show differences from the strategy of this `NAME` (default: the first)")
}

func (f *summaryFlags) checkBaseline(strategies []string) error {
	if f.baseline != "" && !slices.Contains(strategies, f.baseline) {
		return fmt.Errorf("--baseline: no strategy is called %q; %s", f.baseline, schema.Suggest(f.baseline, strategies))
	}
	return nil
}
