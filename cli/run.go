package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

type runFlags struct {
	summaryFlags
	jobs   int
	resume bool
	shard  string
	live   liveFlags
}

func (a *app) runCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "run [EXPERIMENT]",
		Short: "Run an experiment file or a built-in; with none, the tour",
		Example: `  cachelab run
  cachelab run breakdown --seeds 10
  cachelab run consistency --set workload.rate=20000 --set strategy.ttl=1m
  cachelab run my.toml --strategy write-then-delete --strategy lease+bloom --json
  cachelab run consistency --redis embedded --seeds 1 --set duration=15s`,
		Args: cobra.MaximumNArgs(1),
	}
	load := a.loadFlags(c)
	var f runFlags
	addJobsFlag(c, &f.jobs)
	f.add(c, "results/NAME")
	c.Flags().BoolVar(&f.resume, "resume", false, "skip the cells that an interrupted run finished")
	c.Flags().StringVar(&f.shard, "shard", "", "run only part `K/N` of the cells, for report to merge")
	f.live.add(c)
	c.MarkFlagsMutuallyExclusive("shard", "baseline")
	c.MarkFlagsMutuallyExclusive("shard", "png")
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := cmp.Or(atLeastOne(c, "jobs", f.jobs), f.live.check(c)); err != nil {
			return err
		}
		e, err := load(args)
		if err != nil {
			return err
		}
		if c.Flags().Changed("shard") {
			return a.runShard(c, e, f)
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
	if lab.HoldsShards(dir) {
		return fmt.Errorf("%s holds shards, which report would take for this run; choose another folder with --out", dir)
	}
	if c.Flags().Changed("redis") {
		return a.runLive(c, e, dir, f)
	}
	var r *results.Results
	checkpoint := a.checkpoint(dir, f)
	if err := a.keeping(checkpoint, f, func(options lab.RunOptions) (err error) {
		r, err = e.Run(c.Context(), options)
		return err
	}); err != nil {
		return blame(err)
	}
	err := a.publish(c, r, dir, f.summaryFlags)
	if err == nil || errors.Is(err, errExpectations) {
		err = cmp.Or(blame(checkpoint.Clear()), err)
	}
	return err
}
