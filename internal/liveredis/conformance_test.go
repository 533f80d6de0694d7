package liveredis

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/redistest"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// The suite sends seeded random commands to fakeredis and to a server, and wants the same replies.
// docs/live.md lists the known differences, which these sequences stay clear of.

// A command returns its reply, written out. One with a short TTL is followed by a sleep
// in which that runs out, so that no reply depends on how fast the machine is.
type command struct {
	text   string
	send   func(strategies.Cache) string
	sleeps bool
}

const (
	shortTTL = 2 * time.Millisecond
	longTTL  = time.Hour
	sleep    = 4 * shortTTL
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomEntry(r *rand.Rand) strategies.Entry {
	e := strategies.Entry{Has: true, Version: pick[uint64](r, 1, 2, 10, strategies.FirstDraft+1)}
	if e.Null = r.IntN(6) == 0; !e.Null {
		e.Size = pick[uint32](r, 1, 2000)
	}
	if r.IntN(8) == 0 {
		e.FreshUntil, e.LoadTime = pick(r, -time.Second, 700*time.Hour+1), 2034567
	}
	return e
}

func describe[T any](name string, arguments T, send func(strategies.Cache) string) command {
	return command{text: fmt.Sprintf("%s %+v", name, arguments), send: send}
}

func randomEntryCommand(r *rand.Rand, seen map[strategies.Key]strategies.Entry) command {
	key := pick(r, strategies.Key{ID: 1}, strategies.Key{ID: 1}, strategies.Key{ID: 1, Copy: 1, Part: 2}, strategies.Key{ID: -3, Space: strategies.SpacePage + strategies.Spaces})
	token, ttl := pick[strategies.Token](r, 1, 1<<63+5, 1<<63+6), pick(r, 0, longTTL, longTTL, longTTL, shortTTL)
	tokenKey := pick(r, key, key, strategies.Key{ID: 1, Space: strategies.SpaceLock})
	type arguments struct {
		strategies.Key
		strategies.Token
		TTL time.Duration
	}
	var c command
	switch r.IntN(12) {
	case 0, 1, 2:
		return describe("Get", key, func(to strategies.Cache) string {
			entry, err := to.Get(key)
			return fmt.Sprintf("%+v %v", entry, err)
		})
	case 3, 4, 5:
		put := strategies.Put{Entry: randomEntry(r), TTL: ttl, IfToken: pick(r, 0, 0, token), IfVersion: pick(r, 0, 0, 0, randomEntry(r).Version), IfNewer: r.IntN(3) == 0}
		seen[key] = put.Entry
		c = describe(fmt.Sprint("Put ", key), put, func(to strategies.Cache) string { return fmt.Sprint(to.Put(key, put)) })
	case 6:
		drop := strategies.Drop{Hold: pick(r, 0, 0, 0, ttl), Keep: r.IntN(2) == 0}
		c = describe(fmt.Sprint("Drop ", key), drop, func(to strategies.Cache) string { return fmt.Sprint(to.Drop(key, drop)) })
	case 7, 8:
		entry := pick(r, strategies.Entry{}, seen[key], seen[key])
		c = describe(fmt.Sprint("Claim seeing ", entry), arguments{key, token, ttl}, func(to strategies.Cache) string { return fmt.Sprint(to.Claim(key, entry, token, ttl)) })
	case 9:
		c = describe("Lock", arguments{tokenKey, token, ttl}, func(to strategies.Cache) string { return fmt.Sprint(to.Lock(tokenKey, token, ttl)) })
	case 10:
		c = describe("Expire", arguments{tokenKey, token, ttl}, func(to strategies.Cache) string { return fmt.Sprint(to.Expire(tokenKey, token, ttl)) })
	default:
		return describe("Release", arguments{tokenKey, token, 0}, func(to strategies.Cache) string {
			to.Release(tokenKey, token)
			return ""
		})
	}
	c.sleeps = ttl == shortTTL
	return c
}

func entryCommands(r *rand.Rand) (commands []command) {
	for seen := (map[strategies.Key]strategies.Entry{}); len(commands) < 250; {
		commands = append(commands, randomEntryCommand(r, seen))
	}
	return commands
}

// filterCommands asks of ids from 1 to 400, and adds at most 200. At an error rate of 0.2 many of the rest
// are false positives; a module's would be others than the model's, so there the rate must be tiny.
func filterCommands(r *rand.Rand, errorRate float64) (commands []command) {
	key, shape := strategies.FilterKey, strategies.FilterShape{Capacity: 2000, ErrorRate: errorRate, Cuckoo: r.IntN(2) == 0}
	if errorRate > 0.1 {
		shape.Capacity = 250
	}
	for added := int64(0); len(commands) < 150; {
		token, ttl, id := pick[strategies.Token](r, 1, 1, 1<<63+5), pick(r, longTTL, longTTL, longTTL, shortTTL), 1+r.Int64N(400)
		var c command
		switch kind := r.IntN(10); {
		case kind == 0:
			c = describe("FilterBegin", shape, func(to strategies.Cache) string { return fmt.Sprint(to.FilterBegin(key, shape, token, ttl)) })
			c.sleeps = ttl == shortTTL
		case kind <= 2 && added < 190:
			ids, last := make([]int64, r.IntN(10)), r.IntN(4) == 0
			for i := range ids {
				ids[i], added = 1+r.Int64N(400), added+1
			}
			c = describe(fmt.Sprint("FilterFill ", token, last), ids, func(to strategies.Cache) string { return fmt.Sprint(to.FilterFill(key, token, ids, last, ttl)) })
			c.sleeps = ttl == shortTTL
		case kind == 3 && added < 200:
			edit := strategies.FilterEdit{Op: strategies.OpInsert, ID: id, Filter: pick(r, 0, 0, token)}
			added++
			c = describe("FilterEdit", edit, func(to strategies.Cache) string { return fmt.Sprint(to.FilterEdit(key, edit)) })
		case kind == 4:
			// As a mechanism does, it deletes only a row that is there, from a finished filter.
			c = describe("insert, read and delete", id, func(to strategies.Cache) string {
				_, _ = to.FilterEdit(key, strategies.FilterEdit{Op: strategies.OpInsert, ID: id})
				builder, err := to.FilterEdit(key, strategies.FilterEdit{Op: strategies.OpRead})
				if builder != 0 {
					_, err = to.FilterEdit(key, strategies.FilterEdit{Op: strategies.OpDelete, ID: id, Filter: token})
				}
				return fmt.Sprint(builder, err)
			})
		case kind == 5:
			c = describe("Release", token, func(to strategies.Cache) string {
				to.Release(key, token)
				return ""
			})
		default:
			c = describe("FilterHas from", id, func(to strategies.Cache) (replies string) {
				for id := id; id < 400; id += 60 {
					replies += fmt.Sprintln(to.FilterHas(key, id))
				}
				return replies
			})
		}
		commands = append(commands, c)
	}
	return commands
}

func simulate(t *testing.T, commands []command) (replies []string) {
	k := sim.New()
	model := fakeredis.New(k, fakeredis.Config{Shards: 1}, 10, 1)
	k.Go(func(p *sim.Proc) {
		client := model.NewClient(p, nil)
		client.Instant = true
		for _, c := range commands {
			if replies = append(replies, c.send(client)); c.sleeps {
				_ = p.Sleep(sleep)
			}
		}
	})
	if err := k.Run(); err != nil {
		t.Fatal(err)
	}
	return replies
}

func conform(t *testing.T, s *Server, commands []command) {
	t.Helper()
	want := simulate(t, commands)
	p := s.newPort(2 * longTTL)
	for i, c := range commands {
		if got := c.send(p); got != want[i] {
			var history []string
			for j := max(0, i-12); j < i; j++ {
				history = append(history, commands[j].text+" → "+want[j])
			}
			t.Fatalf("after\n%s\ncommand %d, %s, gives\n%s\nand in the model\n%s", strings.Join(history, "\n"), i, c.text, got, want[i])
		}
		if c.sleeps {
			time.Sleep(sleep)
		}
	}
	if err := p.removeAll(); err != nil {
		t.Error(err)
	}
}

func connect(t testing.TB, o Options) *Server {
	t.Helper()
	s, err := Connect(t.Context(), o)
	if err == nil {
		t.Cleanup(func() { _ = s.Close() })
		err = s.Prepare(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func standalone(t testing.TB) string {
	s, _ := redistest.Start(t)
	return s.URL
}

func TestConformance(t *testing.T) {
	for name, options := range map[string]func(*testing.T) Options{
		"miniredis": func(*testing.T) Options { return Options{URL: Embedded} },
		"scripts":   func(t *testing.T) Options { return Options{URL: standalone(t)} },
		"functions": func(t *testing.T) Options { return Options{URL: standalone(t), Functions: true, PlainFilters: true} },
		"cluster":   func(t *testing.T) Options { return Options{URL: redistest.Cluster(t)[0].URL} },
		"module":    func(t *testing.T) Options { return Options{URL: withModule(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := connect(t, options(t))
			errorRate := 0.2
			if s.modules != (modules{}) {
				errorRate = leastModuleCuckoo
				t.Log("with BF.* and CF.*")
			}
			for seed := range uint64(8) {
				conform(t, s, entryCommands(rand.New(rand.NewPCG(seed, 1))))
				conform(t, s, filterCommands(rand.New(rand.NewPCG(seed, 2)), errorRate))
			}
			if left := s.client.DBSize(t.Context()); left.Val() != 0 || left.Err() != nil {
				t.Errorf("keys left: %v", left)
			}
		})
	}
}
