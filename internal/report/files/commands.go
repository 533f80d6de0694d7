package files

import (
	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/profile"
	"example.com/cachelab/lab/results"
)

// AdviceNames names the files that advice may have, charts aside.
var AdviceNames = []string{"advice.json", "experiment.toml"}

// Advice returns those files.
func Advice(a *results.Advice) []resultdir.File {
	files := []resultdir.File{jsonFile("advice.json", a.JSON)}
	if a.Runnable != "" {
		files = append(files, textFile("experiment.toml", func() string { return a.Runnable }))
	}
	return files
}

// Comparison returns compare.json and compare.md.
func Comparison(c *results.Comparison) []resultdir.File {
	return []resultdir.File{jsonFile("compare.json", c.JSON), textFile("compare.md", func() string { return report.CompareMarkdown(c) })}
}

// Profile returns the files that every inspection writes.
func Profile(p *profile.Profile) []resultdir.File {
	return []resultdir.File{jsonFile("profile.json", p.JSON), textFile("workload.toml", func() string { return p.Fit.TOML })}
}
