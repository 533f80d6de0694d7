package liveredis

import (
	"crypto/rand"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
)

// Embedded is the address of a miniredis inside this program.
const Embedded = "embedded"

// An embedded is a miniredis whose TTLs run by the wall clock. Its own way to
// age them sorts every key, so this one ages just those that a command names.
type embedded struct {
	*miniredis.Miniredis
	url string
	// clients has an *atomic.Bool for each connection, set while its command is being served.
	clients sync.Map

	mutex     sync.Mutex
	deadlines map[string]time.Time
}

func startEmbedded() (*embedded, error) {
	e, password := &embedded{Miniredis: miniredis.NewMiniRedis(), deadlines: map[string]time.Time{}}, rand.Text()
	e.RequireAuth(password) // other users of the machine can reach its loopback port
	if err := e.Start(); err != nil {
		return nil, err
	}
	e.url = "redis://:" + password + "@" + e.Addr()
	e.Server().SetPreHook(e.intercept)
	return e, nil
}

// intercept sees each command again as it passes it on, and also those of scripts, whose peers never say HELLO.
func (e *embedded) intercept(peer *server.Peer, command string, args ...string) (served bool) {
	if command == "HELLO" {
		e.clients.Store(peer, new(atomic.Bool))
		peer.OnDisconnect(func() { e.clients.Delete(peer) })
		return false
	}
	known, _ := e.clients.Load(peer)
	busy, _ := known.(*atomic.Bool)
	keys := keysOf(command, args)
	if busy == nil || len(keys) == 0 || busy.Swap(true) {
		return false
	}
	defer busy.Store(false)

	e.mutex.Lock()
	defer e.mutex.Unlock()
	now := time.Now()
	for _, key := range keys {
		e.age(key, now)
	}
	if e.Server().Dispatch(peer, append([]string{command}, args...)); command == "GET" || command == "HMGET" {
		return true
	}
	for _, key := range keys {
		if ttl := e.TTL(key); ttl > 0 {
			e.deadlines[key] = now.Add(ttl)
		} else {
			delete(e.deadlines, key)
		}
	}
	for key := range e.deadlines { // one at random, so that keys which nobody asks for go too
		e.age(key, now)
		break
	}
	return true
}

func (e *embedded) age(key string, now time.Time) {
	if deadline, ok := e.deadlines[key]; ok && deadline.After(now) {
		e.SetTTL(key, deadline.Sub(now))
	} else if ok {
		e.Del(key)
		delete(e.deadlines, key)
	}
}

// keysOf knows the commands that this package sends.
func keysOf(command string, args []string) []string {
	switch command {
	case "DEL", "UNLINK":
		return args
	case "GET", "SET", "PTTL", "PEXPIRE", "HSET", "HMGET", "HGETALL":
		return args[:min(1, len(args))]
	case "EVAL", "EVALSHA":
		if len(args) > 2 {
			n, _ := strconv.Atoi(args[1]) // miniredis refuses a bad one
			return args[2:][:max(0, min(n, len(args)-2))]
		}
	}
	return nil
}
