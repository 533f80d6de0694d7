package fakedb

import (
	"errors"
	"math"
	"slices"
	"time"

	"example.com/cachelab/internal/memory"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A Schema describes the rows.
type Schema struct {
	// Ids from 1 to Rows exist at the start, and those up to Rows+Spare can be inserted.
	Rows, Spare int64
	// GroupSize, unless zero, is the rows on each list page.
	GroupSize int64
	// Size gives the bytes of a row, a part or a page.
	Size func(strategies.Key) uint32
	// Hottest gives the ids of the n most read rows.
	Hottest func(n int) []int64
}

// Pages counts the list pages.
func (s Schema) Pages() int64 {
	if s.GroupSize == 0 {
		return 0
	}
	return 1 + (s.Rows+s.Spare-1)/s.GroupSize
}

// FirstVersion is the version of every row and page at the start, there or not.
// Zero is that of an id that can never exist.
const FirstVersion = strategies.FirstVersion

// A Commit is a change to a row.
type Commit struct {
	ID int64
	strategies.Change
	Row strategies.Entry
	// Page, unless zero, is the row's list page.
	Page        int64
	PageVersion uint64
	Draft       uint64
	// Table, unless empty, got a message about it.
	Table strategies.Table
}

// Message returns the news of the commit.
func (c Commit) Message() strategies.Message {
	return strategies.Message{Key: strategies.Key{ID: c.ID}, Change: c.Change, Entry: c.Row}
}

// A state is a row's commits times two, plus one if it is absent.
type state uint32

var errTooManyCommits = errors.New("a row or page may be written at most 2 billion times")

// A contents is one machine's copy of the data.
type contents struct{ rows, pages []state }

// Data is the rows themselves. Its methods cost no simulated time, and strategies can't reach them.
type Data struct {
	Schema
	primary, replica contents
	unreplicated     sim.Queue[Commit]
	// lastAbsent has, for each row that has been inserted, the version before that.
	lastAbsent map[int64]uint64
	lastDraft  map[int64]uint64 // of writes with IfNewer
}

func newData(schema Schema) Data {
	ids := schema.Rows + schema.Spare
	d := Data{Schema: schema, primary: contents{rows: memory.Table[state](ids, ids)}, lastAbsent: map[int64]uint64{}, lastDraft: map[int64]uint64{}}
	for i := range d.primary.rows[schema.Rows:] {
		d.primary.rows[schema.Rows+int64(i)] = 1
	}
	d.primary.pages = make([]state, schema.Pages())
	return d
}

func (d *Data) entry(from *contents, key strategies.Key) strategies.Entry {
	states := from.rows
	if key.Space == strategies.SpacePage {
		states = from.pages
	}
	if uint64(key.ID-1) >= uint64(len(states)) {
		return strategies.Entry{Has: true, Null: true}
	}
	s := states[key.ID-1]
	if s&1 == 1 {
		return strategies.Entry{Has: true, Null: true, Version: FirstVersion + uint64(s>>1)}
	}
	return strategies.Entry{Has: true, Version: FirstVersion + uint64(s>>1), Size: d.Size(key)}
}

// Current returns a row, part or page as the primary has it.
func (d *Data) Current(key strategies.Key) strategies.Entry { return d.entry(&d.primary, key) }

// Exists reports whether the primary has the row.
func (d *Data) Exists(id int64) bool {
	return uint64(id-1) < uint64(len(d.primary.rows)) && d.primary.rows[id-1]&1 == 0
}

// LastAbsent returns the newest version at which the row didn't exist, or zero.
func (d *Data) LastAbsent(id int64) uint64 {
	if row := d.Current(strategies.Key{ID: id}); row.Null {
		return row.Version
	}
	return d.lastAbsent[id]
}

// Backdate raises a row's or page's version, for a write that came before the run.
func (d *Data) Backdate(key strategies.Key) uint64 {
	if key.Space == strategies.SpacePage {
		d.primary.pages[key.ID-1] += 2
	} else {
		d.primary.rows[key.ID-1] += 2
	}
	return d.Current(key).Version
}

// apply commits a write to the primary. The Commit says whether that changed anything.
func (d *Data) apply(w strategies.Write, now time.Duration, replicated bool) (Commit, error) {
	key, existed := strategies.Key{ID: w.ID}, d.Exists(w.ID)
	c := Commit{ID: w.ID, Change: w.Change, Draft: w.Draft, Table: w.Table}
	c.Committed, c.CommittedAt = existed || w.Op == strategies.OpInsert && uint64(w.ID-1) < uint64(len(d.primary.rows)), now
	if w.IfNewer && w.Draft != 0 && c.Committed {
		c.Committed, d.lastDraft[w.ID] = w.Draft > d.lastDraft[w.ID], max(w.Draft, d.lastDraft[w.ID])
	}
	if c.Row = d.Current(key); !c.Committed {
		return c, nil
	}
	if replicated && d.replica.rows == nil {
		d.replica = contents{slices.Clone(d.primary.rows), slices.Clone(d.primary.pages)}
	}
	if !existed {
		d.lastAbsent[w.ID] = c.Row.Version
	}
	if d.GroupSize > 0 {
		c.Page = strategies.Setup{GroupSize: d.GroupSize}.PageOf(w.ID).ID
	}
	if !d.primary.advance(c) {
		return c, errTooManyCommits
	}
	c.Row, c.PageVersion = d.Current(key), d.Current(strategies.Key{ID: c.Page, Space: strategies.SpacePage}).Version
	if replicated {
		d.unreplicated.Push(c)
	}
	return c, nil
}

// advance reports false if a version has no room to rise further.
func (to *contents) advance(c Commit) bool {
	row := &to.rows[c.ID-1]
	if *row = *row&^1 + 2; c.Op == strategies.OpDelete {
		*row |= 1
	}
	highest := *row
	if c.Page > 0 {
		to.pages[c.Page-1] += 2
		highest = to.pages[c.Page-1]
	}
	return highest < math.MaxUint32-2
}

// replicate applies the commits made up to a time.
func (d *Data) replicate(upTo time.Duration) {
	for d.unreplicated.Len() > 0 && d.unreplicated.Front().CommittedAt <= upTo {
		d.replica.advance(d.unreplicated.Pop())
	}
}

// onReplica returns what the replica has. Until the first commit, that is what the primary has.
func (d *Data) onReplica(key strategies.Key) strategies.Entry {
	if d.replica.rows == nil {
		return d.Current(key)
	}
	return d.entry(&d.replica, key)
}

// Touch brings rows, by id less one, into the processor's cache. Its result means nothing.
func (d *Data) Touch(rows []uint32) byte { return memory.Touch(d.primary.rows, rows) }
