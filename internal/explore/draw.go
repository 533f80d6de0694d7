package explore

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/lab/diagram"
	"example.com/cachelab/strategies"
)

// ErrNoViolation means that a schedule can't be followed, or does no harm.
var ErrNoViolation = errors.New("the schedule does not lead to its violation")

// narrate follows a schedule that breaks a property, and draws it.
func narrate(w *world, p Property, choices []int) (*diagram.Diagram, error) {
	if len(choices) == 0 {
		return nil, ErrNoViolation
	}
	w.assumed, choices = habitsOf(choices[0]), choices[1:]
	s := w.first()
	start := s.clone()
	n := &narrator{world: w, tracer: story.NewTracer(story.PolicyOf(w.stack)), actors: map[*actor]*story.Actor{}}
	w.narrator, w.sought = n, setOf(Properties, p)
	w.examine(s)
	for _, choice := range choices {
		possible := w.actions(nil, s)
		if choice < 0 || choice >= len(possible) || s.cut != "" {
			return nil, ErrNoViolation
		}
		if s.isStable() {
			s.violated = 0
		}
		if w.take(s, possible[choice]); s.isStable() {
			w.examine(s)
		}
	}
	if !s.violated.has(w.sought) {
		return nil, ErrNoViolation
	}
	return n.draw(p, start, s), nil
}

func (n *narrator) draw(p Property, start, end *state) *diagram.Diagram {
	w := n.world
	if p == SingleLoad {
		a, b := overlappingLoads(end)
		for _, who := range []*actor{a, b} {
			w.effect(end, end.find(who), 0)
		}
	}
	// An instance that takes no other part only hears the notices.
	n.moments = slices.DeleteFunc(n.moments, func(m moment) bool { return m.Kind == story.Heard && !n.matters(m.Actor.Instance, end) })
	t := &story.Telling{Name: n.keyName, Places: w.scene.Place != Shared && len(w.stack.Holds)+len(w.stack.Listen) > 0, Cuckoo: story.HasCuckoo(w.strategy)}
	for _, m := range n.moments {
		t.Events = append(t.Events, m.Event)
	}
	conclusion, blamed := n.conclude(t, p, end)
	d := t.Draw(blamed)
	d.Title, d.Conclusion = n.title(p, end.spent), conclusion
	for _, store := range n.stores(start, end) {
		d.Stores, d.Start = append(d.Stores, store.name), append(d.Start, store.value(start))
		for i, m := range n.moments {
			d.Steps[i].Values = append(d.Steps[i].Values, store.value(m.state))
		}
	}
	return d
}

func (n *narrator) matters(instance int, end *state) bool {
	return len(end.instances[instance].memory.holds) > 0 || slices.ContainsFunc(n.moments, func(m moment) bool {
		return m.Actor != nil && m.Actor.Instance == instance && (m.Actor.Role == story.Reader || m.Failed)
	})
}

// title blames only the faults that struck. A replica lags throughout.
func (n *narrator) title(p Property, struck set) string {
	w := n.world
	title := fmt.Sprintf("%s violates %s", w.Name, p)
	var conditions []string
	for _, fault := range w.Faults {
		if (struck | replicaLag).has(setOf(Faults, fault)) {
			conditions = append(conditions, string(fault))
		}
	}
	if w.MaxPause > 0 {
		conditions = append(conditions, "pauses up to "+schema.FormatDuration(w.MaxPause))
	}
	if conditions != nil {
		title += " with " + strings.Join(conditions, " and ")
	}
	if w.scene.Place == Shared {
		title += ", on one instance"
	}
	return title
}

type store struct {
	name  string
	value func(*state) string
}

