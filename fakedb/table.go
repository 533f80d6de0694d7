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

type tables map[strategies.Table]*table

func (all tables) named(name strategies.Table) *table {
	if all[name] == nil {
		all[name] = new(table)
	}
	return all[name]
}

func (t *table) add(m strategies.Message) {
	t.lastSeq++
	m.Seq = t.lastSeq
	t.records.Push(m)
}

func (t *table) appendOldest(to []strategies.Message, limit int) []strategies.Message {
	for i := range min(limit, t.records.Len()) {
		to = append(to, t.records.At(i))
	}
	return to
}

func (t *table) removeUpTo(seq uint64) {
	for t.records.Len() > 0 && t.records.Front().Seq <= seq {
		t.records.Pop()
	}
}

// record reports false if the table is full.
func (s *Server) record(name strategies.Table, m strategies.Message) bool {
	t := s.tables.named(name)
	if t.records.Len() >= s.MaxRecords {
		return false
	}
	t.add(m)
	return true
}

// Records counts the messages in all tables.
func (s *Server) Records() (n int) {
	for _, t := range s.tables {
		n += t.records.Len()
	}
	return n
}
