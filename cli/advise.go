package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

func (a *app) adviseCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "advise EXPERIMENT",
		Short: "Search for the simplest strategy that meets the file's expectations",
		Example: `  cachelab advise shop
  cachelab advise my.toml > advice.toml && cachelab run my.toml --strategies advice.toml
  cachelab advise my.toml --without cdc,outbox --ttl 1m,5m --json`,
		Args: cobra.ExactArgs(1),
	}
	load := a.loadFlags(c)
	var (
		options lab.AdviseOptions
		ttls    []string
		f       outputFlags
	)
	c.Flags().StringSliceVar(&options.Without, "without", nil, "leave out these `MECHANISMS`")
	c.Flags().StringSliceVar(&ttls, "ttl", nil, "try these `TTLS` alone, the first by preference")
	c.Flags().BoolVar(&options.AllowRaces, "allow-races", false, "go by the runs alone, whatever the explorer finds")
	c.Flags().IntVar(&options.Tests, "tests", lab.DefaultTests, "give up after `N` tests of a candidate")
	addJobsFlag(c, &options.Jobs)
	f.add(c, "results/NAME-advice", "advice.json")
	_ = c.RegisterFlagCompletionFunc("without", cobra.FixedCompletions(a.registry.Names(), cobra.ShellCompDirectiveNoFileComp))
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		options.TTLs, err = parseTTLs(ttls)
		if err := cmp.Or(err, atLeastOne(c, "jobs", options.Jobs), atLeastOne(c, "tests", options.Tests)); err != nil {
			return err
		}
		e, err := load(args)
		if err != nil {
			return err
		}
		return a.advise(c, e, options, f)
	}
	return c
}

func parseTTLs(texts []string) (ttls []time.Duration, err error) {
	for _, text := range texts {
		var setting struct {
			TTL time.Duration `key:"ttl" zero:"never" min:"1ms"`
		}
		if err := schema.FieldsOf(&setting).Set("ttl", text); err != nil {
			return nil, fmt.Errorf("--ttl: %w", err)
		}
		ttls = append(ttls, setting.TTL)
	}
	return ttls, nil
}

func (a *app) advise(c *cobra.Command, e *lab.Experiment, options lab.AdviseOptions, f outputFlags) error {
	dir := f.dir(e.Name() + "-advice")
	if err := e.CheckSaveAdvice(dir, f.save); err != nil {
		return blame(err)
	}
	bar := newProgress(a.stderr)
	options.Progress = func(stage results.Stage, candidates int, done float64) {
		bar.setRound(fmt.Sprintf("%s ×%d", stage, candidates), done)
	}
	advice, err := e.Advise(c.Context(), options)
	bar.clear()
	if err != nil {
		return blame(err)
	}
	// Print even if saving fails: the search may have been long.
	saveErr := lab.SaveAdvice(c.Context(), advice, dir, f.save)
	switch {
	case saveErr != nil && c.Context().Err() != nil:
		return saveErr
	case f.asJSON:
		err = a.printJSON(advice.JSON())
	case saveErr != nil:
		err = a.print(report.Advice(advice, "", wantsColour(a.stdout)))
	default:
		err = a.print(report.Advice(advice, dir, wantsColour(a.stdout)))
	}
	if err = cmp.Or(err, blame(saveErr)); err == nil && len(advice.Passing) == 0 {
		return errExpectations
	}
	return err
}
