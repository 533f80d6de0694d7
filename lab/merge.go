package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/journal"
	"example.com/cachelab/lab/results"
)

// A shardFile is a file that Merge was given, or found.
type shardFile struct {
	path string
	header
}

// A shardSet is what the shards of one run have in common.
type shardSet struct {
	origin
	n int
}

func (f shardFile) set() shardSet { return shardSet{f.Origin, f.Shard.N} }

func (f shardFile) isUnfinished() bool {
	return strings.HasPrefix(filepath.Base(f.path), unfinishedPrefix)
}

// shardsAt returns the path if it names a file of cells, or else those in that folder, finished or not.
func shardsAt(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() && strings.HasSuffix(path, cellsSuffix) {
		return []string{path}, nil
	} else if !info.IsDir() {
		return nil, nil
	}
	paths, err := filesIn(path, "", cellsSuffix)
	return slices.DeleteFunc(paths, func(p string) bool {
		name := filepath.Base(p)
		return !strings.HasPrefix(name, shardPrefix) && (!strings.HasPrefix(name, unfinishedPrefix) || !strings.Contains(name, shardPrefix))
	}), err
}

// HoldsShards reports whether a path is a shard, or a folder with any.
func HoldsShards(path string) bool {
	paths, _ := shardsAt(path)
	return len(paths) > 0
}

// Merge returns the results that Run would have, from the files or folders of all the shards.
// It names each that is missing, unfinished or from another run. It needs no traces.
func Merge(ctx context.Context, paths ...string) (*results.Results, error) {
	r, err := merge(ctx, paths)
	return r, blameFiles(ctx, err)
}

func merge(ctx context.Context, paths []string) (*results.Results, error) {
	files, err := findShards(paths)
	if err != nil {
		return nil, err
	}
	if files, err = oneOfEach(files); err != nil {
		return nil, err
	}
	first := files[0]
	if first.Layout != layout() {
		return nil, fmt.Errorf("%s is from a cachelab with other metrics; merge with the program that ran it", first.path)
	}
	plan, err := experiment.Outline(experiment.File{Path: first.path, Text: []byte(first.TOML)}, first.Durations)
	if err != nil {
		return nil, err
	}
	rows := newRows(plan)
	cells, errs := cellsOf(rows), make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		group.Go(func() error {
			errs[i] = f.restore(ctx, cells)
			return nil
		})
	}
	if err := errors.Join(append(errs, group.Wait())...); err != nil {
		return nil, err
	}
	r := collect(plan, rows)
	r.TOML = first.TOML
	return r, nil
}

func findShards(paths []string) (files []shardFile, err error) {
	var problems []error
	for _, path := range paths {
		found, err := shardsAt(path)
		if err == nil && len(found) == 0 {
			err = fmt.Errorf("%s holds no shard; only what `run --shard` wrote can be merged", path)
		}
		problems = append(problems, err)
		for _, path := range found {
			if h, err := readHeader(path); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", path, err))
			} else if h.Shard.check() != nil {
				problems = append(problems, fmt.Errorf("%s is not a shard", path))
			} else {
				files = append(files, shardFile{path, h})
			}
		}
	}
	if len(paths) == 0 {
		return nil, errors.New("there are no shards to merge")
	}
	return files, errors.Join(problems...)
}

// At most this many missing shards are listed.
const mostMissingListed = 50

// oneOfEach returns a file for each shard, in order. The run that most files are from is taken to be the one meant.
// A shard that is there twice is the same twice, so a job that was retried does no harm.
func oneOfEach(files []shardFile) ([]shardFile, error) {
	votes, meant := map[shardSet]int{}, files[0]
	for _, f := range files {
		if votes[f.set()]++; votes[f.set()] > votes[meant.set()] {
			meant = f
		}
	}
	var problems []error
	chosen := make([]shardFile, meant.Shard.N)
	for _, f := range files {
		switch why := meant.Origin.differs(f.Origin); {
		case why != "":
			problems = append(problems, fmt.Errorf("%s doesn't go with %s: it is from %s", f.path, meant.path, why))
		case f.Shard.N != meant.Shard.N:
			problems = append(problems, fmt.Errorf("%s doesn't go with %s: it is one of %d shards, not %d", f.path, meant.path, f.Shard.N, meant.Shard.N))
		case chosen[f.Shard.K-1].path == "" || chosen[f.Shard.K-1].isUnfinished():
			chosen[f.Shard.K-1] = f
		}
	}
	var missing []string
	for i, f := range chosen {
		if shard := (Shard{i + 1, len(chosen)}); f.path == "" {
			missing = append(missing, shard.String())
		} else if f.isUnfinished() {
			problems = append(problems, fmt.Errorf("shard %s in %s is unfinished; wait for it, or run it again with --resume", shard, filepath.Dir(f.path)))
		}
	}
	if more := len(missing) - mostMissingListed; more > 0 {
		missing = append(missing[:mostMissingListed], fmt.Sprintf("and %d more", more))
	}
	if len(missing) == 1 {
		problems = append(problems, fmt.Errorf("shard %s is missing", missing[0]))
	} else if len(missing) > 1 {
		problems = append(problems, fmt.Errorf("shards %s are missing", strings.Join(missing, ", ")))
	}
	return chosen, errors.Join(problems...)
}

// restore records the shard's cells, and fails unless it has them all.
func (f shardFile) restore(ctx context.Context, cells []*cell) error {
	seen := map[int]bool{}
	_, _, err := journal.Read[header](f.path, func(m *measurement) error {
		if m.Cell < 0 || m.Cell >= len(cells) || !f.Shard.has(m.Cell) || len(m.Readings) != len(cells[m.Cell].row.scopes) {
			return fmt.Errorf("%s has a cell that is not of its experiment", f.path)
		}
		if !seen[m.Cell] {
			cells[m.Cell].record(m)
		}
		seen[m.Cell] = true
		return ctx.Err()
	})
	if want := (len(cells) + f.Shard.N - f.Shard.K) / f.Shard.N; err == nil && len(seen) < want {
		return fmt.Errorf("%s is cut short or damaged, with %d of its %d cells; run shard %s again with --resume", f.path, len(seen), want, f.Shard)
	}
	return err
}
