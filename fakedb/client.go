package fakedb

import (
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A Client is one process's connection.
type Client struct {
	Observer Observer
	// Instant makes reads take no time, for setting up a run.
	Instant bool
	// Committed is the latest write that committed while the client waited,
	// whether or not the reply reached it.
	Committed Commit

	server *Server
	proc   *sim.Proc
}

var _ strategies.Database = (*Client)(nil)

// NewClient returns a connection for the process.
func (s *Server) NewClient(p *sim.Proc, observer Observer) *Client {
	return &Client{server: s, proc: p, Observer: observer}
}

// Read implements strategies.Database.
func (c *Client) Read(id int64) (strategies.Entry, error) { return c.do(id, false) }

// Write implements strategies.Database.
func (c *Client) Write(id int64) (strategies.Entry, error) { return c.do(id, true) }

// Scan implements strategies.Database. A page of an index costs one read.
func (c *Client) Scan(after int64, limit int) ([]int64, error) {
	if _, err := c.do(after, false); err != nil {
		return nil, err
	}
	ids := make([]int64, 0, limit)
	for id := max(after, 0) + 1; len(ids) < limit && c.server.exists(id); id++ {
		ids = append(ids, id)
	}
	return ids, nil
}

func (c *Client) do(id int64, write bool) (strategies.Entry, error) {
	s := c.server
	if err := c.proc.Err(); err != nil {
		return strategies.Entry{}, err
	}
	if c.Instant && !write {
		return s.Row(id), nil
	}
	q := s.queries.Get()
	q.client, q.receiver, q.caller = c, c.Observer.QuerySent(write), c.proc.Ticket()
	q.id, q.write, q.report = id, write, Report{}
	q.arrival.Owner, q.finish.Owner, q.reply.Owner = c.proc.Owner, c.proc.Owner, c.proc.Owner
	q.travel(&q.arrival)
	if err := c.proc.Wait(); err != nil {
		return strategies.Entry{}, err
	}
	s.queries.Put(q)
	if q.report.Refused {
		return strategies.Entry{}, errQueueFull
	}
	return q.row, nil
}
