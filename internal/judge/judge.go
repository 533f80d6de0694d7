// Package judge decides which reads are stale. It stands outside the
// strategies, and sees only arrivals, answers, commits and the returns of writes.
//
// A read is stale if it answers with a version older than one whose write had
// returned before the read arrived. Its age runs from the return of the first
// write that outdated its answer to its arrival.
package judge

import (
	"time"

	"example.com/cachelab/internal/memory"
	"example.com/cachelab/strategies"
)

// FirstVersion is the version of everything at the start.
// Zero stands for "not found" where the row has never been absent.
const FirstVersion = strategies.FirstVersion

// A Layout says what there is to judge: rows with ids from 1 up, their parts, and list pages.
type Layout struct {
	Rows  int64
	Parts int
	Pages int64
}

// An Item is a whole row, one of its parts, or a page. Each has a history of its own.
type Item int32

// NoItem is that of an id that can never exist.
const NoItem Item = -1

// Item returns what a key holds, or what is wanted of it: part is from 1, or zero for the whole.
func (l *Layout) Item(key strategies.Key, part uint8) Item {
	switch {
	case key.Space == strategies.SpaceRow && uint64(key.ID-1) < uint64(l.Rows):
		return Item(int64(part)*l.Rows + key.ID - 1)
	case key.Space == strategies.SpacePage && uint64(key.ID-1) < uint64(l.Pages):
		return Item(int64(1+l.Parts)*l.Rows + key.ID - 1)
	}
	return NoItem
}

func (l *Layout) isPart(item Item) bool {
	return int64(item) >= l.Rows && int64(item) < int64(1+l.Parts)*l.Rows
}

// A Change is a commit. A row has one version for all its parts, so a change to one raises it for every later reader.
type Change struct {
	ID          int64
	Part        uint8 // from 1, or zero for all
	Version     uint64
	Page        int64 // unless zero
	PageVersion uint64
}

// each visits the items that a change outdates, with their new versions.
func (l *Layout) each(c Change, visit func(Item, uint64)) {
	for part := range uint8(1 + l.Parts) {
		if item := l.Item(strategies.Key{ID: c.ID}, part); item != NoItem && (part == 0 || c.Part == 0 || c.Part == part) {
			visit(item, c.Version)
		}
	}
	if c.Page > 0 {
		visit(l.Item(strategies.Key{ID: c.Page, Space: strategies.SpacePage}, 0), c.PageVersion)
	}
}

// Versions in a history count from FirstVersion, so that the zero value is an item's first state.
type history struct {
	returned uint32 // the newest version whose write has returned
	answered uint32 // the newest that a read has been given
}

// A Floor is what an item's history obliges a read to know.
type Floor struct {
	returned, answered uint32
	// owed is the oldest write that has returned and not yet committed.
	owed *draft
}

// Admits reports whether a committed version is plainly neither stale nor a step back.
func (f *Floor) Admits(version uint64) bool {
	return version >= FirstVersion+uint64(max(f.returned, f.answered)) && f.owed == nil
}

// A Verdict is the judgement of one answer.
type Verdict struct {
	Stale bool
	// Backward means an earlier read was given a newer version.
	Backward bool
	// Dirty means that the value's write is known never to commit.
	Dirty bool
	// Age is NoAge if no write outdated the answer. AtLeast means that the judge has forgotten the exact one.
	Age     time.Duration
	AtLeast bool
}

// NoAge is the age of a "not found" for a row that has always been there.
const NoAge time.Duration = -1

// And combines the verdicts on the parts of one answer.
func (v Verdict) And(w Verdict) Verdict {
	if !v.Stale || w.Stale && w.Age > v.Age {
		v.Age, v.AtLeast = w.Age, w.AtLeast
	}
	v.Stale, v.Backward, v.Dirty = v.Stale || w.Stale, v.Backward || w.Backward, v.Dirty || w.Dirty
	return v
}

// A Judge follows every item.
type Judge struct {
	Layout
	items []history
	// These are apart, so that what every read needs is small.
	lastStep []uint32 // by item: in the log
	changed  []uint32 // by item, if there are parts: the newest version committed
	log      log
	drafts   drafts
	recall   recall
}

// New returns a judge of items that are all at FirstVersion.
func New(layout Layout) *Judge {
	items := int64(1+layout.Parts)*layout.Rows + layout.Pages
	j := &Judge{Layout: layout, items: memory.Table[history](items, items), lastStep: memory.Table[uint32](items, items), log: newLog(), drafts: newDrafts()}
	if layout.Parts > 0 {
		j.changed = make([]uint32, items)
	}
	return j
}

