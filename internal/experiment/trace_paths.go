package experiment

import "example.com/cachelab/workloads"

// TracePaths lists the files that the point replays.
func (p *Point) TracePaths() (paths []string) {
	for _, w := range p.Config.Workloads {
		if trace, ok := w.Settings.(*workloads.Trace); ok {
			paths = append(paths, trace.Path)
		}
	}
	return paths
}
