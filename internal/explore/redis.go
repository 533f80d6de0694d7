package explore

import (
	"slices"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

type redisMove uint8

const (
	obeying redisMove = iota
	evicting
	expiringToken
	ageing // an entry's logical expiry passes
)

type redisInput struct {
	move    redisMove
	key     strategies.Key
	command *fakeredis.Command
	// sender is the root of the actor that sent the command, and tracker its instance or -1.
	sender  hash
	tracker int
}

type redisOutput struct {
	reply *reply
	// stole means that the command removed a lock that another holds.
	stole bool
	// told has the instances that track a key which changed.
	told []int
}

// A redisKey is a key's contents, and who holds it if it is a lock.
type redisKey struct {
	fakeredis.Contents
	holder hash
}

type redisNode = node[redisInput, redisOutput, []redisKey]

type redisModel struct {
	server *fakeredis.Server
	keys   []redisKey
	aged   time.Duration
}

func newRedis() model[redisInput, redisOutput, []redisKey] {
	return &redisModel{server: fakeredis.New(sim.New(), fakeredis.Config{Shards: 1, Eviction: "noeviction"}, 1, 0)}
}

func keyIn(keys []redisKey, key strategies.Key) (found redisKey) {
	if at := slices.IndexFunc(keys, func(k redisKey) bool { return k.Key == key }); at >= 0 {
		return keys[at]
	}
	return found
}

func (m *redisModel) apply(in redisInput) (out redisOutput) {
	var r fakeredis.Reply
	switch in.move {
	case obeying:
		r = m.server.Do(in.command, in.tracker)
	case evicting:
		m.server.Evict(in.key)
	case expiringToken:
		m.server.ExpireToken(in.key)
	case ageing:
		m.aged-- // each time is another, or a refreshed entry could be taken for the one that it replaced
		m.server.Backdate(in.key, m.aged)
	}
	before := m.keys
	m.keys = nil
	for _, c := range m.server.Contents() {
		key, old := redisKey{Contents: c}, keyIn(before, c.Key)
		if c.Key == in.key && in.move == obeying && in.command.Op == fakeredis.OpLock && r.OK {
			key.holder = in.sender
		} else if c.Token == old.Token {
			key.holder = old.holder
		}
		m.keys = append(m.keys, key)
	}
	was, is := keyIn(before, in.key), keyIn(m.keys, in.key)
	if len(is.Trackers) == 0 {
		out.told = was.Trackers
	}
	out.stole = in.move == obeying && was.holder != 0 && was.holder != in.sender && is.Token != was.Token
	out.reply = &reply{redis: r}
	out.reply.id = fingerprint(&r)
	return out
}

func (m *redisModel) look() ([]redisKey, hash) {
	return m.keys, fingerprint(&m.keys).with(hash(m.aged))
}
