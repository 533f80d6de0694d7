package lab

import (
	"context"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/report/page"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/internal/schema"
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

// The report's diagrams may take this many requests and rows in all. For the rest it gives the command.
const mostExplained = 750_000

// explainCases runs the cases' cells again, from the saved experiment. What can't be repeated goes without a diagram:
// results may outlive their mechanisms, and another release may not give the same run.
func explainCases(ctx context.Context, r *results.Results, cases []page.StaleCase, mechanisms []strategies.Mechanism) {
	const name = "experiment.toml"
	if len(cases) == 0 {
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
	left, perPoint := float64(mostExplained), len(e.Strategies())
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

func (e *Experiment) explainCase(ctx context.Context, c *page.StaleCase) error {
	x, err := e.Explain(ctx, ExplainOptions{Seed: &c.Seed, Jobs: 1})
	if err != nil || x.Read == nil || x.StaleReads < c.Least || x.StaleReads > c.Most {
		return err
	}
	c.Diagram = x.Read.Diagram
	for _, count := range x.Causes {
		c.Causes = append(c.Causes, page.CauseCount{Cause: string(count.Cause), Reads: count.StaleReads})
	}
	return nil
}
