// Package fakedb models a database: versioned rows behind a bounded queue and a
// fixed number of workers, with transactions, a change log and a replica. Its
// Client is the strategies.Database port.
package fakedb

import (
	"iter"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// Config is an experiment's [db] table.
type Config struct {
	Workers        int           `key:"workers" min:"1" max:"1e6" help:"queries served at once"`
	Queue          int           `key:"queue" max:"1e7" help:"queries that may wait; further ones are refused"`
	Network        sim.Latency   `key:"network" help:"one way, between app and database"`
	Query          sim.Latency   `key:"query" help:"a worker's time for a read"`
	Write          sim.Latency   `key:"write" follows:"query" help:"a worker's time for a write; by default as query"`
	Commit         sim.Latency   `key:"commit" help:"its time for the COMMIT of a transaction that held other steps"`
	WriteFailures  float64       `key:"write_failures" max:"1" help:"the share of writes that fail at their commit"`
	ReplicaLag     time.Duration `key:"replica_lag" max:"1h" help:"above zero, loads go to a replica that is this far behind"`
	ReplicaWorkers int           `key:"replica_workers" follows:"workers" min:"1" max:"1e6" help:"of the replica, which has a queue of its own; by default as workers"`
	SlowQuery      time.Duration `key:"slow_query" help:"a query that takes longer, queueing included, counts as slow"`
}

// DefaultConfig returns a database good for about 27,000 queries a second.
func DefaultConfig() Config {
	query := sim.Latency{P50: 2 * time.Millisecond, P99: 8 * time.Millisecond}
	return Config{
		Workers: 64, Queue: 2000, Query: query, Write: query, Commit: sim.Latency{Fixed: time.Millisecond},
		ReplicaWorkers: 64, SlowQuery: 100 * time.Millisecond,
	}
}

// A Fault is what is wrong with the database. The zero value is nothing.
type Fault struct {
	// Down fails new queries, and Stalled lets them queue but starts none.
	Down, Stalled bool
	// Slowdown, unless zero, multiplies service times.
	Slowdown float64
	// Lag, if greater than the configured one, is the replica's.
	Lag time.Duration
}

// Usage is what the database did over some time.
type Usage struct {
	Reads, Writes int64 // offered, refused ones too
	// Busy and Available are nanoseconds summed over the workers: of the primary, then of the replica.
	Busy, Available [2]float64
	QueuePeak       int64
}

// A Server is the database.
type Server struct {
	// OnCommit, if set, is the change log: it hears of each commit, in order.
	OnCommit func(Commit)
	// Watch, if set, hears as each read of a row, and each transaction, is served.
	Watch func(Receiver, Served)
	// UsesReplica sends loads to the replica even while it has no lag.
	UsesReplica bool
	// MaxRecords caps each strategies.Table.
	MaxRecords int

	kernel                       *sim.Kernel
	config                       Config
	fault                        Fault
	network, read, write, commit sim.Sampler
	chance                       *sim.Stream

	Data
	tables  tables
	queries sim.Pool[query]
	nodes   [2]node // the primary, then the replica
	usage   Usage
}

// A node is one machine's workers and queue.
type node struct {
	workers, busy int
	waiting       sim.Queue[*query]
	countedTo     time.Duration
}

// New returns a database with the schema's rows.
func New(k *sim.Kernel, config Config, schema Schema, seed int64) *Server {
	s := &Server{
		UsesReplica: config.ReplicaLag > 0, MaxRecords: 1 << 30,
		kernel: k, config: config, Data: newData(schema), tables: tables{},
		network: config.Network.Sampler(sim.NewStream(seed, "db network")),
		read:    config.Query.Sampler(sim.NewStream(seed, "db reads")),
		write:   config.Write.Sampler(sim.NewStream(seed, "db writes")),
		commit:  config.Commit.Sampler(sim.NewStream(seed, "db commits")),
		chance:  sim.NewStream(seed, "db failures"),
		nodes:   [2]node{{workers: config.Workers}, {workers: config.ReplicaWorkers}},
	}
	s.queries.New = s.newQuery
	return s
}

// SetFault changes what is wrong with the database.
func (s *Server) SetFault(f Fault) {
	s.catchUp()
	s.fault = f
	for node := range s.nodes {
		s.dispatch(node)
	}
}

// catchUp applies the commits that the replica has by now.
func (s *Server) catchUp() { s.replicate(s.kernel.Now() - max(s.config.ReplicaLag, s.fault.Lag)) }

// TakeUsage returns the usage since it was last called.
func (s *Server) TakeUsage() Usage {
	s.addBusy(0, 0)
	s.addBusy(1, 0)
	usage := s.usage
	s.usage = Usage{QueuePeak: int64(max(s.nodes[0].waiting.Len(), s.nodes[1].waiting.Len()))}
	return usage
}

func (s *Server) addBusy(node, workers int) {
	n, now := &s.nodes[node], s.kernel.Now()
	s.usage.Busy[node] += float64(n.busy) * float64(now-n.countedTo)
	s.usage.Available[node] += float64(n.workers) * float64(now-n.countedTo)
	n.busy, n.countedTo = n.busy+workers, now
}

// Holds yields the old versions that may yet be read: those in queries, tables and the replica.
func (s *Server) Holds() iter.Seq2[strategies.Key, strategies.Entry] {
	return func(yield func(strategies.Key, strategies.Entry) bool) {
		more := true
		hold := func(k strategies.Key, e strategies.Entry) { more = more && yield(k, e) }
		for _, q := range s.queries.All() {
			hold(q.key, q.row)
		}
		for _, t := range s.tables {
			for i := range t.records.Len() {
				hold(t.records.At(i).Key, t.records.At(i).Entry)
			}
		}
		for i := range s.unreplicated.Len() {
			c := s.unreplicated.At(i)
			hold(strategies.Key{ID: c.ID}, strategies.Entry{Version: c.Row.Version - 1})
			hold(strategies.Key{ID: c.Page, Space: strategies.SpacePage}, strategies.Entry{Version: c.PageVersion - 1})
		}
	}
}
