package liveredis

import (
	"math"
	"testing"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/redistest"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

func TestAnUploadThatStartsAgainInvalidatesNothing(t *testing.T) {
	const rows = 30_000
	server, _ := redistest.Start(t)
	s := connect(t, Options{URL: server.URL})
	s.uploadRate = math.Inf(1) // so that the first try has no time
	cell, err := s.NewCell(t.Context(), Demand{Notices: true, Tracking: true, Instances: 1, Shards: 1, MaxInFlight: 10})
	if err != nil {
		t.Fatal(err)
	}
	k, last := sim.New(), strategies.Key{ID: rows}
	model := fakeredis.New(k, fakeredis.Config{Shards: 1}, rows, 1)
	var heard []strategies.Key
	model.Subscribers, model.Deliver = 1, func(_ int, n strategies.Notice) {
		heard = append(heard, n.Key)
		k.Stop(nil)
	}
	for id := range int64(rows) {
		model.Preload(strategies.Key{ID: id + 1}, trialPut, 0, 0, 0)
		model.Track(strategies.Key{ID: id + 1}, 0)
	}
	cell.Start(k, model, func() bool { return false })
	k.At(0, func() { _, _ = cell.port.Drop(last, strategies.Drop{}) })
	k.At(time.Minute, func() {})
	err = k.Run()
	if report := cell.Close(); err != nil || len(report.Troubles) > 0 || len(heard) != 1 || heard[0] != last {
		t.Errorf("it heard first of %v: %v, %v", heard, err, report.Troubles)
	}
}

func TestKeysThatCouldNotBeRemovedGoLater(t *testing.T) {
	server, _ := redistest.Start(t)
	s := connect(t, Options{URL: server.URL})
	cell, err := s.NewCell(t.Context(), Demand{Shards: 1})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = cell.port.Put(strategies.Key{ID: 1}, trialPut)
	server.Do("ACL", "SETUSER", "default", "-unlink")
	report := cell.Close()
	server.Do("ACL", "SETUSER", "default", "+unlink")
	if err := s.Close(); err != nil || report.Leftovers == "" || server.Client.DBSize(t.Context()).Val() != 0 {
		t.Error(err, report)
	}
}