// stores returns a column for each place that holds a value at some time.
func (n *narrator) stores(start, end *state) (all []store) {
	states := []*state{start, end}
	for _, m := range n.moments {
		states = append(states, m.state)
	}
	for i := range start.instances {
		if n.matters(i, end) && slices.ContainsFunc(states, func(s *state) bool { return len(s.instances[i].memory.holds) > 0 }) {
			all = append(all, store{fmt.Sprint("local ", i+1), func(s *state) string {
				values := []string{}
				for _, h := range s.instances[i].memory.holds {
					values = append(values, story.Value(h.entry))
				}
				return max(strings.Join(values, "+"), "-")
			}})
		}
	}
	keys := slices.Collect(n.world.stack.Keys(row.ID))
	for _, key := range keys {
		name := "cache"
		if len(keys) > 1 {
			name = n.keyName(key)
		}
		all = append(all, store{name, func(s *state) string {
			if k := keyIn(s.redis.view, key); k.Token == 0 || k.Entry.Has {
				return story.Value(k.Entry)
			}
			return "lease"
		}})
	}
	all = append(all, store{"db", func(s *state) string { return story.Value(s.truth.view.row) }})
	if n.world.faults.has(replicaLag) {
		all = append(all, store{"replica", func(s *state) string { return story.Value(s.truth.view.onReplica) }})
	}
	return all
}

func (n *narrator) conclude(t *story.Telling, p Property, end *state) (string, []*story.Event) {
	last := func(back int) *story.Event { return t.Events[len(t.Events)-back] }
	switch p {
	case Converges:
		return n.concludeDiverged(t, end)
	case Fresh:
		why, blamed := t.Why(n.stale)
		return fmt.Sprintf("%s, so %s.", why, t.Outcome(n.stale)), append(blamed, n.stale.Answer)
	case Monotonic:
		return n.concludeBackward(t, end)
	case Committed:
		return n.concludeDirty(t, end)
	case SingleLoad:
		return fmt.Sprintf("%s and %s loaded the row at the same time, with no write between.", t.Who(last(2).Actor), t.Who(last(1).Actor)), []*story.Event{last(2), last(1)}
	default:
		theft := n.theft()
		return fmt.Sprintf("%s removed %s, which another held.", t.Who(theft.Actor), n.keyName(theft.Command.Key)), []*story.Event{theft}
	}
}

func (n *narrator) concludeDiverged(t *story.Telling, end *state) (string, []*story.Event) {
	truth := story.InProse(end.truth.view.row)
	wrong, instance, cached := wrongValue(end)
	if !cached {
		why, blamed := t.Why(n.stale)
		return fmt.Sprintf("%s, so a read answers %s when all is quiet, while the database has %s.", why, story.InProse(n.stale.Entry), truth), append(blamed, n.stale.Answer)
	}
	place := "Redis"
	if instance >= 0 {
		place = "the local cache"
	}
	why, blamed := t.Why(n.blame(end, story.Suspect{Key: wrong.key, Part: wrong.key.Part, Entry: wrong.entry, Local: instance >= 0, Instance: instance}))
	if wrong.entry.IsDraft() && end.truth.view.version(wrong.entry) == 0 {
		why, blamed = "The new value was cached ahead of a commit that never came", nil
	}
	return fmt.Sprintf("%s, so %s keeps %s while the database has %s.", why, place, story.InProse(wrong.entry), truth), blamed
}

func (n *narrator) concludeBackward(t *story.Telling, end *state) (string, []*story.Event) {
	// A draft that no commit has covered is newer than every commit.
	rank := func(e strategies.Entry) uint64 { return cmp.Or(end.truth.view.version(e), e.Version) }
	for i, later := range slices.Backward(n.answers) {
		for _, earlier := range n.answers[:i] {
			for part, value := range later.values {
				if before := earlier.values[min(part, len(earlier.values)-1)]; rank(before) > rank(value) {
					return fmt.Sprintf("%s answered %s, though %s had answered the newer %s before it began.",
						t.Who(later.Actor), story.InProse(value), t.Who(earlier.Actor), story.InProse(before)), []*story.Event{earlier.Event, later.Event}
				}
			}
		}
	}
	return "A read was older than one that had finished before it began.", nil
}

func (n *narrator) concludeDirty(t *story.Telling, end *state) (string, []*story.Event) {
	for _, read := range n.answers {
		for _, value := range read.values {
			if value.IsDraft() && end.truth.view.version(value) == 0 {
				return fmt.Sprintf("%s answered %s, a value that was never committed.", t.Who(read.Actor), story.InProse(value)), []*story.Event{read.Event}
			}
		}
	}
	return "A read answered with a value that was never committed.", nil
}

// theft returns the command that took the token away: the last one that could have.
func (n *narrator) theft() *story.Event {
	for _, m := range slices.Backward(n.moments) {
		if m.Kind == story.Commanded && m.Command.Op != fakeredis.OpGet {
			return m.Event
		}
	}
	return nil
}
