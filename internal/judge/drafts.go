package judge

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"time"

	"example.com/cachelab/strategies"
)

// A draft is a value that was made before its commit. Its write may return
// before that commit too, and is then owed: older answers are stale already.
type draft struct {
	id     uint64
	change Change // without versions
	owner  int

	returnedAt time.Duration
	// overlaps is the newest draft that had begun when this one's write returned.
	overlaps uint64
	owed     bool

	// version is its own once committed, or the one before the commit that covered it.
	version   uint64
	commit    Change
	dead      bool
	reads     int // while its fate was open
	asked     bool
	ownerless bool // its instance crashed, so only another's commit can save it
}

type drafts struct {
	lastSettled map[int64]*draft // by row
	// recent has every draft since the last forget but one, up to lastID. Few outlive that, and go on to older.
	recent []*draft
	older  map[uint64]*draft
	// owed lists drafts in the order of their return. The first of each list is still owed; others may not be.
	owed     map[Item][]*draft
	owing    int
	everOwed bool
	crashes  bool // some draft has been ownerless
	lastID   uint64
	made     int // since the last forget
}

func newDrafts() drafts {
	return drafts{lastSettled: map[int64]*draft{}, older: map[uint64]*draft{}, owed: map[Item][]*draft{}, lastID: strategies.FirstDraft - 1}
}

func (d *draft) open() bool { return d.version == 0 && !d.dead }

// byID returns nil for a draft that is forgotten.
func (ds *drafts) byID(id uint64) *draft {
	if since := ds.lastID - id; since < uint64(len(ds.recent)) {
		return ds.recent[len(ds.recent)-1-int(since)]
	}
	return ds.older[id]
}

// find returns a stand-in, of unknown fate, for a draft that is forgotten.
func (ds *drafts) find(id uint64) *draft {
	d := ds.byID(id)
	if d == nil {
		return new(draft)
	}
	d.asked = true
	return d
}

func (ds *drafts) oldestOwed(item Item) *draft {
	if owed := ds.owed[item]; len(owed) > 0 {
		return owed[0]
	}
	return nil
}

func (ds *drafts) forget() {
	survives := func(d *draft) bool {
		keep := d.asked || d.open()
		d.asked = d.open()
		return keep
	}
	maps.DeleteFunc(ds.older, func(_ uint64, d *draft) bool { return !survives(d) })
	aged := len(ds.recent) - ds.made
	for i, d := range ds.recent {
		if survives(d) && i < aged {
			ds.older[d.id] = d
		}
	}
	ds.recent, ds.made = slices.Delete(ds.recent, 0, aged), 0
}

// Draft returns the version for a value that the owner's write has yet to commit.
func (j *Judge) Draft(c Change, owner int) uint64 {
	ds := &j.drafts
	ds.lastID++
	ds.made++
	ds.recent = append(ds.recent, &draft{id: ds.lastID, change: c, owner: owner, asked: true})
	return ds.lastID
}

// Acknowledged records that the draft's write has returned, if it is not yet committed.
func (j *Judge) Acknowledged(id uint64, now time.Duration) {
	d := j.drafts.find(id)
	if last := j.drafts.lastSettled[d.change.ID]; d.open() && last != nil && last.id > id {
		d.version, d.commit = last.commit.Version-1, last.commit // overwritten and committed already
	}
	if d.open() {
		d.owed, d.returnedAt, d.overlaps = true, now, j.drafts.lastID
		j.drafts.owing, j.drafts.everOwed = j.drafts.owing+1, true
		j.each(d.change, func(item Item, _ uint64) {
			j.noteShift(item)
			j.drafts.owed[item] = append(j.drafts.owed[item], d)
		})
	}
}

// VersionOf returns the version that a draft counts as, or zero if no commit has covered it.
func (j *Judge) VersionOf(draft uint64) uint64 { return cmp.Or(j.drafts.byID(draft), &noDraft).version }

var noDraft draft

// Owing counts the writes that have returned and have yet to commit.
func (j *Judge) Owing() int { return j.drafts.owing }

func (j *Judge) owedFor(id int64) []*draft { return j.drafts.owed[j.Item(strategies.Key{ID: id}, 0)] }

