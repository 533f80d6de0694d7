// Package resultdir replaces the results in a folder, and nothing else there.
//
// A manifest lists the digest of each file that was written. A file that isn't
// listed, or no longer matches, is somebody's work: it is never overwritten or removed.
package resultdir

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

const manifestName = ".cachelab-files.json"

// ErrForeign means that a file in the way is not a result.
var ErrForeign = errors.New("cachelab didn't write this file, or it has been edited since; move it, or choose another folder with --out")

// A File is a result file, named with forward slashes.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// A manifest gives the digests that each file may have: two while it is being replaced.
type manifest map[string][]string

type folder struct {
	*os.Root
	manifest manifest
}

func open(dir string) (*folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{root, manifest{}}
	text, err := root.ReadFile(manifestName)
	if err == nil && (json.Unmarshal(text, &f.manifest) != nil || f.manifest == nil) {
		err = fmt.Errorf("%s: %w", filepath.Join(dir, manifestName), ErrForeign)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, root.Close())
	}
	return f, nil
}

// mayReplace fails unless the name is free, or holds what was written there.
func (f *folder) mayReplace(name string) error {
	info, err := f.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Mode().IsRegular() && len(f.manifest[name]) > 0 {
		text, err := f.ReadFile(name)
		if digest := sha256.Sum256(text); err != nil || slices.Contains(f.manifest[name], hex.EncodeToString(digest[:])) {
			return err
		}
	}
	return fmt.Errorf("%s: %w", filepath.Join(f.Name(), name), ErrForeign)
}

// mayHold fails if the folder has another command's files, which replacing would remove.
// Each command's are known by the JSON file at their top.
func (f *folder) mayHold(names []string) error {
	var other string
	for _, name := range slices.Sorted(maps.Keys(f.manifest)) {
		if _, err := f.Lstat(name); err != nil || path.Ext(name) != ".json" || path.Dir(name) != "." {
			continue
		} else if slices.Contains(names, name) {
			return nil
		}
		other = name
	}
	if other == "" || names == nil {
		return nil
	}
	return otherCommand(filepath.Join(f.Name(), other))
}

// An otherCommand is the path of a file that another command wrote. It counts as ErrForeign.
type otherCommand string

func (o otherCommand) Is(target error) bool { return target == ErrForeign }

func (o otherCommand) Error() string {
	return fmt.Sprintf("%s is from another command, whose files this one would remove; choose another folder with --out", string(o))
}

// Check reports what would stop files of these names being written. It leaves no trace.
func Check(dir string, names []string) (err error) {
	f, err := open(dir)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return Check(parent, nil)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if err := f.mayHold(names); err != nil {
		return err
	}
	for _, name := range names {
		if err := f.mayReplace(name); err != nil {
			return err
		}
	}
	probe, err := os.MkdirTemp(dir, stagePattern)
	if err != nil {
		return err
	}
	return os.Remove(probe)
}

const stagePattern = ".cachelab-new-*"

// Replace writes the files aside, and moves them in only when all are whole.
func Replace(ctx context.Context, dir string, files []File) (err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	f, err := open(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	if err := f.mayHold(names); err != nil {
		return err
	}
	stage, err := os.MkdirTemp(dir, stagePattern)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()

	digests := make([]string, len(files))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, file := range files {
		group.Go(func() (err error) {
			if err := f.mayReplace(file.Name); err != nil {
				return err
			}
			digests[i], err = write(groupCtx, filepath.Join(stage, file.Name), file.Write)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return f.moveIn(filepath.Base(stage), files, digests)
}

func (f *folder) moveIn(stage string, files []File, digests []string) error {
	fresh := manifest{}
	for i, file := range files {
		if err := f.MkdirAll(path.Dir(file.Name), 0o777); err != nil {
			return err
		}
		fresh[file.Name] = []string{digests[i]}
		f.manifest[file.Name] = append(f.manifest[file.Name], digests[i])
	}
	// Should the machine stop half way, the next run must know both sets as its own.
	if err := f.setManifest(stage, f.manifest); err != nil {
		return err
	}
	for _, file := range files {
		if err := f.Rename(path.Join(stage, file.Name), file.Name); err != nil {
			return err
		}
	}
	for name := range f.manifest {
		if fresh[name] == nil && f.mayReplace(name) == nil {
			if err := f.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			_ = f.Remove(path.Dir(name)) // succeeds only if that left it empty
		}
	}
	return f.setManifest(stage, fresh)
}

func (f *folder) setManifest(stage string, m manifest) error {
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	aside := path.Join(stage, manifestName)
	if err := f.WriteFile(aside, append(text, '\n'), 0o666); err != nil {
		return err
	}
	return f.Rename(aside, manifestName)
}

func write(ctx context.Context, name string, contents func(io.Writer) error) (digest string, err error) {
	if err := errors.Join(ctx.Err(), os.MkdirAll(filepath.Dir(name), 0o777)); err != nil {
		return "", err
	}
	file, err := os.Create(name)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	buffer := bufio.NewWriterSize(io.MultiWriter(canceller{ctx}, file, hash), 64<<10)
	if err = contents(buffer); err == nil {
		err = buffer.Flush()
	}
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, file.Close())
}

// A canceller fails writes once its context has ended, which stops a long file promptly.
type canceller struct{ ctx context.Context }

func (c canceller) Write(p []byte) (int, error) { return len(p), c.ctx.Err() }
