package fakedb

import "example.com/cachelab/strategies"

// Rows is a database with no workers and no clock, for a caller that orders the queries itself.
type Rows struct {
	Data
	// UsesReplica keeps a replica, which has a commit only after Replicate.
	UsesReplica bool
	tables      tables
}

// NewRows returns the schema's rows.
func NewRows(schema Schema) *Rows { return &Rows{Data: newData(schema), tables: tables{}} }

// Read is strategies.Database's.
func (r *Rows) Read(key strategies.Key, primary bool) strategies.Entry {
	if primary {
		return r.Current(key)
	}
	return r.onReplica(key)
}

// Write commits, with any message for a table.
func (r *Rows) Write(w strategies.Write) (Commit, error) {
	c, err := r.apply(w, 0, r.UsesReplica)
	if c.Committed && w.Table != "" {
		r.tables.named(w.Table).add(c.Message())
	}
	return c, err
}

// Oldest is strategies.Database's.
func (r *Rows) Oldest(t strategies.Table, limit int) []strategies.Message {
	if r.tables[t] == nil {
		return nil
	}
	return r.tables[t].appendOldest(nil, limit)
}

// Replace is strategies.Database's.
func (r *Rows) Replace(t strategies.Table, upTo uint64, add []strategies.Message) {
	r.tables.named(t).removeUpTo(upTo)
	for _, m := range add {
		r.tables[t].add(m)
	}
}

// Lag counts the commits that the replica lacks.
func (r *Rows) Lag() int { return r.unreplicated.Len() }

// Replicate gives the replica the oldest of them.
func (r *Rows) Replicate() { r.replica.advance(r.unreplicated.Pop()) }
