// Package lab is cachelab's Go API: load an experiment, run it, and save or
// read the results. Bench makes a `go test` benchmark of one.
package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"example.com/cachelab/experiments"
	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/strategies"
)

// Options change an experiment as it is loaded, like the flags of `cachelab run`.
type Options struct {
	// Set holds KEY=VALUE assignments, such as "workload.rate=5000".
	Set []string
	// Strategies picks the file's strategies by name, or builds them from "a+b+c".
	Strategies []string
	// StrategyFile names a file whose [[strategy]] tables replace the experiment's.
	StrategyFile string
	// Seeds, unless zero, replaces the file's.
	Seeds int
	// Mechanisms are the caller's own, to go with the built-in ones.
	Mechanisms []strategies.Mechanism
}

// An InputError is a mistake in an experiment or in how it was asked for.
type InputError struct{ error }

// Unwrap returns the cause.
func (e InputError) Unwrap() error { return e.error }

// An Experiment is valid and ready to run.
type Experiment struct{ plan *experiment.Experiment }

// Load reads the experiment file at a path or, if there is none, the built-in of that name.
func Load(ctx context.Context, nameOrPath string, options Options) (*Experiment, error) {
	text, builtin := experiments.Text(nameOrPath)
	if info, err := os.Stat(nameOrPath); !builtin || err == nil && !info.IsDir() {
		if text, err = readFile(nameOrPath); errors.Is(err, fs.ErrNotExist) {
			return nil, InputError{fmt.Errorf("%q is neither a file nor a built-in experiment; %s", nameOrPath, schema.Suggest(nameOrPath, experiments.Names()))}
		} else if err != nil {
			return nil, InputError{err}
		}
	}
	return Parse(ctx, nameOrPath, text, options)
}

// Parse reads an experiment's text. The path names it, and is where its traces are sought from.
func Parse(ctx context.Context, path string, text []byte, options Options) (*Experiment, error) {
	registry, err := strategies.Builtin().With(options.Mechanisms...)
	if err != nil {
		return nil, InputError{err}
	}
	changes := experiment.Options{Set: options.Set, Strategies: options.Strategies, Seeds: options.Seeds, Registry: registry}
	if options.StrategyFile != "" {
		changes.StrategyFile = &experiment.File{Path: options.StrategyFile}
		if changes.StrategyFile.Text, err = readFile(options.StrategyFile); err != nil {
			return nil, InputError{err}
		}
	}
	plan, err := experiment.Load(ctx, experiment.File{Path: path, Text: text}, changes)
	if _, bad := errors.AsType[*schema.Problems](err); bad {
		return nil, InputError{err}
	} else if err != nil {
		return nil, err
	}
	return &Experiment{plan}, nil
}

// readFile reads just enough to tell that a file is over the limit.
func readFile(path string) (_ []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	return io.ReadAll(io.LimitReader(file, experiment.MaxFileBytes+1))
}

// Name returns the experiment's name, which is safe as a folder's.
func (e *Experiment) Name() string { return e.plan.Name }

// TOML returns the experiment with every default filled in.
func (e *Experiment) TOML() string { return e.plan.TOML() }

// Cells counts the runs: sweep points × strategies × seeds.
func (e *Experiment) Cells() int { return e.plan.Cells() }

// Requests returns about how many requests all the cells hold.
func (e *Experiment) Requests() (sum float64) {
	for _, p := range e.plan.Points {
		sum += p.Config.Requests() * float64(len(p.Strategies)*e.plan.Seeds)
	}
	return sum
}

// Work returns about how many requests all the cells hold, and keys they set up, which cost about as much each.
func (e *Experiment) Work() (sum float64) {
	for _, p := range e.plan.Points {
		sum += p.Work() * float64(e.plan.Seeds)
	}
	return sum
}

// Skipped tells of the file's expectations and sweeps that the Options left nothing to apply to.
func (e *Experiment) Skipped() []string { return e.plan.Skipped }

// TraceReports says, line by line, how the experiment's traces were read: what each
// operation became, and what was skipped. It is empty for a plain list of keys.
func (e *Experiment) TraceReports() []string { return e.plan.TraceReports() }
