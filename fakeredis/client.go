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
	// MaySend can refuse a command. If it doesn't, CommandEnded follows, with the time that the caller waited.
	MaySend() error
	CommandEnded(waited time.Duration, err error)
	// Overflowed reports a command that was refused because of MaxInFlight.
	Overflowed()
}

// NotAwaited is the wait for a command that was sent after its caller's timeout.
const NotAwaited time.Duration = -1

// An EarlyReader is shown what a GET found as soon as it reaches its shard; one that fails finds nothing.
// If it reports true it has dealt with the reply, and the client's process is not woken.
type EarlyReader interface {
	ReadEarly(found *strategies.Entry, replyAt time.Duration) bool
}

// A Client is one process's connection.
type Client struct {
	Observer Observer
	// Instant makes commands take no time, for setting up a run.
	Instant bool
	// Prefix, a multiple of strategies.Spaces, is added to the space of every key
	// but a filter's, which holds ids and so serves every version of an app.
	Prefix strategies.Space
	// Tracker, unless negative, is the subscriber who is told when a key that Get found changes.
	Tracker int

	server            *Server
	proc              *sim.Proc
	sentAt, arrivesAt time.Duration // of the latest command
	firstTrip         uint64        // unless zero, decides the next command's way there
	opening           *command      // between a Begin and its End
}

var _ strategies.Cache = (*Client)(nil)

// NewClient returns a connection for the process.
func (s *Server) NewClient(p *sim.Proc, observer Observer) *Client {
	return &Client{server: s, proc: p, Observer: observer, Tracker: -1}
}

func (c *Client) command(op op, key strategies.Key) *command {
	cmd := c.server.commands.Get()
	if key.Space != strategies.SpaceFilter {
		key.Space += c.Prefix
	}
	cmd.op, cmd.key, cmd.err, cmd.early, cmd.tracker = op, key, nil, nil, c.Tracker
	return cmd
}

func (c *Client) tokenCommand(op op, key strategies.Key, token strategies.Token, ttl time.Duration) *command {
	cmd := c.command(op, key)
	c.server.Uses.Conditions = true
	cmd.put, cmd.entry = strategies.Put{TTL: ttl, IfToken: token}, strategies.Entry{}
	return cmd
}

func (c *Client) putCommand(key strategies.Key, put *strategies.Put) *command {
	cmd := c.command(opPut, key)
	if cmd.put = *put; put.HasConditions() {
		c.server.Uses.Conditions = true
	}
	return cmd
}

// do sends the command and waits. The reply is good until the next command.
func (c *Client) do(cmd *command) error {
	s, late := c.server, c.proc.Err()
	var refusal error
	switch {
	// A timeout doesn't stop a release, but a crash does.
	case late != nil && (cmd.op != opRelease || errors.Is(late, sim.ErrKilled)):
		refusal = late
	case c.Instant:
		cmd.applyAtOnce()
		refusal = cmd.err
	case s.commands.InUse() > s.MaxInFlight:
		c.Observer.Overflowed()
		refusal = errBacklog
	default:
		if refusal = c.Observer.MaySend(); refusal != nil {
			break
		}
		if c.send(cmd); late == nil {
			return c.receive(cmd, c.proc.Wait())
		}
		c.Observer.CommandEnded(NotAwaited, nil)
		return c.proc.Wait() // returns at once, and voids the ticket
	}
	s.commands.Put(cmd)
	return refusal
}

// Route makes the next command take the Trip for that number. So a read's first trip can be
// known ahead, and is the same under every strategy.
func (c *Client) Route(route uint32) { c.firstTrip = spread(route) }

// Unroute undoes a Route that no command has used.
func (c *Client) Unroute() { c.firstTrip = 0 }

// Trip returns the time from a client to a shard, for a uniformly random number.
func (s *Server) Trip(route uint32) time.Duration { return s.network.For(spread(route)) }

// spread is never zero, and tells nothing of the high bits, which pick the instance.
func spread(route uint32) uint64 { return (uint64(route) + 1) * 0x9e3779b97f4a7c15 }

func (c *Client) send(cmd *command) {
	s := c.server
	var trip time.Duration
	if c.firstTrip == 0 {
		trip = s.network.Draw()
	} else {
		trip = s.network.For(c.firstTrip)
	}
	arrival := s.kernel.Now() + trip
	if cmd.op == opRelease {
		arrival = max(arrival, c.arrivesAt) // or it could overtake the claim it undoes
	}
	c.address(cmd, s.kernel.Now(), arrival)
	s.kernel.At(arrival, cmd.arrival)
}

func (c *Client) address(cmd *command, sentAt, arrival time.Duration) {
	s := c.server
	cmd.sentAt, cmd.caller = sentAt, c.proc.Ticket()
	c.sentAt, c.arrivesAt, c.firstTrip = sentAt, arrival, 0
	if s.Watch != nil {
		cmd.watcher = s.Watch(c.Observer)
	}
}

func (c *Client) receive(cmd *command, err error) error {
	if err == nil { // otherwise the command is still the server's
		c.server.commands.Put(cmd)
		err = cmd.err
	}
	c.Observer.CommandEnded(c.server.kernel.Now()-c.sentAt, err)
	return err
}

// The Begin methods send a command for a process that will wait without a stack, and
// End gives the reply once that wait is over. They don't ask MaySend, and need Room.

// Room reports whether another command may be sent.
func (c *Client) Room() bool { return c.server.commands.InUse() < c.server.MaxInFlight }

// BeginGet sends a GET, and returns when it will reach its shard.
func (c *Client) BeginGet(key strategies.Key, early EarlyReader) time.Duration {
	c.opening = c.command(opGet, key)
	c.opening.early = early
	c.send(c.opening)
	return c.arrivesAt
}

// DeliverGet is a BeginGet that was due at sentAt, and reaches its shard now.
func (c *Client) DeliverGet(key strategies.Key, early EarlyReader, sentAt time.Duration) {
	c.opening = c.command(opGet, key)
	c.opening.early = early
	c.address(c.opening, sentAt, c.server.kernel.Now())
	c.opening.arrive()
}

// EndGet sets found, unless the GET failed.
func (c *Client) EndGet(found *strategies.Entry) error {
	err := c.receive(c.opening, c.proc.Woken())
	if err == nil {
		*found = c.opening.entry
	}
	return err
}

// BeginFilterHas asks a filter about an id.
func (c *Client) BeginFilterHas(key strategies.Key, id int64) {
	c.opening = c.command(opFilterHas, key)
	c.opening.edit.ID = id
	c.send(c.opening)
}

// EndFilterHas returns the filter's answer.
func (c *Client) EndFilterHas() strategies.Membership {
	if c.receive(c.opening, c.proc.Woken()) != nil {
		return strategies.NoAnswer
	}
	return c.opening.membership
}

// BeginPut sends a SET.
func (c *Client) BeginPut(key strategies.Key, put *strategies.Put) {
	c.opening = c.putCommand(key, put)
	c.send(c.opening)
}

// EndPut reports whether the entry was stored.
func (c *Client) EndPut() bool { return c.receive(c.opening, c.proc.Woken()) == nil && c.opening.ok }
