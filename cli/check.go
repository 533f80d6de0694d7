package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab"
)

func (a *app) checkCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "check EXPERIMENT",
		Short: "Validate an experiment, and print it with every default filled in",
		Example: `  cachelab check my.toml
  cachelab check tour --set db.workers=8`,
		Args: cobra.ExactArgs(1),
	}
	load := a.loadFlags(c)
	c.RunE = func(_ *cobra.Command, args []string) error {
		e, err := load(args)
		if err != nil {
			return err
		}
		return a.print(e.TOML() + "\n" + sizing(e))
	}
	return c
}

// sizing is all comments, so that the output is still an experiment file.
func sizing(e *lab.Experiment) string {
	capacities := e.Capacities()
	span := func(pick func(lab.Capacity) float64) string {
		values := make([]float64, len(capacities))
		for i, c := range capacities {
			values[i] = pick(c)
		}
		return strings.Join(slices.Compact([]string{words.Number(slices.Min(values)), words.Number(slices.Max(values))}), " to ")
	}
	return fmt.Sprintf(`# cells: %s (sweep points × strategies × seeds)
# requests: about %s in all, and %s a second with every workload running
# database capacity: %s reads a second, or %s writes
# Redis capacity: %s hits a second, and %s on any one key
`,
		words.Number(float64(e.Cells())), words.Number(e.Requests()),
		span(func(c lab.Capacity) float64 { return c.Offered }),
		span(func(c lab.Capacity) float64 { return c.DBReads }), span(func(c lab.Capacity) float64 { return c.DBWrites }),
		span(func(c lab.Capacity) float64 { return c.RedisGets }), span(func(c lab.Capacity) float64 { return c.ShardGets }))
}