// Arrive returns the floor for a read that arrives now.
func (j *Judge) Arrive(item Item) (floor Floor) {
	if item == NoItem {
		return floor
	}
	floor.returned, floor.answered = j.items[item].returned, j.items[item].answered
	if len(j.drafts.owed) > 0 {
		floor.owed = j.drafts.oldestOwed(item)
	}
	return floor
}

// Returned records that a change's write has returned to its caller.
func (j *Judge) Returned(c Change, at time.Duration) {
	j.each(c, func(item Item, version uint64) { j.raise(item, version, at) })
}

func (j *Judge) raise(item Item, version uint64, at time.Duration) {
	if h := &j.items[item]; version > FirstVersion+uint64(h.returned) {
		j.noteShift(item)
		j.lastStep[item] = j.log.add(step{item, j.lastStep[item], h.returned, at})
		if h.returned = uint32(version - FirstVersion); j.Parts > 0 {
			j.changed[item] = max(j.changed[item], h.returned)
		}
	}
}

// Committed records a commit. If it is that of a draft, or replaces the whole
// row, it settles the earlier writes that have returned without one.
func (j *Judge) Committed(c Change, draft uint64, replacesRow bool) {
	if j.Parts > 0 {
		j.each(c, func(item Item, version uint64) { j.changed[item] = uint32(version - FirstVersion) })
	}
	if draft != 0 || replacesRow && len(j.drafts.owed) > 0 {
		j.settle(c, draft)
	}
}

// Knows reports whether answering with the version would teach the judge nothing.
// Such an answer gets the same verdict whenever it is judged.
func (j *Judge) Knows(item Item, version uint64) bool {
	return item == NoItem || version <= FirstVersion+uint64(j.items[item].answered)
}

// Answer judges the version given to a read, against the floor at its arrival.
func (j *Judge) Answer(item Item, version uint64, floor Floor, arrival time.Duration) (v Verdict) {
	if item == NoItem {
		return v
	}
	if version >= strategies.FirstDraft {
		if version, v = j.answerDraft(version, floor, arrival); version == 0 {
			return v
		}
	}
	h, content := &j.items[item], version
	// Versions of a row that differ only in other parts are one version of this part.
	// The judge can tell that only of the part's newest.
	if j.Parts > 0 && j.isPart(item) {
		if content = FirstVersion + uint64(j.changed[item]); version < content {
			content = 0
		}
	}
	if content > FirstVersion+uint64(h.answered) {
		j.noteShift(item)
		h.answered = uint32(content - FirstVersion)
	}
	v.Backward = floor.answered > 0 && version < FirstVersion+uint64(floor.answered)
	switch {
	case version == 0:
		v.Stale, v.Age = true, NoAge
	case version < FirstVersion+uint64(floor.returned):
		at, exact := j.log.outdatedAt(item, uint32(version-FirstVersion), j.lastStep[item])
		v.Stale, v.Age, v.AtLeast = true, max(0, arrival-at), !exact
	case floor.owed != nil && floor.owed.outdates(j, item, version):
		v.Stale, v.Age = true, arrival-floor.owed.returnedAt
	}
	return v
}

// Held tells the judge that a key holds a version, which may yet be answered.
// It returns when the first of the key's items outdated that, and false if none has.
func (j *Judge) Held(key strategies.Key, version uint64) (first time.Duration, outdated bool) {
	if version >= strategies.FirstDraft {
		version = j.drafts.find(version).version
	}
	last := key.Part
	if key.Part == 0 && key.Space == strategies.SpaceRow {
		last = uint8(j.Parts)
	}
	for part := key.Part; part <= last && version > 0; part++ {
		if item := j.Item(key, part); item != NoItem && version < FirstVersion+uint64(j.items[item].returned) {
			if at, _ := j.log.outdatedAt(item, uint32(version-FirstVersion), j.lastStep[item]); !outdated || at < first {
				first, outdated = at, true
			}
		}
	}
	return first, outdated
}

// Remembered counts the writes recorded since the last Forget.
func (j *Judge) Remembered() int { return len(j.log.young) + j.drafts.made }

// Forget keeps the judge's memory independent of the length of the run. It
// drops what has been neither written nor asked about since the previous Forget,
// so call Held for every version still held anywhere, just before. Should a
// forgotten version be answered all the same, its age is a lower bound.
func (j *Judge) Forget(now time.Duration) {
	j.log.forget(now)
	j.drafts.forget()
}

// Touch brings rows, by id less one, into the processor's cache. Its result means nothing.
func (j *Judge) Touch(rows, written []uint32) byte {
	return memory.Touch(j.items, rows) + memory.Touch(j.lastStep, written)
}
