package lab

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/cachelab/internal/journal"
)

// A Checkpoint keeps each cell on disk as it finishes, so that a run that is
// interrupted or killed can go on. Each run needs its own.
type Checkpoint struct {
	// Dir is where the results will be saved.
	Dir string
	// Resume skips the cells that Dir has of this very experiment, traces and program.
	Resume bool
	// Tell, if set, hears what was found there.
	Tell func(news string)

	shard Shard
	// header waits for the checksums of the program and traces, which a fresh run takes while its first cells run.
	header func() (header, error)

	mutex  sync.Mutex
	whole  int64 // bytes of the file
	writer *journal.Writer[measurement]
	closed bool
	kept   map[int]bool
}

// Kept counts the cells that a run with Resume would skip.
func (c *Checkpoint) Kept() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return len(c.kept)
}

// Clear removes this run's cells from Dir, and tells of any other's. Call it once the results are saved.
func (c *Checkpoint) Clear() error {
	if c.header == nil {
		return nil
	}
	h, err := c.header()
	if err != nil {
		return err
	}
	if err := os.Remove(c.path(h.Origin)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	others, err := unfinished(c.Dir, c.shard)
	for _, path := range others {
		c.tell("%s has the cells of another, unfinished run; remove it unless you will resume that.", path)
	}
	return err
}

const unfinishedPrefix = ".cachelab-unfinished-"

// filesIn returns the paths in a folder, if it exists, whose names begin and end so.
func filesIn(dir, prefix, suffix string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}

func unfinished(dir string, shard Shard) ([]string, error) {
	return filesIn(dir, unfinishedPrefix, "-"+shard.fileName())
}

// path differs by origin, so that trying something else for a moment costs no cells.
func (c *Checkpoint) path(o origin) string {
	return filepath.Join(c.Dir, unfinishedPrefix+digest(o.Experiment, o.Traces, o.Program)+"-"+c.shard.fileName())
}

func (c *Checkpoint) tell(format string, args ...any) {
	if c.Tell != nil {
		c.Tell(fmt.Sprintf(format, args...))
	}
}

// open returns the cells that are left to run, and gives restore each of the others.
func (c *Checkpoint) open(ctx context.Context, cells []*cell, restore func(*measurement)) ([]*cell, error) {
	if paths, err := unfinished(c.Dir, c.shard); err != nil || paths == nil && !c.Resume && c.shard == (Shard{}) {
		return cells, err
	}
	h, err := c.header()
	if err == nil && c.shard != (Shard{}) {
		err = c.reopenShard(h.Origin)
	}
	if err != nil {
		return nil, err
	}
	_, whole, err := journal.Read[header](c.path(h.Origin), func(m *measurement) error {
		if c.Resume && !c.kept[m.Cell] {
			restore(m)
		}
		c.kept[m.Cell] = true
		return ctx.Err()
	})
	if c.whole = whole; err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, journal.ErrForeign) {
		return nil, err
	}
	switch kept := len(c.kept); {
	case c.Resume && kept > 0:
		c.tell("Resuming: %d of %d cells are done.", kept, len(cells))
		return slices.DeleteFunc(slices.Clone(cells), func(x *cell) bool { return c.kept[x.number] }), nil
	case c.Resume:
		c.tell("Starting from the first cell: %s.", c.whyNone(h.Origin))
	case kept > 0:
		c.tell("An unfinished run has done %d of these %d cells; --resume would skip them.", kept, len(cells))
	}
	return cells, nil
}

func (c *Checkpoint) whyNone(own origin) string {
	paths, _ := unfinished(c.Dir, c.shard)
	for _, path := range paths {
		if h, err := readHeader(path); err == nil && h.Origin != own {
			return fmt.Sprintf("the cells in %s are from %s", c.Dir, own.differs(h.Origin))
		}
	}
	return c.Dir + " has no cells of an unfinished run"
}

func readHeader(path string) (header, error) {
	h, _, err := journal.Read[header, measurement](path, nil)
	return h, err
}

// start makes the file. A run that ends before its first cell leaves none.
func (c *Checkpoint) start() (*journal.Writer[measurement], error) {
	h, err := c.header()
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.closed {
		return nil, os.ErrClosed
	}
	if c.writer == nil {
		if err = os.MkdirAll(c.Dir, 0o777); err == nil {
			c.writer, err = journal.Open[header, measurement](c.path(h.Origin), h, c.whole)
		}
	}
	return c.writer, err
}

func (c *Checkpoint) keep(m *measurement) error {
	writer, err := c.start()
	if err == nil {
		err = writer.Append(m)
	}
	if err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.kept[m.Cell] = true
	return nil
}

// close may come while cells still run: an interrupted Run doesn't wait for them.
func (c *Checkpoint) close() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.closed = true; c.writer == nil {
		return nil
	}
	return c.writer.Close()
}

// runKeeping runs the cells that the checkpoint, if any, lacks. Those that it has go to record too.
func (e *Experiment) runKeeping(ctx context.Context, shard Shard, cells []*cell, options RunOptions, record func(*measurement)) error {
	c := options.Checkpoint
	if c == nil {
		return e.runCells(ctx, cells, options, func(m *measurement) error {
			record(m)
			return nil
		})
	}
	if c.header != nil {
		return InputError{errors.New("this Checkpoint has served a run; make a new one")}
	}
	header := sync.OnceValues(func() (header, error) { return e.header(ctx, shard) })
	go func() { _, _ = header() }() // whoever needs it gets the error
	c.shard, c.header, c.kept = shard, header, map[int]bool{}
	left, err := c.open(ctx, cells, record)
	if err != nil {
		return err
	}
	if progress, share := options.Progress, float64(len(left))/float64(len(cells)); progress != nil {
		options.Progress = func(done float64) { progress(1 - share + share*done) }
	}
	if shard != (Shard{}) {
		// At once, so that a merge can't take an earlier run's shard for this one.
		if _, err := c.start(); err != nil {
			return err
		}
	}
	err = e.runCells(ctx, left, options, func(m *measurement) error {
		record(m)
		return c.keep(m)
	})
	return errors.Join(err, c.close())
}
