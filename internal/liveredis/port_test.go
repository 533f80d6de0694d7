package liveredis

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/cachelab/internal/redistest"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

func TestNamesAndNoticesComeBackAsTheyWent(t *testing.T) {
	n, r := names{"cachelab:run:1:", []string{"{0}", "{7}"}}, rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		key := strategies.Key{ID: pick[int64](r, -1, 1, math.MaxInt64), Space: strategies.Space(r.UintN(256)), Copy: pick[uint8](r, 0, 1, 255), Part: pick[uint8](r, 0, 3)}
		if got, ok := n.parse(n.of(key)); got != key || !ok {
			t.Fatalf("%s is read as %v, not %v", n.of(key), got, key)
		}
		notice := strategies.Notice{Channel: "two words", Key: key, Op: strategies.OpDelete, At: -time.Hour}
		if got, ok := decodeNotice(encodeNotice(notice)); got != notice || !ok {
			t.Fatalf("%v is read as %v", notice, got)
		}
	}
	if _, ours := n.parse("cachelab:run:2:row:1"); ours {
		t.Error("another cell's key is taken for this one's")
	}
}

func TestALostFilterIsNeverTakenForAnEmptyOne(t *testing.T) {
	s := connect(t, Options{URL: withModule(t)})
	for lost := range 2 {
		p := s.newPort(time.Minute)
		_, _ = p.FilterBegin(strategies.FilterKey, strategies.FilterShape{Capacity: 10, ErrorRate: 0.01}, 1, time.Minute)
		_, _ = p.FilterFill(strategies.FilterKey, 1, []int64{5}, true, time.Minute)
		before, _ := p.FilterHas(strategies.FilterKey, 5)
		evicted := s.client.Del(t.Context(), p.all(strategies.FilterKey)[lost]).Val()
		if after, err := p.FilterHas(strategies.FilterKey, 5); before != strategies.MaybePresent || evicted != 1 || after != strategies.NoFilter {
			t.Errorf("without key %d it answers %v, after %v: %v", lost, after, before, err)
		}
	}
}

func TestABigPlainFilterAnswersAsTheModelsDoes(t *testing.T) {
	const rows = 60_000 // its fields take several commands
	s := connect(t, Options{URL: standalone(t), PlainFilters: true})
	for _, cuckoo := range []bool{false, true} {
		p, shape := s.newPort(time.Minute), strategies.FilterShape{Capacity: rows, ErrorRate: 0.01, Cuckoo: cuckoo}
		model, ids := shape.New(), make([]int64, rows)
		for i := range ids {
			ids[i] = int64(i)
			model.Add(ids[i])
		}
		_, _ = p.FilterBegin(strategies.FilterKey, shape, 1, time.Minute)
		_, _ = p.FilterFill(strategies.FilterKey, 1, ids, true, time.Minute)
		for id := int64(0); id < 2*rows; id += 50 {
			if got, err := p.FilterHas(strategies.FilterKey, id); got != strategies.Ask(model, id) {
				t.Fatalf("%+v: id %d gets %v: %v", shape, id, got, err)
			}
		}
	}
}

func TestAFullServerRefusesFillsAndStillInvalidates(t *testing.T) {
	for _, functions := range []bool{false, true} {
		server, _ := redistest.Start(t, "maxmemory-policy noeviction")
		p, key := connect(t, Options{URL: server.URL, Functions: functions}).newPort(time.Minute), strategies.Key{ID: 1}
		_, _ = p.Put(key, trialPut)
		server.Do("CONFIG", "SET", "maxmemory", "1")
		_, plain := p.Put(key, trialPut)
		_, _, scripted := p.Claim(key, trialPut.Entry, 1, time.Minute)
		if !errors.Is(plain, strategies.ErrOutOfMemory) || !errors.Is(scripted, strategies.ErrOutOfMemory) {
			t.Errorf("functions %v: a SET gives %v, and a claim %v", functions, plain, scripted)
		}
		if found, err := p.Drop(key, strategies.Drop{Hold: time.Minute}); !found || err != nil || p.trouble.first != nil {
			t.Errorf("functions %v: a drop gives %v and %v, with the trouble %v", functions, found, err, p.trouble.first)
		}
	}
}

func TestARewindBringsBackEntriesTokensAndFilters(t *testing.T) {
	p := connect(t, Options{URL: Embedded}).newPort(time.Minute)
	deleted, added, lock := strategies.Key{ID: 1}, strategies.Key{ID: 2}, strategies.Key{ID: 1, Space: strategies.SpaceLock}
	_, _ = p.Put(deleted, trialPut)
	_, _ = p.Lock(lock, 1, time.Minute)
	_, _ = p.FilterBegin(strategies.FilterKey, strategies.FilterShape{Capacity: 100, ErrorRate: 0.001}, 1, time.Minute)
	_, _ = p.FilterFill(strategies.FilterKey, 1, []int64{1}, true, time.Minute)

	r := p.rewinds.begin(func(strategies.Key) bool { return true })
	_, _ = p.Drop(deleted, strategies.Drop{})
	_, _ = p.Put(added, trialPut)
	p.Release(lock, 1)
	_, _ = p.FilterEdit(strategies.FilterKey, strategies.FilterEdit{Op: strategies.OpInsert, ID: 2})
	p.rewinds.end(r)
	err := p.restore(r)

	back, _ := p.Get(deleted)
	gone, _ := p.Get(added)
	free, _ := p.Lock(lock, 2, time.Minute)
	old, _ := p.FilterHas(strategies.FilterKey, 1)
	lost, _ := p.FilterHas(strategies.FilterKey, 2)
	if err != nil || back != trialPut.Entry || gone.Has || free || old != strategies.MaybePresent || lost != strategies.Absent {
		t.Error(err, back, gone, free, old, lost)
	}
}

func TestTwoTripsOneWayMakeTheRoundTrip(t *testing.T) {
	const p50, p99, draws = 120 * time.Microsecond, 900 * time.Microsecond, 200_000
	sampler := oneWay(p50, p99).Sampler(sim.NewStream(5, "test"))
	var overMedian, overTail float64
	for range draws {
		if trip := sampler.Draw() + sampler.Draw(); trip > p99 {
			overMedian, overTail = overMedian+1, overTail+1
		} else if trip > p50 {
			overMedian++
		}
	}
	// The fit has 20,000 draws, of which 200 ± 14 are in the tail.
	if math.Abs(overMedian/draws-0.5) > 0.015 || math.Abs(overTail/draws-0.01) > 0.0025 {
		t.Errorf("%v are over the median, and %v over p99", overMedian/draws, overTail/draws)
	}
}
