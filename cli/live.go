package cli

import (
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"example.com/cachelab/lab"
)

// liveFlags are those of `run` that go with --redis.
type liveFlags struct {
	redisFlags
	metricsAddr string
}

func (f *liveFlags) add(c *cobra.Command) {
	f.redisFlags.add(c, "run live on this `URL` or \"embedded\" (see CACHELAB_REDIS_PASSWORD)")
	c.Flags().BoolVar(&f.Functions, "functions", false, "load the atomic commands as Redis functions, in place of scripts")
	c.Flags().BoolVar(&f.HotKeys, "hotkeys", false, "run the server's HOTKEYS over each cell")
	c.Flags().BoolVar(&f.PlainFilters, "plain-filters", false, "leave BF.* and CF.* unused, though the server has them")
	c.Flags().StringVar(&f.metricsAddr, "metrics-addr", "", "serve a live run's metrics for Prometheus on `HOST:PORT`")
}

// check refuses flags that belong to the other kind of run.
func (f *liveFlags) check(c *cobra.Command) error {
	wrong, why := []string{"jobs", "resume", "shard"}, "can't go with --redis: live cells run one at a time, and all in one go"
	if !c.Flags().Changed("redis") {
		wrong, why = []string{"functions", "hotkeys", "plain-filters", "metrics-addr", "crowd", "tls-ca", "tls-cert"}, "is for a live run, and needs --redis"
	}
	for _, flag := range wrong {
		if c.Flags().Changed(flag) && (flag != "jobs" || c.Flag(flag).Value.String() != "1") {
			return fmt.Errorf("--%s %s", flag, why)
		}
	}
	if _, _, err := net.SplitHostPort(f.metricsAddr); c.Flags().Changed("metrics-addr") && err != nil {
		return fmt.Errorf("--metrics-addr must be HOST:PORT, such as 127.0.0.1:9464, not %q", f.metricsAddr)
	}
	return nil
}

var errTroubled = environmentError{errors.New("the server failed during the run; the results are kept, and count its failures")}

func (a *app) runLive(c *cobra.Command, e *lab.Experiment, dir string, f runFlags) error {
	return a.withRedis(c, &f.live.redisFlags, func(redis *lab.Redis) error {
		a.say(fmt.Sprintf("Running %s live on %s, one at a time. That takes %s, and a moment to set up each.",
			english.Plural(e.Cells(), "cell", ""), redis, e.LiveDuration().Round(100*time.Millisecond)))
		bar := newProgress(a.stderr)
		r, err := e.RunLive(c.Context(), redis, lab.LiveOptions{MetricsAddr: f.live.metricsAddr, Progress: bar.set, Say: a.say})
		if bar.clear(); err != nil {
			return blame(err)
		}
		if err = a.publish(c, r, dir, f.summaryFlags); r.Troubled() && (err == nil || errors.Is(err, errExpectations)) {
			return errTroubled
		}
		return err
	})
}
