// Package experiment turns an experiment file, and the command line's changes
// to it, into a validated plan: sweep points, strategies and expectations.
package experiment

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/strategies"
)

// Limits on an experiment.
const (
	MaxFileBytes = 1 << 20
	maxCells     = 100_000
	maxRequests  = 10e9 // in a cell
	maxEntries   = 1000 // in any one list of tables
)

// A File is an experiment's text.
type File struct {
	// Path names it in errors. Its base names the experiment, and traces are found from its folder.
	Path string
	Text []byte
}

// Options change an experiment as the command line does.
type Options struct {
	// Set holds KEY=VALUE assignments.
	Set []string
	// Strategies picks the file's strategies by name, or builds them from "a+b+c".
	Strategies []string
	// StrategyFile, if set, supplies the [[strategy]] tables.
	StrategyFile *File
	// Seeds, unless zero, replaces the file's.
	Seeds    int
	Registry strategies.Registry
}

// An Experiment is a valid plan.
type Experiment struct {
	Header
	// Axes are the swept keys; Points has every combination, the last axis changing fastest.
	Axes         []Axis
	Points       []*Point
	Expectations []*Expectation
	// Skipped tells of the parts of the file that the options left nothing to apply to.
	Skipped []string

	// loader is kept for variants, so that they don't scan the traces again.
	loader *loader
}

// Header holds the top-level keys that a sweep can't change.
type Header struct {
	Name     string `key:"name" help:"names the results; by default the file's name"`
	Title    string `key:"title" help:"shown above the table"`
	Seeds    int    `key:"seeds" min:"1" max:"100000" help:"runs of each strategy at each sweep point"`
	Seed     int64  `key:"seed" help:"of the first run; the others count up"`
	TraceDir string `key:"trace_dir" help:"where relative trace paths start; by default the experiment file's folder"`
}

// Cells counts the runs.
func (e *Experiment) Cells() int { return len(e.Points) * len(e.Points[0].Strategies) * e.Seeds }

// Labels returns the user's own words that charts may show.
func (e *Experiment) Labels() []string {
	p := e.Points[0]
	return slices.Concat([]string{e.Name, e.Title}, p.StrategyNames(), p.WorkloadNames(), p.eventNames())
}

// A loader holds what the steps of Load share.
type loader struct {
	ctx      context.Context // for reading traces
	file     File
	options  Options
	problems *schema.Problems
	traces   map[string]*traceSet
	failure  error // of the machine, while reading one
	skipped  []string
	// The file's strategies that the options left out, and the swept keys that went with them.
	unpicked, unswept []string
}

// Load validates an experiment. Mistakes come back as a *schema.Problems.
func Load(ctx context.Context, file File, options Options) (*Experiment, error) {
	l := &loader{ctx: ctx, file: file, options: options, problems: new(schema.Problems), traces: map[string]*traceSet{}}
	e := l.load()
	if err := cmp.Or(ctx.Err(), l.failure); err != nil {
		return nil, err
	}
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	e.Skipped, e.loader = l.skipped, l
	return e, nil
}

func (l *loader) load() *Experiment {
	original := l.parse(l.file)
	if original == nil {
		return nil
	}
	original = l.withDefaults(l.withStrategyFile(original))
	root := l.pickStrategies(original)
	if l.options.Seeds != 0 {
		root = root.With("seeds", schema.ParseValue(strconv.Itoa(l.options.Seeds), schema.Pos{Source: "--seeds"}))
	}
	root, assignments := l.assign(root)

	e := &Experiment{Axes: l.readSweep(original, root, assignments)}
	base := l.draft(root)
	e.Header = base.header
	points := l.countPoints(e.Axes, root, len(base.Strategies)*e.Seeds)
	cells := points * len(base.Strategies) * e.Seeds
	for i := 0; i < points && !l.problems.Full() && l.ctx.Err() == nil; i++ {
		e.Points = append(e.Points, l.readPoint(root, e.Axes, i, cells))
	}
	if len(e.Points) > 0 {
		e.Expectations = l.readExpectations(root, e)
	}
	return e
}

func (l *loader) parse(file File) *schema.Node {
	pos := schema.Pos{Source: file.Path}
	if len(file.Text) > MaxFileBytes {
		l.problems.Addf(pos, "", "an experiment file may have at most 1 MB")
		return nil
	}
	root := schema.Parse(file.Path, file.Text, l.problems)
	if root != nil && len(root.Members) == 0 {
		l.problems.Addf(pos, "", "the file sets nothing; `cachelab show tour` prints one to start from")
	}
	return root
}

// withDefaults gives the file a workload and a strategy, and makes sure that its lists are lists of tables.
func (l *loader) withDefaults(root *schema.Node) *schema.Node {
	for _, key := range []string{"workload", "strategy", "event", "expect"} {
		list, tables := root.Get(key), &schema.Node{Kind: schema.List, Pos: root.PosOf(key)}
		switch {
		case list == nil:
		case list.Kind != schema.List || slices.ContainsFunc(list.Items, func(n *schema.Node) bool { return n.Kind != schema.Table }):
			l.problems.Addf(list.Pos, key, "expected a list of tables; head each one [[%s]], in double brackets", key)
		case len(list.Items) > maxEntries:
			l.problems.Addf(list.Pos, key, "a file may have at most %d of these tables", maxEntries)
		default:
			tables = list
		}
		if len(tables.Items) == 0 && (key == "workload" || key == "strategy") {
			tables = &schema.Node{Kind: schema.List, Items: []*schema.Node{{Pos: root.Pos}}}
		}
		root = root.With(key, tables)
	}
	return root
}

func (l *loader) countPoints(axes []Axis, root *schema.Node, cellsPerPoint int) int {
	points := 1.0
	for _, axis := range axes {
		points *= float64(len(axis.Values))
	}
	if cells := points * float64(cellsPerPoint); cells > maxCells {
		l.problems.Addf(root.PosOf("sweep"), "", "a run may have at most 100,000 cells, and sweep points × strategies × seeds is %.6g", cells)
		return 1
	}
	return int(points)
}

func (l *loader) defaultHeader() Header {
	base := filepath.Base(l.file.Path)
	return Header{Name: base[:len(base)-len(filepath.Ext(base))], Seeds: 5, Seed: 1, TraceDir: "."}
}

func (l *loader) skip(pos schema.Pos, format string, args ...any) {
	l.skipped = append(l.skipped, fmt.Sprintf("%s: ", pos)+fmt.Sprintf(format, args...))
}
