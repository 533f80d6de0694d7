// Package fakedb models a database: versioned rows behind a bounded queue and a
// fixed number of workers. Its Client is the strategies.Database port.
package fakedb

import (
	"fmt"
	"iter"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// Config is an experiment's [db] table.
type Config struct {
	Workers   int           `key:"workers" min:"1" max:"1e6" help:"queries served at once"`
	Queue     int           `key:"queue" max:"1e7" help:"queries that may wait; further ones are refused"`
	Network   sim.Latency   `key:"network" help:"one way, between app and database"`
	Query     sim.Latency   `key:"query" help:"a worker's time for a read"`
	Write     sim.Latency   `key:"write" follows:"query" help:"a worker's time for a write; by default as query"`
	SlowQuery time.Duration `key:"slow_query" help:"a query that takes longer, queueing included, counts as slow"`
}

// DefaultConfig returns a database good for about 27,000 queries a second.
func DefaultConfig() Config {
	query := sim.Latency{P50: 2 * time.Millisecond, P99: 8 * time.Millisecond}
	return Config{Workers: 64, Queue: 2000, Query: query, Write: query, SlowQuery: 100 * time.Millisecond}
}

// FirstVersion is every row's version at the start. Zero stands for no row.
const FirstVersion = 1

// Usage is what the database did over some time.
type Usage struct {
	Reads, Writes   int64   // offered, refused ones too
	Busy, Available float64 // nanoseconds, summed over the workers
	QueuePeak       int64
}

// A Commit is a change to a row.
type Commit struct {
	ID      int64
	Version uint64
	// Orphan is set if the writer had stopped waiting.
	Orphan bool
}

var errQueueFull = fmt.Errorf("the database's queue is full: %w", strategies.ErrRejected)

// A Server is the database.
type Server struct {
	// OnCommit, if set, hears of each commit, in order.
	OnCommit func(Commit)

	kernel               *sim.Kernel
	config               Config
	network, read, write sim.Sampler
	valueSize            uint32
	commits              []uint64 // by row, from id 1

	queries sim.Pool[query]
	waiting sim.Queue[*query]
	busy    int

	usage     Usage
	countedTo time.Duration
}

// New returns a database with the rows 1 to rows.
func New(k *sim.Kernel, config Config, rows int64, valueSize uint32, seed int64) *Server {
	s := &Server{
		kernel: k, config: config, valueSize: valueSize, commits: make([]uint64, rows),
		network: config.Network.Sampler(sim.NewStream(seed, "db network")),
		read:    config.Query.Sampler(sim.NewStream(seed, "db reads")),
		write:   config.Write.Sampler(sim.NewStream(seed, "db writes")),
	}
	s.queries.New = s.newQuery
	return s
}

func (s *Server) exists(id int64) bool { return uint64(id-1) < uint64(len(s.commits)) }

// Row returns a row as it is now, at no cost. Strategies can't reach it.
func (s *Server) Row(id int64) strategies.Entry {
	if !s.exists(id) {
		return strategies.Entry{Has: true, Null: true}
	}
	return strategies.Entry{Has: true, Version: FirstVersion + s.commits[id-1], Size: s.valueSize}
}

// Bump raises a row's version at no cost, and returns the row.
func (s *Server) Bump(id int64) strategies.Entry {
	if s.exists(id) {
		s.commits[id-1]++
	}
	return s.Row(id)
}

// TakeUsage returns the usage since it was last called.
func (s *Server) TakeUsage() Usage {
	s.setBusy(s.busy)
	usage := s.usage
	s.usage = Usage{QueuePeak: int64(s.waiting.Len())}
	return usage
}

func (s *Server) setBusy(workers int) {
	now := s.kernel.Now()
	s.usage.Busy += float64(s.busy) * float64(now-s.countedTo)
	s.usage.Available += float64(s.config.Workers) * float64(now-s.countedTo)
	s.busy, s.countedTo = workers, now
}

// InTransit yields the rows that queries have read, and some that they had.
func (s *Server) InTransit() iter.Seq2[strategies.Key, strategies.Entry] {
	return func(yield func(strategies.Key, strategies.Entry) bool) {
		for _, q := range s.queries.All() {
			if !yield(strategies.Key{ID: q.id}, q.row) {
				return
			}
		}
	}
}

// Touch brings the rows into the processor's cache. Its result means nothing.
func (s *Server) Touch(ids []int64) (sum uint64) {
	for _, id := range ids {
		if s.exists(id) {
			sum += s.commits[id-1]
		}
	}
	return sum
}
