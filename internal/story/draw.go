package story

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/cachelab/lab/diagram"
)

// A Telling is some events, in order, with what it takes to put them in words.
type Telling struct {
	Events []*Event
	Name   Namer
	Cuckoo bool // the filter is of that kind
	// Places says which instance each actor is on.
	Places bool
}

var roleNames = [...]string{Reader: "Reader", Writer: "Writer", External: "Other service", Task: "Task", Consumer: "Consumer", Job: "Job", Listener: "Instance"}

// A column is an actor's. All that an instance does as such shares one, as do its consumers, and its jobs.
type column struct {
	actor    *Actor
	role     Role
	instance int
}

func columnOf(a *Actor) column {
	if a.Role >= Consumer {
		return column{nil, a.Role, a.Instance}
	}
	return column{a, a.Role, a.Instance}
}

// cast returns the columns, in the order of their first steps.
func (t *Telling) cast() (columns []column) {
	for _, e := range t.Events {
		if e.Actor != nil && !slices.Contains(columns, columnOf(e.Actor)) {
			columns = append(columns, columnOf(e.Actor))
		}
	}
	return columns
}

// Who names an actor. It has a number if it isn't the only one of its role.
func (t *Telling) Who(a *Actor) string { return t.title(columnOf(a)) }

func (t *Telling) title(c column) string {
	if c.role == Listener {
		return fmt.Sprint("Instance ", c.instance+1)
	}
	peers := slices.DeleteFunc(t.cast(), func(other column) bool { return other.role != c.role })
	if at := slices.Index(peers, c); at >= 0 && len(peers) > 1 {
		return fmt.Sprint(roleNames[c.role], " ", at+1)
	}
	return roleNames[c.role]
}

// Draw returns a diagram with the actors and a step for each event. Its values and its prose are the caller's to add.
func (t *Telling) Draw(blamed []*Event) *diagram.Diagram {
	d, cast := new(diagram.Diagram), t.cast()
	for _, c := range cast {
		actor := diagram.Actor{Name: t.title(c)}
		switch {
		case c.role == Task:
			actor.Detail = "of " + t.Who(c.actor.Parent)
		case t.Places && c.role != Listener && c.instance >= 0:
			actor.Detail = fmt.Sprint("instance ", c.instance+1)
		}
		d.Actors = append(d.Actors, actor)
	}
	phrases, servers := make([]phrase, len(t.Events)), []server{redis, database}
	for i, e := range t.Events {
		phrases[i] = t.phrase(e)
		servers = append(servers, cmp.Or(phrases[i].from, redis), cmp.Or(phrases[i].to, redis))
	}
	slices.Sort(servers)
	servers = slices.Compact(servers)
	for _, s := range servers {
		d.Actors = append(d.Actors, diagram.Actor{Name: serverNames[s]})
	}
	for i, e := range t.Events {
		place := func(s server) int {
			if s == noServer {
				return slices.Index(cast, columnOf(e.Actor))
			}
			return len(cast) + slices.Index(servers, s)
		}
		p := phrases[i]
		d.Steps = append(d.Steps, diagram.Step{
			From: place(p.from), To: place(p.to), Text: p.text, Reply: p.reply,
			Failed: e.Failed || e.Reply.Err != nil, Blamed: slices.Contains(blamed, e),
		})
	}
	return d
}
