package fakeredis

import (
	"errors"
	"fmt"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

var errBacklog = fmt.Errorf("too many Redis commands in flight: %w", strategies.ErrRejected)

// An Observer hears of a client's commands.
type Observer interface {
	// CommandEnded gives the time that the caller waited for a command.
	CommandEnded(waited time.Duration)
	// Overflowed reports a command that was refused because of MaxInFlight.
	Overflowed()
}

// A Client is one process's connection.
type Client struct {
	Observer Observer
	// Instant makes commands take no time, for setting up a run.
	Instant bool

	server            *Server
	proc              *sim.Proc
	sentAt, arrivesAt time.Duration // of the latest command
	opening           *command      // between BeginGet and EndGet
}

var _ strategies.Cache = (*Client)(nil)

// NewClient returns a connection for the process.
func (s *Server) NewClient(p *sim.Proc, observer Observer) *Client {
	return &Client{server: s, proc: p, Observer: observer}
}

func (c *Client) command(op op, key strategies.Key) *command {
	cmd := c.server.commands.Get()
	cmd.op, cmd.key, cmd.full = op, key, false
	return cmd
}

func (c *Client) tokenCommand(op op, key strategies.Key, token strategies.Token, ttl time.Duration) *command {
	cmd := c.command(op, key)
	cmd.put, cmd.entry = strategies.Put{TTL: ttl, IfToken: token}, strategies.Entry{}
	return cmd
}

// do sends the command and waits. The reply is good until the next command.
func (c *Client) do(cmd *command) error {
	s := c.server
	switch err := c.proc.Err(); {
	// A timeout doesn't stop a release, but a crash does.
	case err != nil && (cmd.op != opRelease || errors.Is(err, sim.ErrKilled)):
		s.commands.Put(cmd)
		return err
	case c.Instant:
		cmd.apply(&s.shards[s.ShardOf(cmd.key)].keyspace, s.kernel.Now())
		return c.read(cmd)
	case !c.send(cmd):
		c.Observer.Overflowed()
		return errBacklog
	case err != nil:
		c.Observer.CommandEnded(NotAwaited)
		return c.proc.Wait() // returns at once, and voids the ticket
	}
	return c.receive(cmd, c.proc.Wait())
}

// send reports false, and takes the command back, if the backlog is full.
func (c *Client) send(cmd *command) bool {
	s := c.server
	if s.commands.InUse() > s.MaxInFlight {
		s.commands.Put(cmd)
		return false
	}
	c.sentAt = s.kernel.Now()
	arrival := c.sentAt + s.network.Draw()
	if cmd.op == opRelease {
		arrival = max(arrival, c.arrivesAt) // or it could overtake the claim it undoes
	}
	c.arrivesAt, cmd.caller = arrival, c.proc.Ticket()
	if s.kernel.Chooser != nil {
		cmd.describe(c.proc)
	}
	s.kernel.At(arrival, &cmd.arrival)
	return true
}

func (c *Client) receive(cmd *command, interrupted error) error {
	c.Observer.CommandEnded(c.server.kernel.Now() - c.sentAt)
	if interrupted != nil {
		return interrupted
	}
	return c.read(cmd)
}

func (c *Client) read(cmd *command) error {
	c.server.commands.Put(cmd)
	if cmd.full {
		return strategies.ErrOutOfMemory
	}
	return nil
}

// BeginGet sends a GET for a process that is about to StartWaiting. It reports
// false if it sent nothing; Get will then tell why.
func (c *Client) BeginGet(key strategies.Key) bool {
	c.opening = c.command(opGet, key)
	return c.send(c.opening)
}

// EndGet gives the reply to BeginGet, once the process's wait has ended.
func (c *Client) EndGet(found *strategies.Entry) error {
	err := c.receive(c.opening, c.proc.Err())
	if err == nil {
		*found = c.opening.entry
	}
	return err
}

// NotAwaited is the wait for a command that was sent after its caller's timeout.
const NotAwaited time.Duration = -1

func (c *command) describe(p *sim.Proc) {
	c.arrival.Label, c.arrival.Owner, c.arrival.Lane = opLabels[c.op], p.Owner, uint64(p.ID())+1
	c.reply.Owner = p.Owner
}

// Get implements strategies.Cache.
func (c *Client) Get(key strategies.Key) (strategies.Entry, error) {
	cmd := c.command(opGet, key)
	if err := c.do(cmd); err != nil {
		return strategies.Entry{}, err
	}
	return cmd.entry, nil
}

// Put implements strategies.Cache.
func (c *Client) Put(key strategies.Key, put strategies.Put) (bool, error) {
	cmd := c.command(opPut, key)
	cmd.put = put
	err := c.do(cmd)
	return err == nil && cmd.ok, err
}

// Drop implements strategies.Cache.
func (c *Client) Drop(key strategies.Key) error { return c.do(c.command(opDrop, key)) }

// Mark implements strategies.Cache.
func (c *Client) Mark(key strategies.Key) error { return c.do(c.command(opMark, key)) }

// Claim implements strategies.Cache.
func (c *Client) Claim(key strategies.Key, seen strategies.Entry, token strategies.Token, ttl time.Duration) (strategies.Claim, strategies.Entry, error) {
	cmd := c.tokenCommand(opClaim, key, token, ttl)
	cmd.entry = seen
	if err := c.do(cmd); err != nil {
		return strategies.Taken, strategies.Entry{}, err
	}
	return cmd.claim, cmd.entry, nil
}

// Lock implements strategies.Cache.
func (c *Client) Lock(key strategies.Key, token strategies.Token, ttl time.Duration) (bool, error) {
	cmd := c.tokenCommand(opLock, key, token, ttl)
	err := c.do(cmd)
	return err == nil && cmd.claim == strategies.Granted, err
}

// Release implements strategies.Cache.
func (c *Client) Release(key strategies.Key, token strategies.Token) {
	_ = c.do(c.tokenCommand(opRelease, key, token, 0)) // on failure the token expires
}

// FilterHas implements strategies.Cache.
func (c *Client) FilterHas(key strategies.Key, id int64) (strategies.Membership, error) {
	cmd := c.command(opFilterHas, key)
	cmd.member = id
	if err := c.do(cmd); err != nil {
		return strategies.NoFilter, err
	}
	return cmd.membership, nil
}

// FilterBegin implements strategies.Cache.
func (c *Client) FilterBegin(key strategies.Key, shape strategies.FilterShape, token strategies.Token, ttl time.Duration) (bool, error) {
	cmd := c.tokenCommand(opFilterBegin, key, token, ttl)
	cmd.shape = shape
	err := c.do(cmd)
	return err == nil && cmd.ok, err
}

// FilterFill implements strategies.Cache.
func (c *Client) FilterFill(key strategies.Key, token strategies.Token, ids []int64, last bool, ttl time.Duration) (bool, error) {
	cmd := c.tokenCommand(opFilterFill, key, token, ttl)
	cmd.ids, cmd.last = append(cmd.ids[:0], ids...), last
	err := c.do(cmd)
	return err == nil && cmd.ok, err
}
