package judge

import (
	"cmp"
	"maps"
	"slices"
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
	// covers is the newest draft that had begun when this one's write returned.
	// Committing this one may stand for any of those.
	covers uint64
	owed   bool

	// version is its own once committed, or the one before the commit that covered it.
	version uint64
	commit  Change
	dead    bool
	reads   int // while its fate was open
	asked   bool
}

type drafts struct {
	byID   map[uint64]*draft
	owed   map[Item][]*draft // oldest first
	lastID uint64
	made   int // since the last forget
}

func newDrafts() drafts {
	return drafts{byID: map[uint64]*draft{}, owed: map[Item][]*draft{}, lastID: strategies.FirstDraft - 1}
}

func (d *draft) open() bool { return d.version == 0 && !d.dead }

// find returns a stand-in, of unknown fate, for a draft that is forgotten.
func (ds *drafts) find(id uint64) *draft {
	d := cmp.Or(ds.byID[id], &draft{})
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
	maps.DeleteFunc(ds.byID, func(_ uint64, d *draft) bool {
		keep := d.asked || d.open()
		d.asked = d.open()
		return !keep
	})
	ds.made = 0
}

// Draft returns the version for a value that the owner's write has yet to commit.
func (j *Judge) Draft(c Change, owner int) uint64 {
	ds := &j.drafts
	ds.lastID++
	ds.made++
	ds.byID[ds.lastID] = &draft{id: ds.lastID, change: c, owner: owner, asked: true}
	return ds.lastID
}

// Acknowledged records that the draft's write has returned, if it is not yet committed.
func (j *Judge) Acknowledged(id uint64, now time.Duration) {
	if d := j.drafts.find(id); d.open() {
		d.owed, d.returnedAt, d.covers = true, now, j.drafts.lastID
		j.each(d.change, func(item Item, _ uint64) { j.drafts.owed[item] = append(j.drafts.owed[item], d) })
	}
}

func (j *Judge) discharge(d *draft) {
	if d.owed {
		j.each(d.change, func(item Item, _ uint64) {
			if j.drafts.owed[item] = slices.DeleteFunc(j.drafts.owed[item], func(e *draft) bool { return e == d }); len(j.drafts.owed[item]) == 0 {
				delete(j.drafts.owed, item)
			}
		})
	}
	d.owed = false
}

// settle gives a commit to its draft, and to the owed ones that it overwrote.
// All of them returned long ago, so the floor rises as of the first.
func (j *Judge) settle(c Change, id uint64) {
	own, covers := j.drafts.find(id), j.drafts.lastID
	if id != 0 {
		covers = max(id, own.covers)
	}
	for _, d := range slices.Clone(j.drafts.owed[j.Item(strategies.Key{ID: c.ID}, 0)]) {
		if d.id <= covers {
			d.version, d.commit = c.Version-1, c
			j.discharge(d)
			c.Part = d.change.Part
			j.Returned(c, d.returnedAt)
		}
	}
	own.version, own.commit, own.dead = c.Version, c, false
}

// A Loss is what came of drafts that will never commit.
type Loss struct {
	// Writes counts those that had returned, and Reads the answers that they had been given as.
	Writes, Reads int
}

// Abandon records that the draft will never commit, unless it has.
func (j *Judge) Abandon(id uint64) (loss Loss) {
	if d := j.drafts.find(id); d.open() {
		if loss.Reads = d.reads; d.owed {
			loss.Writes = 1
		}
		d.dead = true
		j.discharge(d)
	}
	return loss
}

// Owes reports whether the draft's write has returned and it has yet to commit.
func (j *Judge) Owes(id uint64) bool { return j.drafts.find(id).owed }

// OwedBy lists the owner's drafts that are owed, oldest first.
func (j *Judge) OwedBy(owner int) (ids []uint64) {
	for id, d := range j.drafts.byID {
		if d.owed && d.owner == owner {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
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
	for _, later := range j.drafts.owed[j.Item(strategies.Key{ID: d.change.ID}, 0)] {
		if d.owed && later.id > d.covers && later.returnedAt < arrival {
			return 0, Verdict{Stale: true, Age: arrival - later.returnedAt}
		}
	}
	return 0, v
}
