package fakeredis

import (
	"container/list"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

const ms = time.Millisecond

type deaf struct{}

func (deaf) MaySend() error                    { return nil }
func (deaf) CommandEnded(time.Duration, error) {}
func (deaf) Overflowed()                       {}

// A session is a client with methods that fail the test on an error.
type session struct {
	*Client
	t *testing.T
}

func instant() Config { return Config{Shards: 1, Eviction: "exact-lru"} }

// talk runs each script as a process, against one server of 1,000 rows.
func talk(t *testing.T, config Config, scripts ...func(session)) {
	t.Helper()
	k, finished := sim.New(), 0
	s := New(k, config, 1000, 1)
	for _, script := range scripts {
		k.Go(func(p *sim.Proc) {
			script(session{s.NewClient(p, deaf{}), t})
			finished++
		})
	}
	if err := k.Run(); err != nil || finished != len(scripts) {
		t.Fatalf("%d scripts finished: %v", finished, err)
	}
}

func row(id int64) strategies.Key { return strategies.Key{ID: id} }

func value(version uint64) strategies.Entry {
	return strategies.Entry{Has: true, Version: version, Size: 100}
}

func (s session) check(err error) {
	if err != nil {
		s.t.Errorf("at %v: %v", s.now(), err)
	}
}

func (s session) now() time.Duration { return s.server.kernel.Now() }

func (s session) sleepUntil(at time.Duration) { s.check(s.proc.Sleep(at - s.now())) }

func (s session) version(key strategies.Key) uint64 {
	entry, err := s.Get(key)
	s.check(err)
	return entry.Version
}

func (s session) put(key strategies.Key, version uint64, ttl time.Duration, token strategies.Token) bool {
	stored, err := s.Put(key, strategies.Put{Entry: value(version), TTL: ttl, IfToken: token})
	s.check(err)
	return stored
}

func (s session) drop(key strategies.Key, drop strategies.Drop) bool {
	found, err := s.Drop(key, drop)
	s.check(err)
	return found
}

func (s session) claim(seen strategies.Entry, token strategies.Token) strategies.Claim {
	claim, _, err := s.Claim(row(1), seen, token, 100*ms)
	s.check(err)
	return claim
}

func (s session) expect(what string, holds bool) {
	if !holds {
		s.t.Errorf("at %v, expected that %s", s.now(), what)
	}
}

func TestAKeyLivesThroughItsDeadlineMillisecond(t *testing.T) {
	talk(t, instant(), func(s session) {
		s.sleepUntil(ms / 2)
		s.put(row(1), 1, 10*ms, 0)
		s.put(row(2), 1, 10*ms, 0)
		s.put(row(2), 2, 0, 0)
		s.sleepUntil(11*ms - 1)
		s.expect("it is alive", s.version(row(1)) == 1)
		s.sleepUntil(11 * ms)
		s.expect("it is gone", s.version(row(1)) == 0)
		s.expect("a plain SET cleared the TTL", s.version(row(2)) == 2)
		s.expect("one key expired", s.server.TakeUsage().Expired == 1)
	})
}

func TestLeaseTokens(t *testing.T) {
	var none strategies.Entry
	talk(t, instant(), func(s session) {
		s.expect("the first claim is granted", s.claim(none, 1) == strategies.Granted)
		s.expect("the second finds it taken", s.claim(none, 2) == strategies.Taken)
		s.expect("a token is no value", s.version(row(1)) == 0)
		s.expect("another's token stores nothing", !s.put(row(1), 1, 0, 2))
		s.Release(row(1), 2)
		s.expect("another can't release it", s.claim(none, 2) == strategies.Taken)
		s.drop(row(1), strategies.Drop{})
		s.expect("a delete voids it", !s.put(row(1), 1, 0, 1))

		s.claim(none, 3)
		s.sleepUntil(101 * ms)
		s.expect("it expires", !s.put(row(1), 1, 0, 3) && s.claim(none, 4) == strategies.Granted)
		s.expect("it stores once", s.put(row(1), 1, 20*ms, 4) && !s.put(row(1), 2, 0, 4))
		s.expect("a reader who missed is given the new entry", s.claim(none, 5) == strategies.Changed)

		s.expect("a refresh can claim the entry it saw", s.claim(value(1), 6) == strategies.Granted && s.version(row(1)) == 1)
		s.sleepUntil(130 * ms)
		s.expect("the entry expires under the token", s.version(row(1)) == 0 && s.put(row(1), 2, 0, 6))

		s.claim(value(2), 7)
		s.drop(row(1), strategies.Drop{Keep: true})
		s.expect("a mark voids the token and keeps the value", !s.put(row(1), 3, 0, 7) && s.version(row(1)) == 2)
		s.expect("a marked entry doesn't answer a claim", s.claim(none, 8) == strategies.Granted)
	})
}

func TestCommandsQueueForOneThreadAndPayForTheirBytes(t *testing.T) {
	config := Config{Shards: 1, Network: sim.Latency{Fixed: ms}, Service: 2 * ms, Bandwidth: 8e6} // a microsecond a byte
	const cost = 2*ms + (commandBytes+replyBytes+100)*time.Microsecond
	var ends []time.Duration
	set := func(s session) { s.put(row(1), 1, 0, 0); ends = append(ends, s.now()) }
	talk(t, config, set, set, set, func(s session) {
		s.sleepUntil(4 * ms)
		s.expect("only work already done is reported", s.server.TakeUsage().Busy[0] == 3*ms)
		s.sleepUntil(time.Second)
		s.expect("the rest is reported later", s.server.TakeUsage().Busy[0] == 3*cost-3*ms)
	})
	if want := []time.Duration{2*ms + cost, 2*ms + 2*cost, 2*ms + 3*cost}; !slices.Equal(ends, want) || config.GetCost(100) != cost {
		t.Errorf("replies at %v, want %v", ends, want)
	}
}

func TestAfterATimeoutOnlyWhatWasSentAndReleasesReachTheServer(t *testing.T) {
	config := Config{Shards: 1, Network: sim.Latency{P50: 5 * ms, P99: 50 * ms}}
	var scripts []func(session)
	for id := range int64(50) {
		scripts = append(scripts, func(s session) {
			s.proc.SetDeadline(1)
			_, err := s.Lock(row(id).In(strategies.SpaceLock), 1, time.Hour)
			s.expect("the lock times out", errors.Is(err, sim.ErrDeadline) && s.now() == 1)
			s.Release(row(id).In(strategies.SpaceLock), 1)
			_, _ = s.Put(row(id), strategies.Put{Entry: value(1)})
		})
	}
	talk(t, config, append(scripts, func(s session) {
		s.sleepUntil(time.Minute)
		s.expect("each lock landed and was released, and no SET was sent", s.server.TakeUsage().Commands == 100 && s.server.store.memory == 0)
		s.expect("the commands were recycled", s.server.commands.InUse() == 0)
	})...)
}

func TestAKilledProcessReleasesNothing(t *testing.T) {
	key := row(1).In(strategies.SpaceLock)
	talk(t, instant(), func(s session) {
		s.proc.Owner = 1
		_, _ = s.Lock(key, 1, time.Hour)
		_ = s.proc.Sleep(time.Second)
		s.Release(key, 1)
	}, func(s session) {
		s.sleepUntil(ms)
		s.server.kernel.Kill(1)
		s.sleepUntil(time.Minute)
		locked, _ := s.Lock(key, 2, time.Hour)
		s.expect("the lock is still held", !locked)
	})
}

func TestExactLRUAgreesWithAList(t *testing.T) {
	config := instant()
	config.MaxKeys = 50
	talk(t, config, func(s session) {
		stream, order, places := sim.NewStream(1, "test"), list.New(), map[int64]*list.Element{}
		for range 20_000 {
			id := 950 + stream.Int64N(120) // some are rows, and some are not
			place, op := places[id], stream.IntN(10)
			switch {
			case op == 0:
				s.drop(row(id), strategies.Drop{})
			case op < 5:
				s.put(row(id), 1, 0, 0)
			default:
				s.expect("a GET agrees with the list", (s.version(row(id)) == 1) == (place != nil))
			}
			if place != nil {
				delete(places, order.Remove(place).(int64))
			}
			if op > 0 && (op < 5 || place != nil) {
				places[id] = order.PushBack(id)
			}
			if order.Len() > 50 {
				delete(places, order.Remove(order.Front()).(int64))
			}
		}
		s.expect("memory adds up", s.server.store.memory == int64(order.Len())*(keyBytes+100))
	})
}

func TestMaxMemoryEvictsAndAValueTooBigIsRefused(t *testing.T) {
	config := instant()
	config.MaxMemory = 10 * (keyBytes + 100)
	talk(t, config, func(s session) {
		for id := range int64(25) {
			s.put(row(id), 1, 0, 0)
		}
		usage := s.server.TakeUsage()
		s.expect("ten fit", usage.Evicted == 15 && usage.MemoryPeak == config.MaxMemory)
		_, err := s.Put(row(1), strategies.Put{Entry: strategies.Entry{Has: true, Size: 5000}})
		s.expect("the big value is refused", errors.Is(err, strategies.ErrOutOfMemory) && s.version(row(24)) == 1)
	})
}

func TestActiveExpiryReclaimsKeysThatNobodyReads(t *testing.T) {
	talk(t, instant(), func(s session) {
		s.server.StartActiveExpiry()
		for id := range int64(20_000) {
			s.sleepUntil(time.Duration(id) * ms)
			s.put(row(id), 1, time.Second, 0)
		}
		// 1,000 are alive. Redis 7.0.15, given the same commands, peaked at 1,464 keys.
		keys := s.server.TakeUsage().MemoryPeak / (keyBytes + 100)
		s.expect(fmt.Sprint(keys, " keys is within 10% of that"), math.Abs(float64(keys)/1464-1) < 0.1)
		s.server.StopActiveExpiry()
	})
}

func TestKeysSpreadEvenlyAndCopiesLandOnDifferentShards(t *testing.T) {
	const shards, rows = 6, 60_000
	s := New(sim.New(), Config{Shards: shards}, rows, 1)
	var counts [shards]float64
	for id := range int64(rows) {
		counts[s.ShardOf(row(id))]++
		seen := map[int]bool{}
		for i := range uint8(shards) {
			seen[s.ShardOf(strategies.Key{ID: id, Copy: i})] = true
		}
		if len(seen) != shards {
			t.Fatalf("row %d has copies on %d shards", id, len(seen))
		}
	}
	for _, n := range counts {
		if math.Abs(n-rows/shards) > 400 {
			t.Errorf("keys by shard: %v", counts)
		}
	}
}

func TestAFilterAnswersOnlyWhenItIsWhole(t *testing.T) {
	key, shape := strategies.Key{Space: strategies.SpaceFilter}, strategies.FilterShape{Capacity: 100, ErrorRate: 0.001}
	talk(t, instant(), func(s session) {
		ask := func(id int64) strategies.Membership { answer, _ := s.FilterHas(key, id); return answer }
		begin := func(token strategies.Token) bool { ok, _ := s.FilterBegin(key, shape, token, time.Second); return ok }
		fill := func(token strategies.Token, id int64, last bool) bool {
			ok, _ := s.FilterFill(key, token, []int64{id}, last, time.Second)
			return ok
		}
		s.expect("one builder wins", ask(1) == strategies.NoFilter && begin(1) && !begin(2))
		s.expect("it is unfinished", fill(1, 1, false) && ask(2) == strategies.Unfinished)
		s.server.Flush(0, 1)
		s.expect("a builder whose filter was flushed can't finish another's", begin(2) && !fill(1, 2, true))
		s.expect("the new builder can", fill(2, 1, false) && fill(2, 2, true))
		s.sleepUntil(time.Hour)
		s.expect("it answers for good", ask(1) == strategies.MaybePresent && ask(3) == strategies.Absent)
	})
}

func TestAScriptCostsItsOwnServiceTime(t *testing.T) {
	talk(t, Config{Shards: 1, Service: ms, ScriptService: 10 * ms}, func(s session) {
		s.put(row(1), 1, 0, 0)
		s.version(row(1))
		s.put(row(1), 2, 0, 7)
		s.Release(row(1), 7)
		if s.now() != 22*ms {
			t.Errorf("two commands and two scripts took %v", s.now())
		}
	})
}
