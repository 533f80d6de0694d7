package explore

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/strategies"
)

// A narrator turns the steps of one schedule into events. A nil one does nothing.
type narrator struct {
	world  *world
	tracer *story.Tracer
	actors map[*actor]*story.Actor
	// moments has the events that are drawn.
	moments []moment
	// stale is the first stale read, and answers has every read that was answered.
	stale   *story.Finding
	answers []answered
}

// An answered is a read's end, with the value of each part if it was pieced together.
type answered struct {
	*story.Event
	values []strategies.Entry
}

// A moment is an event with the state that it left.
type moment struct {
	*story.Event
	*state
}

func (n *narrator) note(s *state, e story.Event) *story.Event {
	n.tracer.Note(&e)
	n.moments = append(n.moments, moment{&e, s.clone()})
	return &e
}

// enter gives an actor a new part, since one that runs again is another actor to the story.
func (n *narrator) enter(who *actor) {
	if n != nil {
		delete(n.actors, who)
	}
}

func (n *narrator) actor(who *actor) *story.Actor {
	if n.actors[who] == nil {
		n.actors[who] = &story.Actor{Role: who.role, Instance: who.instance}
		if who.parent != nil {
			n.actors[who].Parent = n.actor(who.parent)
		}
	}
	return n.actors[who]
}

func (n *narrator) keyName(key strategies.Key) string {
	part := ""
	if parts := n.world.stack.Parts; key.Part > 0 && int(key.Part) <= len(parts) {
		part = parts[key.Part-1]
	}
	return string(key.AppendName(nil, strconv.FormatInt(key.ID, 10), part))
}

func (n *narrator) called(s *state, p *proc, r *reply) {
	if n == nil {
		return
	}
	c := &p.at.call
	e := story.Event{Kind: story.Queried, Actor: n.actor(p.actor), Key: row}
	switch c.kind {
	case commanding:
		e.Kind, e.Command, e.Reply = story.Commanded, &c.command, r.redis
	case loading:
		e.Kind, e.Key, e.Entry, e.Replica = story.Loaded, c.key, r.entry, !c.primary && n.world.faults.has(replicaLag)
	case writing:
		e.Kind, e.Entry, e.Change, e.Draft, e.Failed, e.Text = story.Wrote, r.entry, r.change, c.write.Draft, r.err != nil, string(c.write.Table)
	case drafting:
		e.Kind, e.Entry, e.Change = story.Drafted, r.entry, c.write.Change
	case sending:
		e.Kind, e.Delay = story.Sent, c.delay
	case sleeping:
		if p.at == p.start && n.world.MaxPause == 0 {
			return // a timer, which its parent was seen to set
		}
		e.Kind, e.Text = story.Noted, "waits "+schema.FormatDuration(c.delay)
	case beginning:
		e.Text = "BEGIN"
	case scanning:
		e.Text, e.Detail = "SELECT id FROM rows", fmt.Sprint(r.ids)
	case ranking:
		e.Text, e.Detail = "SELECT the hottest ids", fmt.Sprint([]int64{row.ID})
	case listing:
		e.Text, e.Detail = "SELECT FROM "+string(c.write.Table), count(len(r.messages), "message")
	case replacing:
		if e.Text = "DELETE FROM " + string(c.write.Table); c.upTo == 0 {
			e.Text = "INSERT INTO " + string(c.write.Table)
		}
	default:
		return
	}
	if n.note(s, e); r.took > 0 {
		n.note(s, story.Event{Kind: story.Noted, Actor: e.Actor, Text: "that took " + schema.FormatDuration(r.took)})
	}
}

// remembered tells of a change to what an instance's own cache holds.
func (n *narrator) remembered(s *state, who *actor, before *memory) {
	if n == nil || who.role == story.Listener {
		return
	}
	if holds := s.instances[who.instance].memory.holds; !slices.Equal(holds, before.holds) {
		text := "drops its local copy"
		if len(holds) >= len(before.holds) {
			text = "keeps a local copy"
		}
		n.note(s, story.Event{Kind: story.Noted, Actor: n.actor(who), Text: text})
	}
}

