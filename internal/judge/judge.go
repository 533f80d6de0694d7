// Package judge decides which reads are stale. It stands outside the
// strategies, and sees only arrivals, answers and the returns of writes.
//
// A read is stale if it answers with a version older than one whose write had
// returned before the read arrived. Its age runs from the return of the first
// write that outdated its answer to its arrival.
package judge

import "time"

// FirstVersion is every row's version at the start. Zero stands for no row.
const FirstVersion = 1

// A Floor is what a row's history obliges a read to know. Versions count from
// FirstVersion, so that the zero value is a row's first state.
type Floor struct {
	returned uint64 // the newest version whose write has returned
	answered uint64 // the newest version that a read has been given
}

// A Verdict is the judgement of one answer.
type Verdict struct {
	Stale bool
	// Backward means an earlier read was given a newer version.
	Backward bool
	Age      time.Duration
	// AtLeast means the judge has forgotten the exact age; see Forget.
	AtLeast bool
}

// A rowVersion has room for 2^27 rows and 2^37 versions, which is more than a run may have.
type rowVersion uint64

func versionOf(id int64, version uint64) rowVersion { return rowVersion(version<<27 | uint64(id)) }

// A Judge follows the rows with ids from 1 up. No other id ever exists.
type Judge struct {
	rows []Floor
	// When each version was outdated, in two generations: see Forget.
	young, old           map[rowVersion]time.Duration
	youngSince, oldSince time.Duration
}

// New returns a judge of rows that are all at FirstVersion.
func New(rows int64) *Judge {
	return &Judge{rows: make([]Floor, rows), young: map[rowVersion]time.Duration{}, old: map[rowVersion]time.Duration{}}
}

func (j *Judge) knows(id int64) bool { return uint64(id-1) < uint64(len(j.rows)) }

// Arrive returns the floor for a read that arrives now.
func (j *Judge) Arrive(id int64) Floor {
	if !j.knows(id) {
		return Floor{}
	}
	return j.rows[id-1]
}

// Returned records that the write of a version has returned to its caller.
func (j *Judge) Returned(id int64, version uint64, now time.Duration) {
	for row := &j.rows[id-1]; FirstVersion+row.returned < version; row.returned++ {
		j.young[versionOf(id, FirstVersion+row.returned)] = now
	}
}

// Answer judges the version given to a read, against the floor at its arrival.
func (j *Judge) Answer(id int64, version uint64, floor Floor, arrival time.Duration) (v Verdict) {
	if !j.knows(id) {
		return v
	}
	if row := &j.rows[id-1]; version > FirstVersion+row.answered {
		row.answered = version - FirstVersion
	}
	v.Backward = floor.answered > 0 && version < FirstVersion+floor.answered
	if v.Stale = version < FirstVersion+floor.returned; v.Stale {
		outdatedAt, exact := j.outdatedAt(id, version)
		v.Age, v.AtLeast = max(0, arrival-outdatedAt), !exact
	}
	return v
}

// OutdatedAt returns when the version was outdated, and false if it hasn't been.
func (j *Judge) OutdatedAt(id int64, version uint64) (time.Duration, bool) {
	if !j.knows(id) || version >= FirstVersion+j.rows[id-1].returned {
		return 0, false
	}
	at, _ := j.outdatedAt(id, version)
	return at, true
}

func (j *Judge) outdatedAt(id int64, version uint64) (at time.Duration, exact bool) {
	if version < FirstVersion {
		return 0, false // the row was there before the run began
	}
	key := versionOf(id, version)
	if at, exact = j.young[key]; exact {
		return at, true
	}
	if at, exact = j.old[key]; exact {
		j.young[key] = at
		return at, true
	}
	return j.oldSince, false
}

// Remembered counts the versions outdated or kept since the last Forget.
func (j *Judge) Remembered() int { return len(j.young) }

// Forget keeps the judge's memory independent of the length of the run. It
// drops the versions that nobody has outdated or asked about since the previous
// Forget. Ask about every version still held anywhere, with OutdatedAt, just
// before. Should a forgotten one be answered, its age is a lower bound.
func (j *Judge) Forget(now time.Duration) {
	clear(j.old)
	j.young, j.old = j.old, j.young
	j.youngSince, j.oldSince = now, j.youngSince
}

// Touch brings the rows into the processor's cache. Its result means nothing.
func (j *Judge) Touch(ids []int64) (sum uint64) {
	for _, id := range ids {
		sum += j.Arrive(id).returned
	}
	return sum
}
