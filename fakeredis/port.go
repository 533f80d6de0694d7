package fakeredis

import (
	"time"

	"example.com/cachelab/strategies"
)

// An Op is an operation of the strategies.Cache port.
type Op uint8

// The operations.
const (
	OpGet Op = iota
	OpPut
	OpDrop
	OpClaim
	OpLock
	OpExpire
	OpRelease
	OpFilterHas
	OpFilterBegin
	OpFilterFill
	OpFilterEdit
	OpPublish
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

type exchange struct {
	Command
	Reply
}

// A carrier takes one command at a time. What open returns may have fields left from
// another operation's. Its reply is good from a send that succeeds until the next open.
type carrier interface {
	open(Op, strategies.Key) *exchange
	send() error
}

// A Port turns calls into commands.
type Port struct{ carrier }

var _ strategies.Cache = (*Port)(nil)

// PortTo returns a Port whose commands go to a function.
func PortTo(do func(Command) Reply) *Port { return &Port{&function{do: do}} }

type function struct {
	exchange
	do func(Command) Reply
}

func (f *function) open(op Op, key strategies.Key) *exchange {
	f.Command = Command{Op: op, Key: key}
	return &f.exchange
}

func (f *function) send() error {
	f.Reply = f.do(f.Command)
	return f.Err
}

func (p *Port) openWith(op Op, key strategies.Key, token strategies.Token, ttl time.Duration) *exchange {
	x := p.open(op, key)
	x.Put = strategies.Put{TTL: ttl, IfToken: token}
	return x
}

func (p *Port) sendForOK(x *exchange) (bool, error) {
	err := p.send()
	return err == nil && x.OK, err
}

// Get implements strategies.Cache.
func (p *Port) Get(key strategies.Key) (strategies.Entry, error) {
	x := p.open(OpGet, key)
	if err := p.send(); err != nil {
		return strategies.Entry{}, err
	}
	return x.Entry, nil
}

// Put implements strategies.Cache.
func (p *Port) Put(key strategies.Key, put strategies.Put) (bool, error) {
	x := p.open(OpPut, key)
	x.Put = put
	return p.sendForOK(x)
}

// Drop implements strategies.Cache.
func (p *Port) Drop(key strategies.Key, drop strategies.Drop) (bool, error) {
	x := p.open(OpDrop, key)
	x.Drop = drop
	return p.sendForOK(x)
}

// Claim implements strategies.Cache.
func (p *Port) Claim(key strategies.Key, seen strategies.Entry, token strategies.Token, ttl time.Duration) (strategies.Claim, strategies.Entry, error) {
	x := p.openWith(OpClaim, key, token, ttl)
	x.Seen = seen
	if err := p.send(); err != nil {
		return strategies.Taken, strategies.Entry{}, err
	}
	return x.Claim, x.Entry, nil
}

// Lock implements strategies.Cache.
func (p *Port) Lock(key strategies.Key, token strategies.Token, ttl time.Duration) (bool, error) {
	return p.sendForOK(p.openWith(OpLock, key, token, ttl))
}

// Expire implements strategies.Cache.
func (p *Port) Expire(key strategies.Key, token strategies.Token, ttl time.Duration) error {
	p.openWith(OpExpire, key, token, ttl)
	return p.send()
}

// Release implements strategies.Cache.
func (p *Port) Release(key strategies.Key, token strategies.Token) {
	p.openWith(OpRelease, key, token, 0)
	_ = p.send() // on failure the token expires
}

// FilterHas implements strategies.Cache.
func (p *Port) FilterHas(key strategies.Key, id int64) (strategies.Membership, error) {
	x := p.open(OpFilterHas, key)
	x.Edit.ID = id
	if err := p.send(); err != nil {
		return strategies.NoAnswer, err
	}
	return x.Membership, nil
}

// FilterBegin implements strategies.Cache.
func (p *Port) FilterBegin(key strategies.Key, shape strategies.FilterShape, token strategies.Token, ttl time.Duration) (bool, error) {
	x := p.openWith(OpFilterBegin, key, token, ttl)
	x.Shape = shape
	return p.sendForOK(x)
}

// FilterFill implements strategies.Cache.
func (p *Port) FilterFill(key strategies.Key, token strategies.Token, ids []int64, last bool, ttl time.Duration) (bool, error) {
	x := p.openWith(OpFilterFill, key, token, ttl)
	x.IDs, x.Last = append(x.IDs[:0], ids...), last
	return p.sendForOK(x)
}

// FilterEdit implements strategies.Cache.
func (p *Port) FilterEdit(key strategies.Key, edit strategies.FilterEdit) (strategies.Token, error) {
	x := p.open(OpFilterEdit, key)
	x.Edit = edit
	if err := p.send(); err != nil {
		return 0, err
	}
	return x.Filter, nil
}

// Publish implements strategies.Cache. The notice goes by way of its key's shard.
func (p *Port) Publish(n strategies.Notice) error {
	x := p.open(OpPublish, n.Key)
	x.Notice, x.Notice.Key = n, x.Key
	return p.send()
}

// Perform turns the command back into a call.
func (x *exchange) Perform(to strategies.Cache) {
	switch token, ttl := x.Put.IfToken, x.Put.TTL; x.Op {
	case OpGet:
		x.Entry, x.Err = to.Get(x.Key)
	case OpPut:
		x.OK, x.Err = to.Put(x.Key, x.Put)
	case OpDrop:
		x.OK, x.Err = to.Drop(x.Key, x.Drop)
	case OpClaim:
		x.Claim, x.Entry, x.Err = to.Claim(x.Key, x.Seen, token, ttl)
	case OpLock:
		x.OK, x.Err = to.Lock(x.Key, token, ttl)
	case OpExpire:
		x.Err = to.Expire(x.Key, token, ttl)
	case OpRelease:
		to.Release(x.Key, token)
	case OpFilterHas:
		x.Membership, x.Err = to.FilterHas(x.Key, x.Edit.ID)
	case OpFilterBegin:
		x.OK, x.Err = to.FilterBegin(x.Key, x.Shape, token, ttl)
	case OpFilterFill:
		x.OK, x.Err = to.FilterFill(x.Key, token, x.IDs, x.Last, ttl)
	case OpFilterEdit:
		x.Filter, x.Err = to.FilterEdit(x.Key, x.Edit)
	case OpPublish:
		x.Err = to.Publish(x.Notice)
	}
}
