package fakeredis

import (
	"slices"
	"time"

	"example.com/cachelab/strategies"
)

// An Op is an operation of the strategies.Cache port.
type Op = op

// The operations.
const (
	OpGet         = opGet
	OpPut         = opPut
	OpDrop        = opDrop
	OpPublish     = opPublish
	OpClaim       = opClaim
	OpLock        = opLock
	OpExpire      = opExpire
	OpRelease     = opRelease
	OpFilterHas   = opFilterHas
	OpFilterBegin = opFilterBegin
	OpFilterFill  = opFilterFill
	OpFilterEdit  = opFilterEdit
)

// A Command is a call to the strategies.Cache port as data, for those who order commands or tell of them.
type Command struct {
	Op  Op
	Key strategies.Key
	// Put's TTL and IfToken serve every operation that has them.
	Put    strategies.Put
	Seen   strategies.Entry
	Drop   strategies.Drop
	Edit   strategies.FilterEdit
	Shape  strategies.FilterShape
	IDs    []int64
	Last   bool
	Notice strategies.Notice
}

// A Reply is what a Command returns.
type Reply struct {
	Entry      strategies.Entry
	OK         bool
	Claim      strategies.Claim
	Membership strategies.Membership
	Filter     strategies.Token
	Err        error
}

// Do gives a command its effect at once. It sends no notices. A tracker, unless negative, is as in a Client.
func (s *Server) Do(cmd *Command, tracker int) Reply {
	c := command{
		server: s, tracker: tracker, op: cmd.Op, key: cmd.Key, put: cmd.Put, entry: cmd.Seen, drop: cmd.Drop,
		edit: cmd.Edit, shape: cmd.Shape, ids: cmd.IDs, last: cmd.Last,
	}
	c.apply(&s.shards[s.ShardOf(c.key)], s.kernel.Now())
	return c.result()
}

// result leaves out what a pooled command still has from earlier uses.
func (c *command) result() (r Reply) {
	if r.Err = c.err; r.Err != nil {
		return r
	}
	switch c.op {
	case opGet:
		r.Entry = c.entry
	case opClaim:
		r.Entry, r.Claim = c.entry, c.claim
	case opLock:
		r.OK = c.claim == strategies.Granted
	case opPut, opDrop, opFilterBegin, opFilterFill:
		r.OK = c.ok
	case opFilterHas:
		r.Membership = c.membership
	case opFilterEdit:
		r.Filter = c.edit.Filter
	default:
	}
	return r
}

// A Port makes a strategies.Cache of a function.
type Port func(Command) Reply

var _ strategies.Cache = Port(nil)

func withToken(op Op, key strategies.Key, token strategies.Token, ttl time.Duration) Command {
	return Command{Op: op, Key: key, Put: strategies.Put{TTL: ttl, IfToken: token}}
}

func (r Reply) ok() (bool, error) { return r.OK, r.Err }

// Get implements strategies.Cache.
func (p Port) Get(key strategies.Key) (strategies.Entry, error) {
	r := p(Command{Op: opGet, Key: key})
	return r.Entry, r.Err
}

// Put implements strategies.Cache.
func (p Port) Put(key strategies.Key, put strategies.Put) (bool, error) {
	return p(Command{Op: opPut, Key: key, Put: put}).ok()
}

// Drop implements strategies.Cache.
func (p Port) Drop(key strategies.Key, drop strategies.Drop) (bool, error) {
	return p(Command{Op: opDrop, Key: key, Drop: drop}).ok()
}

// Claim implements strategies.Cache.
func (p Port) Claim(key strategies.Key, seen strategies.Entry, token strategies.Token, ttl time.Duration) (strategies.Claim, strategies.Entry, error) {
	cmd := withToken(opClaim, key, token, ttl)
	cmd.Seen = seen
	r := p(cmd)
	return r.Claim, r.Entry, r.Err
}

// Lock implements strategies.Cache.
func (p Port) Lock(key strategies.Key, token strategies.Token, ttl time.Duration) (bool, error) {
	return p(withToken(opLock, key, token, ttl)).ok()
}

// Expire implements strategies.Cache.
func (p Port) Expire(key strategies.Key, token strategies.Token, ttl time.Duration) error {
	return p(withToken(opExpire, key, token, ttl)).Err
}

// Release implements strategies.Cache.
func (p Port) Release(key strategies.Key, token strategies.Token) {
	p(withToken(opRelease, key, token, 0))
}

// FilterHas implements strategies.Cache.
func (p Port) FilterHas(key strategies.Key, id int64) (strategies.Membership, error) {
	r := p(Command{Op: opFilterHas, Key: key, Edit: strategies.FilterEdit{ID: id}})
	return r.Membership, r.Err
}

// FilterBegin implements strategies.Cache.
func (p Port) FilterBegin(key strategies.Key, shape strategies.FilterShape, token strategies.Token, ttl time.Duration) (bool, error) {
	cmd := withToken(opFilterBegin, key, token, ttl)
	cmd.Shape = shape
	return p(cmd).ok()
}

// FilterFill implements strategies.Cache.
func (p Port) FilterFill(key strategies.Key, token strategies.Token, ids []int64, last bool, ttl time.Duration) (bool, error) {
	cmd := withToken(opFilterFill, key, token, ttl)
	cmd.IDs, cmd.Last = slices.Clone(ids), last
	return p(cmd).ok()
}

// FilterEdit implements strategies.Cache.
func (p Port) FilterEdit(key strategies.Key, edit strategies.FilterEdit) (strategies.Token, error) {
	r := p(Command{Op: opFilterEdit, Key: key, Edit: edit})
	return r.Filter, r.Err
}

// Publish implements strategies.Cache.
func (p Port) Publish(n strategies.Notice) error {
	return p(Command{Op: opPublish, Key: n.Key, Notice: n}).Err
}

// A Watcher is shown a command as it takes effect, or is refused.
type Watcher func(*Command, Reply)

func (c *command) show() {
	if c.watcher == nil {
		return
	}
	cmd := &Command{Op: c.op, Key: c.key}
	switch c.op {
	case opPut, opClaim, opLock, opExpire, opRelease, opFilterBegin, opFilterFill:
		cmd.Put = c.put
	case opDrop:
		cmd.Drop = c.drop
	case opFilterHas, opFilterEdit:
		cmd.Edit = c.edit
	case opPublish:
		cmd.Notice = c.notice
	case opGet:
	}
	c.watcher(cmd, c.result())
}