func (j *Judge) discharge(d *draft) {
	if !d.owed {
		return
	}
	d.owed = false
	j.drafts.owing--
	j.each(d.change, func(item Item, _ uint64) {
		j.noteShift(item)
		list := j.drafts.owed[item]
		for len(list) > 0 && !list[0].owed {
			list = list[1:]
		}
		if j.drafts.owed[item] = list; len(list) == 0 {
			delete(j.drafts.owed, item)
		}
	})
}

// settle gives a commit to its draft, and to the earlier ones that it overwrote.
// All of them returned long ago, so the floor rises as of the first.
func (j *Judge) settle(c Change, id uint64) {
	own, newest := j.drafts.find(id), cmp.Or(id, j.drafts.lastID)
	for _, d := range j.owedFor(c.ID) {
		if d.owed && d.id <= newest {
			d.version, d.commit = c.Version-1, c
			j.discharge(d)
			c.Part = d.change.Part
			j.Returned(c, d.returnedAt)
		}
	}
	if own.version, own.commit, own.dead = c.Version, c, false; id != 0 {
		j.drafts.lastSettled[c.ID] = own
	}
}

// A Loss is what came of drafts that will never commit.
type Loss struct {
	// Writes counts those that had returned, and Reads the answers that they had been given as.
	Writes, Reads int
}

// Abandon records that the draft will never commit, unless it has.
func (j *Judge) Abandon(id uint64) (loss Loss) {
	d := j.drafts.find(id)
	if !d.open() {
		return loss
	}
	if j.lose(d, &loss); j.drafts.crashes {
		j.loseUncovered(d.change.ID, &loss)
	}
	return loss
}

func (j *Judge) lose(d *draft, loss *Loss) {
	if loss.Reads += d.reads; d.owed {
		loss.Writes++
	}
	d.dead = true
	j.discharge(d)
}

// loseUncovered gives up a row's ownerless drafts that no owned one has overwritten.
func (j *Judge) loseUncovered(id int64, loss *Loss) {
	for _, d := range slices.Backward(j.owedFor(id)) {
		if d.owed && !d.ownerless {
			return
		}
		if d.owed {
			j.lose(d, loss)
		}
	}
}

// Crashed records that the owner will commit nothing more.
func (j *Judge) Crashed(owner int) (loss Loss) {
	rows := map[int64]bool{}
	for _, d := range slices.AppendSeq(slices.Clip(j.drafts.recent), maps.Values(j.drafts.older)) {
		if d.owed && d.owner == owner {
			d.ownerless, rows[d.change.ID], j.drafts.crashes = true, true, true
		}
	}
	for id := range rows { // in any order, with the same result
		j.loseUncovered(id, &loss)
	}
	return loss
}

// outdates reports whether a committed version is older than the draft, which was owed when the read arrived.
func (d *draft) outdates(j *Judge, item Item, version uint64) bool {
	if d.version == 0 {
		return true
	}
	if int64(item) >= int64(1+j.Parts)*j.Rows {
		return version < d.commit.PageVersion
	}
	return version < d.commit.Version
}

// answerDraft returns the draft's committed version, or zero and the verdict if it has none.
func (j *Judge) answerDraft(id uint64, floor Floor, arrival time.Duration) (version uint64, v Verdict) {
	d := j.drafts.find(id)
	switch {
	case d.dead:
		return 0, Verdict{Dirty: true}
	case d.version > 0 && floor.owed != nil && d.commit == floor.owed.commit:
		return d.commit.Version, v // it was the row's value when the read arrived, or newer
	case d.version > 0:
		return d.version, v
	}
	d.reads++
	// It is stale if a write that began after it had returned has returned too.
	owed := j.owedFor(d.change.ID)
	for _, later := range owed[sort.Search(len(owed), func(i int) bool { return owed[i].returnedAt >= d.returnedAt }):] {
		if !d.owed || later.returnedAt >= arrival {
			break
		}
		if later.owed && later.id > d.overlaps {
			return 0, Verdict{Stale: true, Age: arrival - later.returnedAt}
		}
	}
	return 0, v
}
