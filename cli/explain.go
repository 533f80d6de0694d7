package cli

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.com/cachelab/lab"
)

func (a *app) explainCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "explain EXPERIMENT --strategy S",
		Short: "Group a run's stale reads by cause, and draw what led to one",
		Example: `  cachelab explain incident-late-fill --strategy plain
  cachelab explain my.toml --strategy cdc+local-cache --cause local-copy
  cachelab explain my.toml --strategy lease --seed 2 --at 30s --out diagrams`,
		Args: cobra.ExactArgs(1),
	}
	load, flags := a.loadFlags(c), c.Flags()
	var f diagramFlags
	var options lab.ExplainOptions
	f.add(c)
	cause := flags.String("cause", "", "draw a read that has this `CAUSE`, such as late-fill")
	seed := flags.Int64("seed", 0, "run only this `SEED` of the experiment's")
	at := flags.Duration("at", 0, "draw the first stale read from this `TIME` on, and not the oldest")
	flags.IntVar(&options.Jobs, "jobs", 0, "run `N` seeds at once (default: one a core, as memory allows)")
	var causes []string
	for _, cause := range lab.Causes() {
		causes = append(causes, strings.ReplaceAll(string(cause), " ", "-"))
	}
	_ = c.RegisterFlagCompletionFunc("cause", cobra.FixedCompletions(causes, cobra.ShellCompDirectiveNoFileComp))

	c.RunE = func(c *cobra.Command, args []string) error {
		if err := errors.Join(f.check(), atLeastOne(c, "jobs", options.Jobs)); err != nil {
			return err
		}
		if options.Cause = lab.Cause(strings.ReplaceAll(*cause, "-", " ")); flags.Changed("seed") {
			options.Seed = seed
		}
		if flags.Changed("at") {
			options.At = at
		}
		e, err := load(args)
		if err != nil {
			return err
		}
		return a.explain(c, e, &f, options)
	}
	return c
}

func (a *app) explain(c *cobra.Command, e *lab.Experiment, f *diagramFlags, options lab.ExplainOptions) error {
	bar := newProgress(a.stderr)
	options.Progress = bar.set
	x, err := e.Explain(c.Context(), options)
	if bar.clear(); err != nil {
		return blame(err)
	}
	found := finding[*lab.Explanation]{data: x, report: causeReport(x, options)}
	if x.Read != nil {
		found.first, found.report = x.Read.Diagram, found.report+"\n"+x.Read.Diagram.Text()
	} else if x.StaleReads > 0 {
		found.report += "\nNone of them is the one that --cause or --at asks for.\n"
	}
	for _, count := range x.Causes {
		if count.Read != nil {
			found.figures = append(found.figures, figure{[]string{x.Strategy, string(count.Cause)}, count.Read.Diagram})
		}
	}
	return present(a, f, found)
}

func causeReport(x *lab.Explanation, options lab.ExplainOptions) string {
	number := func(mean float64) string { return humanize.Commaf(math.Round(mean*100) / 100) }
	text := fmt.Sprintf("%s: %s stale reads with seed %d", x.Strategy, number(x.StaleReads), x.Seeds[0])
	if len(x.Seeds) > 1 {
		text = fmt.Sprintf("%s: %s stale reads a run, the mean of %d seeds", x.Strategy, number(x.StaleReads), len(x.Seeds))
	}
	var point []string
	for _, key := range slices.Sorted(maps.Keys(x.Params)) {
		point = append(point, fmt.Sprintf("%s=%s", key, x.Params[key]))
	}
	if text = paragraph(text); point != nil {
		text += paragraph("This is the sweep's first point, " + strings.Join(point, ", ") + "; --set picks another.")
	}
	if len(x.Causes) == 0 {
		return text + "No read was stale. `cachelab explore` looks for a race that these seeds may have missed.\n"
	}
	table := [][]string{{"  cause", "reads", "share", "oldest"}}
	if options.At != nil {
		table[0][3] = "age of the first from " + options.At.String()
	}
	for _, count := range x.Causes {
		age := ""
		if count.Read != nil && count.Read.AgeMS != nil {
			age = time.Duration(*count.Read.AgeMS * float64(time.Millisecond)).Round(time.Microsecond).String()
		}
		table = append(table, []string{"  " + string(count.Cause), number(count.StaleReads), fmt.Sprintf("%.3g%%", 100*count.StaleReads/x.StaleReads), age})
	}
	return text + "\n" + aligned(table)
}
