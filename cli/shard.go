package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/cachelab/lab"
)

func (a *app) checkpoint(dir string, f runFlags) *lab.Checkpoint {
	return &lab.Checkpoint{Dir: dir, Resume: f.resume, Tell: a.say}
}

// keeping does work under a checkpoint and a progress bar. If it stops short, it says how to go on.
func (a *app) keeping(checkpoint *lab.Checkpoint, f runFlags, work func(lab.RunOptions) error) error {
	bar := newProgress(a.stderr)
	err := work(lab.RunOptions{Jobs: f.jobs, Progress: bar.set, Checkpoint: checkpoint})
	if bar.clear(); err != nil && checkpoint.Kept() > 0 {
		a.say(fmt.Sprintf("Finished cells are kept (%d): add --resume to the same command to go on.", checkpoint.Kept()))
	}
	return err
}

func (a *app) runShard(c *cobra.Command, e *lab.Experiment, f runFlags) error {
	shard, err := lab.ParseShard(f.shard)
	if err != nil {
		return err
	}
	var path string
	if err := a.keeping(a.checkpoint(f.dir(e.Name()+"-shards"), f), f, func(options lab.RunOptions) (err error) {
		path, err = e.RunShard(c.Context(), shard, options)
		return err
	}); err != nil {
		return blame(err)
	}
	if f.asJSON {
		text, err := json.Marshal(map[string]string{"shard": shard.String(), "file": path})
		return a.printJSON(append(text, '\n'), err)
	}
	return a.print(fmt.Sprintf("Shard %s is in %s; `cachelab report` merges all %d.\n", shard, path, shard.N))
}
