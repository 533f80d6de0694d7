package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/lab/diagram"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

// A Cause is why a read was stale, in words such as "late fill".
type Cause = story.Cause

// Causes lists them all.
func Causes() []Cause { return slices.Clone(story.Causes) }

// ExplainOptions are the flags of `cachelab explain`.
type ExplainOptions struct {
	// Seed, if set, is the only one of the experiment's to run.
	Seed *int64
	// Cause, unless empty, is that of the read to draw.
	Cause Cause
	// At, if set, picks the first stale read to arrive from then on, and not the oldest.
	At *time.Duration
	// Jobs and Progress are as in RunOptions.
	Jobs     int
	Progress func(done float64)
}

// An Explanation is what `cachelab explain --json` prints.
type Explanation struct {
	Strategy string `json:"strategy"`
	// Params is the point of the sweep, which is its first.
	Params results.Params `json:"params"`
	Seeds  []int64        `json:"seeds"`
	// StaleReads is the mean over the seeds, as in the results of a run.
	StaleReads float64 `json:"stale_reads"`
	// Causes has each that there was, the commonest first. Their StaleReads add up to the whole.
	Causes []CauseCount `json:"causes"`
	// Read is the one that the options pick, or nil if there is none.
	Read *StaleRead `json:"read"`
}

// A CauseCount is the stale reads that have one cause.
type CauseCount struct {
	Cause      Cause   `json:"cause"`
	StaleReads float64 `json:"stale_reads"`
	BySeed     []int64 `json:"by_seed"`
	// Read is the oldest, or the first from the options' At on.
	Read *StaleRead `json:"read"`
}

// A StaleRead comes with the operations that caused it.
type StaleRead struct {
	Seed  int64   `json:"seed"`
	Key   string  `json:"key"`
	Cause Cause   `json:"cause"`
	AtMS  float64 `json:"at_ms"`
	// AgeMS is nil for a "not found" that no write outdated.
	AgeMS   *float64         `json:"age_ms"`
	Diagram *diagram.Diagram `json:"diagram"`
}

