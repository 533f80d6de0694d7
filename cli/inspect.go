package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/cachelab/internal/report"
	"example.com/cachelab/lab"
)

func (a *app) inspectCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "inspect TRACE",
		Short: "Describe a trace, and print a workload fitted to it",
		Example: `  cachelab inspect capture.txt.zst
  cachelab inspect keys.txt --set rate=5000 --max-keys 500,2000
  cachelab inspect log.csv --set columns.key=item --set operations.write=purge`,
		Args: cobra.ExactArgs(1),
	}
	var (
		options lab.InspectOptions
		format  string
		sizes   []int64
		f       outputFlags
	)
	c.Flags().StringVar(&format, "format", "", "the `FORMAT`: keys, csv, twitter, meta, oracle-general or monitor")
	c.Flags().StringArrayVar(&options.Set, "set", nil, "change a key of the trace workload, as `KEY=VALUE` (repeatable)")
	c.Flags().Int64SliceVar(&sizes, "max-keys", nil, "give the miss ratio at these `SIZES` of cache")
	f.add(c, "results/NAME-profile", "profile.json")
	c.RunE = func(c *cobra.Command, args []string) error {
		if len(sizes) > 0 && slices.Min(sizes) < 1 {
			return fmt.Errorf("--max-keys must be at least 1, not %d", slices.Min(sizes))
		}
		if format != "" {
			options.Set = append(options.Set, "format="+format)
		}
		p, err := lab.Inspect(c.Context(), args[0], options)
		if err != nil {
			return blame(err)
		}
		p.Include(sizes...)
		dir := f.dir(filepath.Base(args[0]) + "-profile")
		saveErr := blame(lab.SaveProfile(c.Context(), p, dir, f.save))
		if f.asJSON {
			return cmp.Or(a.printJSON(p.JSON()), saveErr)
		}
		text := report.Profile(p, sizes, wantsColour(a.stdout))
		if saveErr == nil {
			text += fmt.Sprintf("\n# Its files are in %s\n", dir)
		}
		return cmp.Or(a.print(text), saveErr)
	}
	return c
}
