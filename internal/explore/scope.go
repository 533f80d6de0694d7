package explore

import (
	"slices"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/workloads"
	"example.com/cachelab/workloads/traces"
)

// A Scope is what an experiment has, at any of its sweep points, that bears on a search.
type Scope struct {
	Faults []Fault
	// Writes are the kinds, besides updates, that the default scenes must have.
	Writes []Write
	// Beyond names what no search can try, so that no verdict is about it.
	Beyond []string
}

// ScopeOf returns an experiment's.
func ScopeOf(plan *experiment.Experiment) (s Scope) {
	for _, p := range plan.Points {
		s.addFaults(p)
		s.addTraffic(p)
	}
	s.Faults, s.Writes = InOrder(Faults, s.Faults...), InOrder(Writes, s.Writes...)
	return s
}

// InOrder returns the wanted words without repeats, in the order of all.
func InOrder[T comparable](all []T, wanted ...T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(word T) bool { return !slices.Contains(wanted, word) })
}

func addIf[T comparable](list *[]T, item T, wanted bool) {
	if wanted && !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

func (s *Scope) addFaults(p *experiment.Point) {
	c, has := p.Config, map[string]bool{}
	for _, e := range c.Events {
		has[e.Kind.Name] = true
	}
	addIf(&s.Faults, LostDelete, has["lose-deletes"] || has["redis-down"] || has["failover"])
	addIf(&s.Faults, Crash, has["crash"])
	addIf(&s.Faults, Evict, has["flush"] || c.Redis.MaxKeys > 0 || c.Redis.MaxMemory > 0)
	addIf(&s.Faults, FailedWrite, c.DB.WriteFailures > 0)
	addIf(&s.Faults, ReplicaLag, has["replica-lag"] || c.DB.ReplicaLag > 0)
	addIf(&s.Faults, Reorder, c.Queue.Reorder > 0)
	addIf(&s.Faults, Duplicate, c.Queue.Duplicates > 0)
	addIf(&s.Faults, Disconnect, has["redis-down"] || has["failover"])
	addIf(&s.Faults, LostNotice, has["lose-messages"])
	addIf(&s.Beyond, "deploys", has["deploy"])
}

func (s *Scope) addTraffic(p *experiment.Point) {
	var inserts, updates, deletes, pages bool
	for _, w := range p.Config.Workloads {
		switch w := w.Settings.(type) {
		case workloads.Steady:
			mix := w.Shares()
			inserts, updates, deletes, pages = inserts || mix.Inserts > 0, updates || mix.Writes > 0, deletes || mix.Deletes > 0, pages || mix.ListReads > 0
			addIf(&s.Beyond, "writes that bypass the app", mix.ExternalWrites > 0)
		case *workloads.Trace:
			for _, op := range w.Recording.Operations {
				updates, deletes = updates || op.Becomes == traces.Write.String(), deletes || op.Becomes == traces.Delete.String()
			}
		}
	}
	// An update puts a deleted row back.
	addIf(&s.Writes, Insert, inserts || updates && deletes)
	// Any write drops a list page, as a delete drops a row, so the page has the races of a deleted row.
	addIf(&s.Writes, Delete, deletes || pages)
	addIf(&s.Beyond, "list pages", pages)
}