func (n *narrator) started(s *state, parent *actor, delay time.Duration) {
	if n != nil {
		n.note(s, story.Event{Kind: story.Started, Actor: n.actor(parent), Delay: delay})
	}
}

func (n *narrator) ended(s *state, who *actor, c *call, out *truthOutput) {
	if n == nil {
		return
	}
	if who.role == story.Writer {
		n.note(s, story.Event{Kind: story.Returned, Actor: n.actor(who), Failed: c.failed})
		return
	}
	key, entry := c.key, c.answer
	if out.part > 0 {
		key.Part, entry.Version = out.part, c.parts[out.part-1]
	}
	e := n.note(s, story.Event{Kind: story.Answered, Actor: n.actor(who), Entry: entry, Facts: c.facts, Failed: c.failed})
	values, pieces := []strategies.Entry{entry}, []string{}
	for i, version := range c.parts {
		values = append(values[:i], strategies.Entry{Has: true, Version: version})
		pieces = append(pieces, n.world.stack.Parts[i]+" at "+story.Value(values[i]))
	}
	if e.Text = strings.Join(pieces, " and "); !c.failed && !c.facts.Has(strategies.Degraded) {
		n.answers = append(n.answers, answered{e, values})
	}
	if n.stale == nil && out.violated.has(fresh) || s.lastRead && s.violated.has(converges) {
		n.stale = n.blame(s, story.Suspect{Answer: e, Key: key, Part: key.Part, Entry: entry, Local: c.facts.Has(strategies.LocalHit), Instance: who.instance})
	}
}

func (n *narrator) blame(s *state, suspect story.Suspect) *story.Finding {
	cached := keyIn(s.redis.view, suspect.Key).Entry
	suspect.InRedis = cached.Has && cached.Version == suspect.Entry.Version
	return n.tracer.Blame(suspect)
}

func (n *narrator) received(s *state, who *actor, m queued) {
	if n == nil {
		return
	}
	e := story.Event{Kind: story.Received, Actor: n.actor(who), Key: m.Key, Entry: m.Entry}
	if slices.ContainsFunc(n.moments, func(old moment) bool { return old.Kind == story.Received && old.Entry == m.Entry }) {
		e.Text = " (again)"
	} else if m.late {
		e.Text = " (out of order)"
	}
	n.note(s, e)
}

func (n *narrator) heard(s *state, instance int, heard *notice, lost bool) {
	if n != nil {
		n.note(s, story.Event{Kind: story.Heard, Actor: &story.Actor{Role: story.Listener, Instance: instance}, Key: heard.Key, Text: heard.Channel, Failed: lost})
	}
}

func (n *narrator) crashed(s *state, instance int, killed []proc) {
	if n == nil {
		return
	}
	if len(killed) == 0 {
		n.note(s, story.Event{Kind: story.Noted, Actor: &story.Actor{Role: story.Listener, Instance: instance}, Text: "crashes"})
	}
	for _, p := range killed {
		n.note(s, story.Event{Kind: story.Dropped, Actor: n.actor(p.actor), Text: "its instance crashes"})
		if p.role == story.Writer {
			n.tracer.Note(&story.Event{Kind: story.Returned, Actor: n.actor(p.actor), Failed: true})
		}
	}
}

func (n *narrator) replicated(s *state) {
	if n != nil {
		n.note(s, story.Event{Kind: story.Replicated, Entry: s.truth.view.onReplica})
	}
}

func (n *narrator) inRedis(s *state, words string, key strategies.Key) {
	if n != nil {
		n.note(s, story.Event{Kind: story.InRedis, Text: fmt.Sprintf(words, n.keyName(key))})
	}
}
