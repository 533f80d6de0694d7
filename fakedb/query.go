package fakedb

import (
	"fmt"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

var (
	errQueueFull   = fmt.Errorf("the database's queue is full: %w", strategies.ErrRejected)
	errDown        = fmt.Errorf("the database is %w", strategies.ErrUnavailable)
	errWriteFailed = fmt.Errorf("the write was rolled back: %w", strategies.ErrUnavailable)
)

// A Report tells how a query ended.
type Report struct {
	Refused bool // the queue was full
	Slow    bool
	Wasted  bool // it was served, and nobody was waiting for the answer
	Dropped int  // messages for which a table had no room
}

// A Receiver hears what becomes of one query, which may be long after its caller has gone.
type Receiver interface {
	Committed(Commit)
	QueryEnded(Report)
}

// Served is a read with what it saw, or the start of a transaction.
type Served struct {
	Key               strategies.Key
	Row               strategies.Entry
	OnReplica, Begins bool
}

type kind uint8

const (
	readRow kind = iota
	readTable
	// Those from here on write.
	writeRow
	beginRow
	commitRow
	writeTable
)

// A query belongs to the server from the moment it is sent.
type query struct {
	arrival, finish, reply func()
	server                 *Server
	receiver               Receiver
	caller                 sim.Ticket
	pool                   *sim.Semaphore // that gets its connection back when it ends

	kind      kind
	node      int
	key       strategies.Key
	write     strategies.Write
	limit     int
	upTo      uint64
	messages  []strategies.Message
	arrivedAt time.Duration

	row    strategies.Entry
	err    error
	report Report
}

func (s *Server) newQuery() *query {
	q := &query{server: s}
	q.arrival, q.finish, q.reply = q.arrive, q.complete, q.answer
	return q
}

// travel crosses the network, without an event if that takes no time.
func (q *query) travel(to func()) {
	k := q.server.kernel
	if d := q.server.network.Draw(); d > 0 {
		k.At(k.Now()+d, to)
	} else {
		to()
	}
}

func (q *query) arrive() {
	s := q.server
	n := &s.nodes[q.node]
	q.arrivedAt = s.kernel.Now()
	if q.kind < writeRow {
		s.usage.Reads++
	} else if q.kind != commitRow {
		s.usage.Writes++
	}
	switch {
	case s.fault.Down:
		q.err = errDown
	case n.busy < n.workers && !s.fault.Stalled:
		s.addBusy(q.node, 1)
		q.begin()
	case n.waiting.Len() < s.config.Queue:
		n.waiting.Push(q)
		s.usage.QueuePeak = max(s.usage.QueuePeak, int64(n.waiting.Len()))
	default:
		q.err, q.report.Refused = errQueueFull, true
	}
	if q.err != nil { // always an event: the caller may not have begun to wait
		s.kernel.At(s.kernel.Now()+s.network.Draw(), q.reply)
	}
}

// dispatch gives waiting queries to idle workers.
func (s *Server) dispatch(node int) {
	for n := &s.nodes[node]; n.waiting.Len() > 0 && n.busy < n.workers && !s.fault.Stalled; {
		s.addBusy(node, 1)
		n.waiting.Pop().begin()
	}
}

// A read sees the data as of the start of its service.
func (q *query) begin() {
	s := q.server
	service := &s.write
	switch {
	case q.kind == readRow && q.node == 0:
		service, q.row = &s.read, s.Current(q.key)
	case q.kind == readRow:
		s.catchUp()
		service, q.row = &s.read, s.onReplica(q.key)
	case q.kind == readTable:
		service, q.messages = &s.read, s.tables.named(q.write.Table).appendOldest(q.messages[:0], q.limit)
	case q.kind == commitRow:
		service = &s.commit
	}
	if s.Watch != nil && (q.kind == readRow || q.kind == beginRow) {
		s.Watch(q.receiver, Served{q.key, q.row, q.node == 1, q.kind == beginRow})
	}
	took := service.Draw()
	if s.fault.Slowdown > 0 {
		took = time.Duration(min(float64(took)*s.fault.Slowdown, float64(365*24*time.Hour)))
	}
	s.kernel.At(s.kernel.Now()+took, q.finish)
}

// A write commits at the end of its service.
func (q *query) complete() {
	s := q.server
	switch q.kind {
	case writeRow, commitRow:
		q.commit()
	case writeTable:
		s.tables.named(q.write.Table).removeUpTo(q.upTo)
		for _, m := range q.messages {
			q.keep(m)
		}
	default:
	}
	q.report.Slow, q.report.Wasted = s.kernel.Now()-q.arrivedAt > s.config.SlowQuery, true
	s.addBusy(q.node, -1)
	s.dispatch(q.node)
	q.travel(q.reply)
}

func (q *query) keep(m strategies.Message) {
	if !q.server.record(q.write.Table, m) {
		q.report.Dropped++
	}
}

func (q *query) commit() {
	s := q.server
	if s.chance.Happens(s.config.WriteFailures) {
		q.err = errWriteFailed
		return
	}
	commit, err := s.apply(q.write, s.kernel.Now(), s.UsesReplica)
	if err != nil {
		s.kernel.Stop(err)
	}
	if q.row, q.write.Change = commit.Row, commit.Change; !commit.Committed {
		return
	}
	if s.catchUp(); q.write.Table != "" {
		q.keep(commit.Message())
	}
	if s.OnCommit != nil {
		s.OnCommit(commit)
	}
	q.receiver.Committed(commit)
}

func (q *query) answer() {
	awaited := q.caller.Awaited()
	q.report.Wasted = q.report.Wasted && !awaited
	q.receiver.QueryEnded(q.report)
	// A transaction that has begun keeps its connection.
	if q.pool != nil && (q.kind != beginRow || !awaited || q.err != nil) {
		q.pool.Release()
	}
	if awaited {
		q.caller.Wake()
	} else {
		q.server.queries.Put(q)
	}
}
