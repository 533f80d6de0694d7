package lab

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/page"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

func pageFile(ctx context.Context, r *results.Results, mechanisms []strategies.Mechanism) resultdir.File {
	return resultdir.File{Name: page.Name, Write: func(w io.Writer) error {
		cases := page.StaleCases(r)
		explainCases(ctx, r, cases, mechanisms)
		return page.Write(w, r, cases)
	}}
}

// The report's diagrams may take a tenth of the run's requests and rows, within these bounds. For the rest it gives the command.
const (
	leastExplained = 1e6
	mostExplained  = 10e6
)

// explainCases runs the cases' cells again, from the saved experiment. What can't be repeated goes without a diagram:
// results may outlive their mechanisms, and another release may not give the same run.
func explainCases(ctx context.Context, r *results.Results, cases []page.StaleCase, mechanisms []strategies.Mechanism) {
	const name = "experiment.toml"
	if len(cases) == 0 || r.FirstSeed == nil {
		return
	}
	// Saved results don't say which version of a trace they had, and one may take minutes to scan.
	workloads := schema.Parse(name, []byte(r.TOML), new(schema.Problems)).Get("workload")
	if workloads == nil || slices.ContainsFunc(workloads.Items, func(w *schema.Node) bool { return w.Get("file") != nil }) {
		return
	}
	e, err := Parse(ctx, name, []byte(r.TOML), Options{Mechanisms: mechanisms})
	if err != nil || e.Cells() != len(r.Rows)*r.Seeds || e.plan.Seeds != r.Seeds {
		return
	}
	var group errgroup.Group
	group.SetLimit(e.defaultJobs())
	left, perPoint := min(max(e.Work()/10, leastExplained), mostExplained), len(e.Strategies())
	for i := range cases {
		c := &cases[i]
		point := *e.plan.Points[c.Row/perPoint]
		point.Strategies = []*experiment.Strategy{point.Strategies[c.Row%perPoint]}
		if work := point.Work(); work <= left {
			left -= work
			group.Go(func() error { return (&Experiment{e.plan.At(&point)}).explainCase(ctx, c) })
		}
	}
	_ = group.Wait() // a case that failed is left as it was
}

var errFound = errors.New("the read is found")

// explainCase draws what Explain would, several times faster, since it knows the read's age and counts no causes:
// it runs the cell as far as that read, and then again to follow that one row.
func (e *Experiment) explainCase(ctx context.Context, c *page.StaleCase) error {
	inquests, err := e.inquests(&ExplainOptions{Seed: c.Seed})
	if err != nil {
		return err
	}
	q := inquests[0]
	run := func(adjust func(*world.Cell)) error {
		q.adjust = adjust
		return e.runCells(ctx, []*cell{&q.cell}, RunOptions{Jobs: 1}, func(m *measurement) error {
			q.staleReads = int64(m.Readings[0].Values[metrics.Find("stale_reads")])
			return nil
		})
	}
	if err := run(func(w *world.Cell) { q.findOldest(w, c.Oldest) }); err != nil && !errors.Is(err, errFound) || len(q.suspects) == 0 {
		return err
	}
	if err := run(q.follow); err != nil || float64(q.staleReads) != c.Reads {
		return err
	}
	var oldest *story.Finding
	for _, cause := range story.Causes {
		if q.options.prefers(q.picked[cause], oldest) {
			oldest = q.picked[cause]
		}
	}
	if oldest != nil {
		c.Diagram = q.draw(oldest).Diagram
	}
	return nil
}

// findOldest ends the run once it has a suspect.
func (q *inquest) findOldest(c *world.Cell, millis float64) {
	c.Witness = func(o world.Outcome) {
		if o.Stale && len(q.suspects) == 0 && o.At >= c.Config.Warmup && float64(max(o.Age, 0))/float64(time.Millisecond) == millis {
			q.suspects[c.Config.Suspect(&o.Request)] = true
		}
	}
	pulse := c.Pulse
	c.Pulse = func(now time.Duration) error {
		if len(q.suspects) > 0 {
			return errFound
		}
		return pulse(now)
	}
}
