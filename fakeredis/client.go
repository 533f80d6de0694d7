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
	Port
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
	opening           *command      // the latest
}

// NewClient returns a connection for the process.
func (s *Server) NewClient(p *sim.Proc, observer Observer) *Client {
	c := &Client{server: s, proc: p, Observer: observer, Tracker: -1}
	c.carrier = c
	return c
}

func (c *Client) open(op Op, key strategies.Key) *exchange {
	cmd := c.server.commands.Get()
	if key.Space != strategies.SpaceFilter {
		key.Space += c.Prefix
	}
	if c.server.Watch != nil {
		cmd.exchange = exchange{} // or its watcher would be shown what is left of others
	}
	c.opening, cmd.Op, cmd.Key, cmd.Err, cmd.early, cmd.tracker = cmd, op, key, nil, nil, c.Tracker
	return &cmd.exchange
}

// send waits for the reply.
func (c *Client) send() error {
	s, cmd, late := c.server, c.opening, c.proc.Err()
	s.Uses.note(&cmd.Command)
	var refusal error
	switch {
	// A timeout doesn't stop a release, but a crash does.
	case late != nil && (cmd.Op != OpRelease || errors.Is(late, sim.ErrKilled)):
		refusal = late
	case c.Instant:
		cmd.applyAtOnce()
		refusal = cmd.Err
	case s.commands.InUse() > s.MaxInFlight:
		c.Observer.Overflowed()
		refusal = errBacklog
	default:
		if refusal = c.Observer.MaySend(); refusal != nil {
			break
		}
		if c.dispatch(cmd); late == nil {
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

func (c *Client) dispatch(cmd *command) {
	s := c.server
	var trip time.Duration
	if c.firstTrip == 0 {
		trip = s.network.Draw()
	} else {
		trip = s.network.For(c.firstTrip)
	}
	arrival := s.kernel.Now() + trip
	if cmd.Op == OpRelease {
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
		err = cmd.Err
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
	c.open(OpGet, key)
	c.opening.early = early
	c.dispatch(c.opening)
	return c.arrivesAt
}

// DeliverGet is a BeginGet that was due at sentAt, and reaches its shard now.
func (c *Client) DeliverGet(key strategies.Key, early EarlyReader, sentAt time.Duration) {
	c.open(OpGet, key)
	c.opening.early = early
	c.address(c.opening, sentAt, c.server.kernel.Now())
	c.opening.arrive()
}

// EndGet sets found, unless the GET failed.
func (c *Client) EndGet(found *strategies.Entry) error {
	err := c.receive(c.opening, c.proc.Woken())
	if err == nil {
		*found = c.opening.Entry
	}
	return err
}

// BeginFilterHas asks a filter about an id.
func (c *Client) BeginFilterHas(key strategies.Key, id int64) {
	c.open(OpFilterHas, key).Edit.ID = id
	c.dispatch(c.opening)
}

// EndFilterHas returns the filter's answer.
func (c *Client) EndFilterHas() strategies.Membership {
	if c.receive(c.opening, c.proc.Woken()) != nil {
		return strategies.NoAnswer
	}
	return c.opening.Membership
}

// BeginPut sends a SET.
func (c *Client) BeginPut(key strategies.Key, put *strategies.Put) {
	c.open(OpPut, key).Put = *put
	c.server.Uses.note(&c.opening.Command)
	c.dispatch(c.opening)
}

// EndPut reports whether the entry was stored.
func (c *Client) EndPut() bool { return c.receive(c.opening, c.proc.Woken()) == nil && c.opening.OK }
