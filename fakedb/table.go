package fakedb

import (
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A table is a strategies.Table: an outbox, or a list of things to retry.
type table struct {
	records sim.Queue[strategies.Message]
	lastSeq uint64
}

func (s *Server) table(name strategies.Table) *table {
	if s.tables[name] == nil {
		s.tables[name] = new(table)
	}
	return s.tables[name]
}

// record reports false if the table is full.
func (s *Server) record(name strategies.Table, m strategies.Message) bool {
	t := s.table(name)
	if t.records.Len() >= s.MaxRecords {
		return false
	}
	t.lastSeq++
	m.Seq = t.lastSeq
	t.records.Push(m)
	return true
}

// Records counts the messages in all tables.
func (s *Server) Records() (n int) {
	for _, t := range s.tables {
		n += t.records.Len()
	}
	return n
}