// Explain finds the cause of every stale read under the experiment's one strategy.
// Each seed is run to find the rows that had stale reads, and again to follow their values.
func (e *Experiment) Explain(ctx context.Context, options ExplainOptions) (*Explanation, error) {
	inquests, err := e.inquests(&options)
	if err != nil {
		return nil, InputError{err}
	}
	for pass, prepare := range []func(*inquest, *world.Cell){(*inquest).findSuspects, (*inquest).follow} {
		var cells []*cell
		for _, q := range inquests {
			if q.adjust = func(c *world.Cell) { prepare(q, c) }; pass == 0 || len(q.suspects) > 0 {
				cells = append(cells, &q.cell)
			}
		}
		run := RunOptions{Jobs: options.Jobs}
		if options.Progress != nil {
			run.Progress = func(done float64) { options.Progress((float64(pass) + done) / 2) }
		}
		err := e.runCells(ctx, cells, run, func(m *measurement) error {
			if pass == 0 {
				inquests[m.Cell].staleReads = int64(m.Readings[0].Values[metrics.Find("stale_reads")])
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return conclude(inquests, &options)
}

// An inquest is the explanation of one seed.
type inquest struct {
	cell
	options    *ExplainOptions
	suspects   map[strategies.Key]bool
	staleReads int64
	counts     map[Cause]int64
	picked     map[Cause]*story.Finding
}

func (e *Experiment) inquests(options *ExplainOptions) (all []*inquest, _ error) {
	point := e.plan.Points[0]
	if names := point.StrategyNames(); len(names) > 1 {
		return nil, fmt.Errorf("explain takes one strategy; add --strategy with one of: %s", strings.Join(names, ", "))
	}
	if options.Cause != "" {
		if err := checkWords("cause", story.Causes, options.Cause); err != nil {
			return nil, err
		}
	}
	if at := options.At; at != nil && (*at < 0 || *at >= point.Config.Duration) {
		return nil, fmt.Errorf("the run lasts %s, so no read arrives at %s", point.Config.Duration, *at)
	}
	for _, c := range cellsOf(newRows(e.plan)[:1]) {
		if c.number = len(all); options.Seed == nil || *options.Seed == c.worldSeed() {
			all = append(all, &inquest{cell: *c, options: options, suspects: map[strategies.Key]bool{}, counts: map[Cause]int64{}, picked: map[Cause]*story.Finding{}})
		}
	}
	if all == nil {
		return nil, fmt.Errorf("the seeds run from %d to %d, and not to %d; --set seed=N moves them", e.plan.Seed, e.plan.Seed+int64(e.plan.Seeds)-1, *options.Seed)
	}
	return all, nil
}

func (q *inquest) findSuspects(c *world.Cell) {
	c.Witness = func(o world.Outcome) {
		if o.Stale && o.At >= c.Config.Warmup {
			q.suspects[c.Config.Suspect(&o.Request)] = true
		}
	}
}

func (q *inquest) follow(c *world.Cell) {
	c.Inquiry = &world.Inquiry{Suspects: q.suspects, Stale: func(f *story.Finding) bool {
		if f.Began < c.Config.Warmup {
			return false
		}
		q.counts[f.Cause]++
		better := q.options.prefers(f, q.picked[f.Cause])
		if better {
			q.picked[f.Cause] = f
		}
		return better
	}}
}

// prefers reports whether a stale read is one to draw in place of another. Either may be nil.
func (o *ExplainOptions) prefers(f, other *story.Finding) bool {
	switch {
	case f == nil:
		return false
	case o.At != nil:
		return f.Began >= *o.At && (other == nil || f.Began < other.Began)
	}
	return other == nil || f.Age > other.Age
}

var errMiscount = errors.New("the causes don't add up to stale_reads, so a mechanism did not do the same thing twice: it must take time and chance from its ports")

func conclude(inquests []*inquest, options *ExplainOptions) (*Explanation, error) {
	seeds := float64(len(inquests))
	x := &Explanation{Strategy: inquests[0].row.strategy.Name, Params: inquests[0].row.params, Causes: []CauseCount{}}
	var total int64
	for _, q := range inquests {
		x.Seeds, total = append(x.Seeds, q.worldSeed()), total+q.staleReads
		unexplained := q.staleReads
		for _, n := range q.counts {
			unexplained -= n
		}
		if unexplained != 0 {
			return nil, fmt.Errorf("%s: %w", &q.cell, errMiscount)
		}
	}
	x.StaleReads = float64(total) / seeds
	var chosen *story.Finding
	for _, cause := range story.Causes {
		count, sum := CauseCount{Cause: cause}, int64(0)
		var picked *story.Finding
		for _, q := range inquests {
			if count.BySeed, sum = append(count.BySeed, q.counts[cause]), sum+q.counts[cause]; options.prefers(q.picked[cause], picked) {
				picked, count.Read = q.picked[cause], q.draw(q.picked[cause])
			}
		}
		if count.StaleReads = float64(sum) / seeds; sum > 0 {
			x.Causes = append(x.Causes, count)
		}
		if cmp.Or(options.Cause, cause) == cause && options.prefers(picked, chosen) {
			chosen, x.Read = picked, count.Read
		}
	}
	slices.SortStableFunc(x.Causes, func(a, b CauseCount) int { return cmp.Compare(b.StaleReads, a.StaleReads) })
	return x, nil
}

func (q *inquest) draw(f *story.Finding) *StaleRead {
	names := map[strategies.Key]string{} // since naming a trace's key is a search
	name := func(key strategies.Key) string {
		if names[key] == "" {
			names[key] = q.row.point.Config.NameKey(key)
		}
		return names[key]
	}
	const millisecond = float64(time.Millisecond)
	read := &StaleRead{Seed: q.worldSeed(), Key: name(f.Key), Cause: f.Cause, AtMS: float64(f.Began) / millisecond}
	title := fmt.Sprintf("%s, seed %d: the read of %s at %s", q.row.strategy.Name, read.Seed, read.Key, story.Clock(f.Began))
	if f.Age >= 0 {
		read.AgeMS = new(float64(f.Age) / millisecond)
		title += fmt.Sprintf(", stale by %s", f.Age.Round(time.Microsecond))
	}
	if f.Age > f.Began { // a warm start can leave an entry outdated, by a write that the diagram can't show
		title += ", counted from a write before the run"
	}
	read.Diagram = f.Draw(story.Telling{Name: name, Cuckoo: story.HasCuckoo(q.row.strategy.Strategy)}, fmt.Sprintf("%s (%s)", title, f.Cause))
	return read
}
