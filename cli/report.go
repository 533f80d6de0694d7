package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

func (a *app) reportCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "report DIR...",
		Short: "Print and redraw saved results, or merge the shards of a run",
		Example: `  cachelab report results/tour --png
  cachelab report results/tour --baseline lease
  cachelab report results/sweep-shards
  cachelab report from-host-a from-host-b --out results/sweep`,
		Args: cobra.MinimumNArgs(1),
	}
	var f summaryFlags
	f.add(c, "in place; results/NAME for shards")
	c.RunE = func(c *cobra.Command, args []string) error {
		r, dir, err := openOrMerge(c.Context(), args, f.outputFlags)
		if err != nil {
			return blame(err)
		}
		if r.Details == nil {
			return fmt.Errorf("%s is a summary alone; report needs the whole folder, with timeline.csv", args[0])
		}
		if err := f.checkBaseline(r.Strategies()); err != nil {
			return err
		}
		if filepath.Clean(dir) == filepath.Clean(args[0]) {
			f.keepCharts(dir)
		}
		return a.publish(c, r, dir, f)
	}
	return c
}

// keepCharts asks for the kinds of chart that a folder has, since saving removes those that it doesn't draw.
func (f *outputFlags) keepCharts(dir string) {
	has := func(extension string) bool {
		found, _ := fs.Glob(os.DirFS(dir), "charts/db-load*"+extension) // the pattern is sound
		return len(found) > 0
	}
	f.save.NoReport, f.save.PNG = f.save.NoReport && !has(".svg"), f.save.PNG || has(".png")
}

// openOrMerge also returns the folder to write.
func openOrMerge(ctx context.Context, paths []string, f outputFlags) (r *results.Results, dir string, err error) {
	if len(paths) == 1 && !lab.HoldsShards(paths[0]) {
		r, err = lab.Open(ctx, paths[0])
		return r, cmp.Or(f.out, paths[0]), err
	}
	if r, err = lab.Merge(ctx, paths...); err != nil {
		return nil, "", err
	}
	return r, f.dir(r.Experiment), nil
}
