package explore

import (
	"slices"

	"example.com/cachelab/internal/story"
)

// The judge sees to fresh, monotonic and committed, and the model of Redis to owner-release. This file has the rest.

// examine finds whether all is quiet in a state, and if so whether the caches agree with the database.
func (w *world) examine(s *state) {
	if s.lastRead || s.inTransit() {
		return
	}
	if s.has(started) {
		if len(w.stack.Jobs) == 0 && !s.has(func(p *proc) bool { return started(p) && !p.waitsFor(awaiting) }) {
			s.cut = "a mechanism waits for a signal that never comes"
		}
		return
	}
	if s.quiet = w.jobsAreIdle(s); !s.quiet {
		return
	}
	if _, _, found := wrongValue(s); found {
		s.violated |= converges
	}
	if truth := s.truth; len(truth.view.drafts) > 0 {
		w.ask(s, truthInput{move: closing})
		s.truth = truth
	}
}

// jobsAreIdle reports whether a turn of any job would change nothing. So a poller needn't say whether it has work.
func (w *world) jobsAreIdle(s *state) bool {
	if len(w.stack.Jobs) == 0 {
		return true
	}
	narrator := w.narrator
	defer func() { w.narrator = narrator }()
	w.narrator = nil
	trial := s.clone()
	trial.zone = nil
	key := w.key(trial)
	for i := range s.instances {
		for _, a := range w.jobs(nil, s, i) {
			w.launchJob(trial, a.of, a.variant)
			if !w.runAlone(trial, nil) || w.key(trial) != key {
				return false
			}
		}
	}
	return true
}

// wrongValue returns a cached value that differs from the database, and its instance or -1 if it is in Redis.
func wrongValue(s *state) (wrong holding, instance int, found bool) {
	for _, k := range s.redis.view {
		if k.Key.ID == row.ID && k.Key.Space == row.Space && s.truth.view.differs(k.Entry) {
			return holding{k.Key, k.Entry}, -1, true
		}
	}
	for i, in := range s.instances {
		if at := slices.IndexFunc(in.memory.holds, func(h holding) bool { return s.truth.view.differs(h.entry) }); at >= 0 {
			return in.memory.holds[at], i, true
		}
	}
	return wrong, 0, false
}

// loads reports whether what a process reads from the database is for a fill, and not part of a write.
func loads(p *proc) bool { return p.root.role == story.Reader || p.root.role == story.Job }

func isLoading(p *proc) bool { return p.waitsFor(loading) && loads(p) && !p.at.call.gaveUp }

// overtake notes a step of a write: a commit, a delete or an update.
func (w *world) overtake(s *state) {
	for i := range s.procs {
		s.procs[i].overtaken = w.sought.has(singleLoad)
	}
}

func checkLoads(s *state) {
	for i := range s.procs {
		// Only a load, or a reply that may lead to one, has any use for the flag.
		p := &s.procs[i]
		p.overtaken = p.overtaken && (isLoading(p) || p.reply != nil && p.at.call.kind == commanding && loads(p))
	}
	if a, _ := overlappingLoads(s); a != nil {
		s.violated |= singleLoad
	}
}

func overlappingLoads(s *state) (a, b *actor) {
	for i := range s.procs {
		p := &s.procs[i]
		for j := 0; j < i && isLoading(p) && !p.overtaken; j++ {
			if q := &s.procs[j]; isLoading(q) && !q.overtaken && q.at.call.key.Part == p.at.call.key.Part {
				return q.actor, p.actor
			}
		}
	}
	return nil, nil
}
