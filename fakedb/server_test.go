package fakedb

import (
	"errors"
	"slices"
	"testing"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

const ms = time.Millisecond

type reports []Report

func (r *reports) QuerySent(bool, bool, uint64) Receiver { return r }
func (r *reports) Pooled(time.Duration)                  {}
func (r *reports) Committed(Commit)                      {}
func (r *reports) QueryEnded(report Report)              { *r = append(*r, report) }

// A call is one query: when it is sent, and what came of it.
type call struct {
	at, deadline time.Duration
	write        bool

	endedAt time.Duration
	version uint64
	err     error
}

// play sends the calls for one row to a database that takes 10 ms a query.
func play(t *testing.T, workers, queue int, calls ...*call) (*Server, reports) {
	t.Helper()
	k, service := sim.New(), sim.Latency{Fixed: 10 * ms}
	config := Config{Workers: workers, Queue: queue, Query: service, Write: service, SlowQuery: 15 * ms}
	s := New(k, config, Schema{Rows: 1, Size: func(strategies.Key) uint32 { return 100 }}, 1)
	var heard reports
	for _, c := range calls {
		k.Go(func(p *sim.Proc) {
			if _ = p.Sleep(c.at); c.deadline > 0 {
				p.SetDeadline(c.deadline)
			}
			var row strategies.Entry
			var err error
			if client := s.NewClient(p, &heard); c.write {
				row, _, err = client.Write(strategies.Write{ID: 1, Op: strategies.OpUpdate})
			} else {
				row, err = client.Read(strategies.Key{ID: 1}, false)
			}
			c.endedAt, c.version, c.err = k.Now(), row.Version, err
		})
	}
	if err := k.Run(); err != nil {
		t.Fatal(err)
	}
	return s, heard
}

func TestAReadSeesTheStartOfItsServiceAndAWriteCommitsAtTheEnd(t *testing.T) {
	write, during, after := &call{write: true}, &call{at: 9 * ms}, &call{at: 11 * ms}
	play(t, 3, 0, write, during, after)
	if write.version != 2 || during.version != 1 || during.endedAt != 19*ms || after.version != 2 {
		t.Errorf("write %+v, during %+v, after %+v", write, during, after)
	}
}

func TestQueriesWaitInOrderAndAFullQueueRefuses(t *testing.T) {
	calls := []*call{{write: true}, {at: ms}, {at: 2 * ms}, {at: 3 * ms}}
	s, heard := play(t, 1, 2, calls...)
	if calls[1].endedAt != 20*ms || calls[1].version != 2 || calls[2].endedAt != 30*ms {
		t.Errorf("the queued reads: %+v, %+v", calls[1], calls[2])
	}
	if !errors.Is(calls[3].err, strategies.ErrRejected) || calls[3].endedAt != 3*ms {
		t.Errorf("the fourth: %+v", calls[3])
	}
	if want := (reports{{Refused: true}, {}, {Slow: true}, {Slow: true}}); !slices.Equal(heard, want) {
		t.Errorf("reports: %+v", heard)
	}
	if got, want := s.TakeUsage(), (Usage{Reads: 3, Writes: 1, Busy: [2]float64{30e6}, Available: [2]float64{30e6}, QueuePeak: 2}); got != want {
		t.Errorf("usage: %+v", got)
	}
}

func TestAcceptedWorkIsDoneThoughItsCallerHasGone(t *testing.T) {
	write, read, patient := &call{write: true, deadline: 5 * ms}, &call{at: ms, deadline: 5 * ms}, &call{at: 6 * ms}
	s, heard := play(t, 1, 5, write, read, patient)
	if !errors.Is(write.err, sim.ErrDeadline) || write.endedAt != 5*ms || patient.endedAt != 30*ms || patient.version != 2 {
		t.Errorf("write %+v, patient %+v", write, patient)
	}
	if want := (reports{{Wasted: true}, {Wasted: true, Slow: true}, {Slow: true}}); !slices.Equal(heard, want) || s.queries.InUse() != 0 {
		t.Errorf("reports: %+v, with %d queries not recycled", heard, s.queries.InUse())
	}
}
