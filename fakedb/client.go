package fakedb

import (
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// An Observer hears of what a client does.
type Observer interface {
	// QuerySent counts a query, unless it is the commit of a transaction that was counted as it began.
	QuerySent(write, counts bool, draft uint64) Receiver
	// Pooled gives the time spent waiting for a connection.
	Pooled(waited time.Duration)
}

// A Client is one process's way to the database. It is the strategies.Database
// port but for Draft and Abandon, which never reach a server.
type Client struct {
	Observer Observer
	// Instant makes reads take no time, for setting up a run.
	Instant bool
	// Pool, if set, holds the instance's connections. A query keeps one until
	// it ends, even if its caller has gone.
	Pool *sim.Semaphore

	server   *Server
	proc     *sim.Proc
	begun    bool
	opening  *query // between BeginRead and EndRead
	messages []strategies.Message
}

// NewClient returns a client for the process.
func (s *Server) NewClient(p *sim.Proc, observer Observer) *Client {
	return &Client{server: s, proc: p, Observer: observer}
}

func (c *Client) query(kind kind) *query {
	q := c.server.queries.Get()
	q.kind, q.node, q.err, q.report = kind, 0, nil, Report{}
	q.key, q.write.Draft = strategies.Key{}, 0
	return q
}

// Read implements strategies.Database.
func (c *Client) Read(key strategies.Key, primary bool) (strategies.Entry, error) {
	if c.Instant {
		return c.server.Current(key), nil
	}
	q := c.read(key, primary)
	if err := c.do(q); err != nil {
		return strategies.Entry{}, err
	}
	return q.row, nil
}

func (c *Client) read(key strategies.Key, primary bool) *query {
	q := c.query(readRow)
	if q.key = key; c.server.UsesReplica && !primary {
		q.node = 1
	}
	return q
}

// BeginRead sends a Read for a process that will wait without a stack, and has no Pool.
func (c *Client) BeginRead(key strategies.Key, primary bool) {
	c.opening = c.read(key, primary)
	c.opening.pool = nil
	c.send(c.opening)
}

// EndRead sets row, unless the read failed, once that wait is over.
func (c *Client) EndRead(row *strategies.Entry) error {
	err := c.receive(c.opening, c.proc.Woken())
	if err == nil {
		*row = c.opening.row
	}
	return err
}

// Write implements strategies.Database.
func (c *Client) Write(w strategies.Write) (strategies.Entry, strategies.Change, error) {
	q := c.query(writeRow)
	if q.key.ID, q.write = w.ID, w; c.begun {
		q.kind = commitRow
	}
	if err := c.do(q); err != nil {
		return strategies.Entry{}, w.Change, err
	}
	return q.row, q.write.Change, nil
}

// Begin implements strategies.Database.
func (c *Client) Begin() error {
	c.Rollback()
	err := c.do(c.query(beginRow))
	c.begun = err == nil
	return err
}

// Rollback ends any transaction that has begun and not committed.
func (c *Client) Rollback() {
	if c.begun && c.Pool != nil {
		c.Pool.Release()
	}
	c.begun = false
}

// Scan implements strategies.Database. A page of an index costs one read.
func (c *Client) Scan(after int64, limit int) ([]int64, error) {
	if _, err := c.Read(strategies.Key{}, true); err != nil {
		return nil, err
	}
	ids := make([]int64, 0, limit)
	for id := max(after, 0) + 1; len(ids) < limit && id <= c.server.Rows+c.server.Spare; id++ {
		if c.server.Exists(id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Hottest implements strategies.Database.
func (c *Client) Hottest(n int) ([]int64, error) {
	if _, err := c.Read(strategies.Key{}, false); err != nil {
		return nil, err
	}
	return c.server.Hottest(n), nil
}

// Oldest implements strategies.Database.
func (c *Client) Oldest(t strategies.Table, limit int) ([]strategies.Message, error) {
	q := c.query(readTable)
	q.write.Table, q.limit = t, limit
	if err := c.do(q); err != nil {
		return nil, err
	}
	c.messages, q.messages = q.messages, c.messages
	return c.messages, nil
}

// Replace implements strategies.Database.
func (c *Client) Replace(t strategies.Table, upTo uint64, add ...strategies.Message) error {
	q := c.query(writeTable)
	q.write.Table, q.upTo, q.messages = t, upTo, append(q.messages[:0], add...)
	return c.do(q)
}

// do sends the query and waits. The reply is good until the next query.
func (c *Client) do(q *query) error {
	if err := c.connect(q); err != nil {
		c.server.queries.Put(q)
		return err
	}
	c.send(q)
	return c.receive(q, c.proc.Wait())
}

func (c *Client) send(q *query) {
	q.caller, q.receiver = c.proc.Ticket(), c.Observer.QuerySent(q.kind >= writeRow, q.kind != commitRow, q.write.Draft)
	q.travel(q.arrival)
}

func (c *Client) receive(q *query, interrupted error) error {
	if interrupted != nil {
		return interrupted // the query is still the server's
	}
	c.server.queries.Put(q)
	return q.err
}

// connect gives the query a connection: the transaction's, if there is one.
func (c *Client) connect(q *query) error {
	err := c.proc.Err()
	switch q.pool = c.Pool; {
	case err != nil:
	case q.kind == commitRow:
		c.begun = false
	case c.begun:
		q.pool = nil
	case c.Pool != nil:
		began := c.server.kernel.Now()
		if err = c.Pool.Acquire(c.proc); err == nil && c.proc.Err() != nil {
			c.Pool.Release() // its time ran out while it was paused
			err = c.proc.Err()
		}
		c.Observer.Pooled(c.server.kernel.Now() - began)
	}
	return err
}
