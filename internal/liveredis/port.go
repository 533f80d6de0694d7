package liveredis

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/cachelab/strategies"
)

// A port is strategies.Cache on the server, under a prefix of its own. Its calls block, and any goroutine may make them.
type port struct {
	names
	server *Server
	ledger *ledger
	// longestTTL caps every TTL, so that a run that is killed leaves nothing for long.
	longestTTL time.Duration
	// holds means that a key may refuse fills, so that no SET is unconditional.
	holds   atomic.Bool
	filters filters
	rewinds rewinds
	trouble trouble
}

var _ strategies.Cache = (*port)(nil)

func (s *Server) newPort(longestTTL time.Duration) *port {
	s.ports++
	p := &port{names: names{s.Prefix() + strconv.Itoa(s.ports) + ":", s.tags}, server: s, ledger: newLedger(), longestTTL: longestTTL}
	p.filters.inModule = s.modules
	return p
}

// A trouble counts the commands that the server failed, and keeps the first reason.
type trouble struct {
	mutex    sync.Mutex
	commands int64
	first    error
}

// check turns an error of the client's into one of the port's.
func (p *port) check(err error) error {
	switch {
	case err == nil || errors.Is(err, redis.Nil):
		return nil
	case strings.Contains(err.Error(), "OOM command not allowed"): // a script's error has it in the middle
		return strategies.ErrOutOfMemory
	}
	t := &p.trouble
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.commands++; t.first == nil {
		t.first = err
	}
	return fmt.Errorf("%w: %w", strategies.ErrUnavailable, err)
}

func (p *port) capped(ttl time.Duration) time.Duration {
	if ttl == 0 {
		return p.longestTTL
	}
	return max(time.Millisecond, min(ttl, p.longestTTL)) // PX 0 is an error
}

// change must come before each command that may write the key. It returns the TTL to send, in milliseconds.
func (p *port) change(key strategies.Key, ttl time.Duration) int64 {
	p.keepForRewind(key)
	p.ledger.mayWrite(key, p.capped(ttl))
	return p.capped(ttl).Milliseconds()
}

func (p *port) script(s *script, key strategies.Key, args ...any) *redis.Cmd {
	return p.server.call(s, p.all(key), append([]any{p.ledger.now().Milliseconds()}, args...)...)
}

func (p *port) Get(key strategies.Key) (strategies.Entry, error) {
	return p.got(key, p.server.client.Get(uncancelled, p.of(key)))
}

func (p *port) got(key strategies.Key, reply *redis.StringCmd) (strategies.Entry, error) {
	if err := p.check(reply.Err()); err != nil {
		return strategies.Entry{}, err
	}
	return p.found(key, reply.Val())
}

func (p *port) found(key strategies.Key, value string) (strategies.Entry, error) {
	entry, err := decode(value, p.ledger.now().Milliseconds())
	p.ledger.saw(key, entry)
	return entry, p.check(err)
}

func (p *port) Put(key strategies.Key, put strategies.Put) (stored bool, err error) {
	if ttl := p.change(key, put.TTL); put.HasConditions() || p.holds.Load() {
		stored, err = p.script(putScript, key, encode(put.Entry), ttl, uint64(put.IfToken), put.IfVersion, put.IfNewer).Bool()
	} else {
		err = p.server.client.Do(uncancelled, "SET", p.of(key), encode(put.Entry), "PX", ttl).Err()
		stored = err == nil
	}
	if stored {
		p.ledger.stored(key, put.Entry, p.capped(put.TTL))
	}
	return stored, p.check(err)
}

func (p *port) Drop(key strategies.Key, drop strategies.Drop) (found bool, err error) {
	var reply *redis.Cmd
	switch p.keepForRewind(key); {
	case drop.Hold > 0:
		p.holds.Store(true)
		reply = p.script(holdScript, key, encode(strategies.Entry{Held: true}), p.change(key, drop.Hold))
	case drop.Keep:
		reply = p.script(markScript, key)
	default:
		reply = p.server.client.Do(uncancelled, "DEL", p.of(key))
	}
	if found, err = reply.Bool(); err == nil && (drop.Hold > 0 || !drop.Keep) {
		p.ledger.saw(key, strategies.Entry{})
	}
	return found, p.check(err)
}

func (p *port) Claim(key strategies.Key, seen strategies.Entry, token strategies.Token, ttl time.Duration) (strategies.Claim, strategies.Entry, error) {
	return p.claim(key, uint64(token), p.change(key, ttl), appendHeader(nil, seen))
}

func (p *port) claim(key strategies.Key, args ...any) (strategies.Claim, strategies.Entry, error) {
	reply, err := p.script(claimScript, key, args...).StringSlice()
	if err != nil {
		return strategies.Taken, strategies.Entry{}, p.check(err)
	}
	entry, err := p.found(key, reply[1])
	return strategies.Claim(reply[0][0] - '0'), entry, err
}

func (p *port) Lock(key strategies.Key, token strategies.Token, ttl time.Duration) (bool, error) {
	if space := key.Space % strategies.Spaces; space < strategies.SpaceLock || space > strategies.SpacePageRefreshLock {
		claim, _, err := p.claim(key, uint64(token), p.change(key, ttl)) // it may hold an entry too
		return claim == strategies.Granted, err
	}
	err := p.server.client.Do(uncancelled, "SET", p.of(key), "t"+strconv.FormatUint(uint64(token), 10), "PX", p.change(key, ttl), "NX").Err()
	return err == nil, p.check(err)
}

func (p *port) Expire(key strategies.Key, token strategies.Token, ttl time.Duration) error {
	return p.check(p.script(expireScript, key, uint64(token), p.change(key, ttl)).Err())
}

func (p *port) Release(key strategies.Key, token strategies.Token) {
	if p.keepForRewind(key); key.Space == strategies.SpaceFilter {
		p.abandonFilter(key, token)
		return
	}
	_ = p.check(p.script(releaseScript, key, uint64(token)).Err()) // on failure the token expires
}

func (p *port) Publish(n strategies.Notice) error {
	return p.check(p.server.client.Publish(uncancelled, p.channel(), encodeNotice(n)).Err())
}
