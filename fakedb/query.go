package fakedb

import (
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A Report tells how a query ended.
type Report struct {
	Refused bool
	Slow    bool
	Wasted  bool // it was served, and nobody was waiting for the answer
	Orphan  bool // it committed after its writer had stopped waiting
}

// An Observer hears of each query that a client sends.
type Observer interface{ QuerySent(write bool) Receiver }

// A Receiver hears how one query ended, which may be long after its caller has gone.
type Receiver interface{ QueryEnded(Report) }

// A query belongs to the server from the moment it is sent.
type query struct {
	arrival, finish, reply sim.Event
	server                 *Server
	client                 *Client
	receiver               Receiver
	caller                 sim.Ticket

	id        int64
	write     bool
	arrivedAt time.Duration
	row       strategies.Entry
	report    Report
}

func (s *Server) newQuery() *query {
	q := &query{server: s}
	q.arrival = sim.Event{Label: "query", Fire: q.arrive}
	q.finish = sim.Event{Label: "query done", Fire: q.complete}
	q.reply = sim.Event{Label: "reply", Fire: q.answer}
	return q
}

// travel crosses the network, without an event if that takes no time.
func (q *query) travel(to *sim.Event) {
	k := q.server.kernel
	if d := q.server.network.Draw(); d > 0 || k.Chooser != nil {
		k.At(k.Now()+d, to)
	} else {
		to.Fire()
	}
}

func (q *query) arrive() {
	s := q.server
	q.arrivedAt = s.kernel.Now()
	if q.write {
		s.usage.Writes++
	} else {
		s.usage.Reads++
	}
	switch {
	case s.busy < s.config.Workers:
		s.setBusy(s.busy + 1)
		q.begin()
	case s.waiting.Len() < s.config.Queue:
		s.waiting.Push(q)
		s.usage.QueuePeak = max(s.usage.QueuePeak, int64(s.waiting.Len()))
	default:
		q.report.Refused = true
		// Always an event: the caller may not have begun to wait.
		s.kernel.At(s.kernel.Now()+s.network.Draw(), &q.reply)
	}
}

// A read sees the row as of the start of its service.
func (q *query) begin() {
	s := q.server
	service := &s.write
	if !q.write {
		service, q.row = &s.read, s.Row(q.id)
	}
	s.kernel.At(s.kernel.Now()+service.Draw(), &q.finish)
}

// A write commits at the end of its service.
func (q *query) complete() {
	s := q.server
	if q.write {
		q.commit()
	}
	q.report.Slow = s.kernel.Now()-q.arrivedAt > s.config.SlowQuery
	if s.waiting.Len() > 0 {
		s.waiting.Pop().begin()
	} else {
		s.setBusy(s.busy - 1)
	}
	q.travel(&q.reply)
}

func (q *query) commit() {
	s := q.server
	if q.row = s.Bump(q.id); q.row.Null {
		return
	}
	commit := Commit{q.id, q.row.Version, !q.caller.Awaited()}
	if q.report.Orphan = commit.Orphan; !commit.Orphan {
		q.client.Committed = commit
	}
	if s.OnCommit != nil {
		s.OnCommit(commit)
	}
}

func (q *query) answer() {
	awaited := q.caller.Awaited()
	q.report.Wasted = !awaited && !q.report.Refused
	q.receiver.QueryEnded(q.report)
	if awaited {
		q.caller.Wake()
	} else {
		q.server.queries.Put(q)
	}
}
