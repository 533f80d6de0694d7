package lab

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/cachelab/internal/journal"
	"example.com/cachelab/internal/resultdir"
)

// A Shard is the K-th of N parts of a run, counting from 1: every N-th cell, so that parts take about as long.
type Shard struct{ K, N int }

const (
	mostShards  = 100_000
	shardPrefix = "shard-"
	cellsSuffix = ".cells"
)

// ParseShard reads "K/N".
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	k, errK := strconv.Atoi(before)
	n, errN := strconv.Atoi(after)
	if errK != nil || errN != nil {
		return Shard{}, InputError{fmt.Errorf("a shard is K/N, such as 2/8, not %q", text)}
	}
	return Shard{k, n}, Shard{k, n}.check()
}

func (s Shard) check() error {
	switch {
	case s.N < 1 || s.N > mostShards:
		return InputError{fmt.Errorf("there is no shard %s: a run has from 1 to 100,000", s)}
	case s.K < 1 || s.K > s.N:
		return InputError{fmt.Errorf("there is no shard %s: they count from 1 to %d, so add 1 to an index that counts from 0", s, s.N)}
	}
	return nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.K, s.N) }

func (s Shard) has(cell int) bool { return cell%s.N == s.K-1 }

func (s Shard) fileName() string {
	if s == (Shard{}) {
		return "all" + cellsSuffix
	}
	return fmt.Sprintf("%s%d-of-%d%s", shardPrefix, s.K, s.N, cellsSuffix)
}

// RunShard runs a part of the cells into a file in the Dir of options.Checkpoint, and returns
// its path. Shards may share a folder. Merge makes results of them all.
func (e *Experiment) RunShard(ctx context.Context, shard Shard, options RunOptions) (path string, err error) {
	c := options.Checkpoint
	if err := shard.check(); err != nil {
		return "", err
	} else if c == nil {
		return "", InputError{errors.New("a shard needs a Checkpoint, for its folder")}
	}
	cells := slices.DeleteFunc(cellsOf(newRows(e.plan)), func(x *cell) bool { return !shard.has(x.number) })
	if err := e.runKeeping(ctx, shard, cells, options, func(*measurement) {}); err != nil {
		return "", err
	}
	h, err := c.header()
	if err == nil {
		err = os.Rename(c.path(h.Origin), c.shardPath())
	}
	if err != nil {
		return "", err
	}
	// This shard replaces any earlier attempt at it, which a merge would otherwise stop at.
	earlier, err := unfinished(c.Dir, shard)
	for _, path := range earlier {
		err = errors.Join(err, os.Remove(path))
	}
	return c.shardPath(), err
}

func (c *Checkpoint) shardPath() string { return filepath.Join(c.Dir, c.shard.fileName()) }

// reopenShard makes a finished shard of this run the checkpoint to resume from, since a
// copy of it may have been cut short. It fails if somebody's file has the shard's name.
func (c *Checkpoint) reopenShard(own origin) error {
	switch earlier, err := readHeader(c.shardPath()); {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, journal.ErrForeign):
		return InputError{fmt.Errorf("%s: %w", c.shardPath(), resultdir.ErrForeign)}
	case err != nil:
		return err
	case c.Resume && earlier.Origin == own && earlier.Shard == c.shard:
		return os.Rename(c.shardPath(), c.path(own))
	}
	return nil
}
