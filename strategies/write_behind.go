package strategies

import (
	"time"
)

var writeBehind = Mechanism{
	Name:    "write-behind",
	Summary: "Store in the cache and return; commit later, in batches",
	Help: "Writes are fast, and many to one row become one commit. Until then the only copy is in Redis, and only the " +
		"writer's instance knows of it: a flush, an eviction or a crash loses writes that were acknowledged. " +
		"Inserts, deletes, and updates that Redis or a full backlog refuses go straight to the database.",
	Role:      RoleWritePolicy,
	Layer:     LayerWrite,
	Gives:     NeedsCache,
	Harm:      "lost_writes",
	Conflicts: map[string]string{"split": "the batch commits whole rows from the cache"},
	New:       func(Setup) Settings { return &writeBehindSettings{Interval: time.Second, Writers: 4} },
}

type writeBehindSettings struct {
	Interval time.Duration `key:"interval" min:"1ms" help:"between an instance's batches"`
	Writers  int           `key:"writers" min:"1" max:"1000" help:"rows that an instance commits at once"`
}

// dirtyRows lists the rows that an instance has yet to commit, oldest first.
type dirtyRows struct {
	order   []int64
	drafts  map[int64][]uint64
	due     int // how many of order belong to the batch under way
	writers int
}

func (d *dirtyRows) add(id int64, drafts ...uint64) {
	if d.drafts[id] == nil {
		d.order = append(d.order, id)
	}
	d.drafts[id] = append(d.drafts[id], drafts...)
}

func (w *writeBehindSettings) Install(s *Stack) {
	dirty, direct := NewMemory(s, dirtyRows{drafts: map[int64][]uint64{}}), s.CommitThen(s.Delete)
	s.OnWrite, s.OrdersDrafts = Replaces, true                        // since two instances may commit one row at once
	s.Shape = append(s.Shape, func(c *Call) { c.Put.IfNewer = true }) // or a fill could wipe out a draft
	s.Write = func(c *Call) error {
		if c.Change.Op == OpUpdate {
			var err error
			if c.Answer, err = c.DB.Draft(Write{ID: c.Key.ID, Change: c.Change}); err == nil && s.Update(c) == nil {
				dirty.Use(c).add(c.Key.ID, c.Answer.Version)
				return nil
			}
		}
		return direct(c)
	}
	writer := func(c *Call) error {
		for rows := dirty.Use(c); rows.due > 0 && c.Err() == nil; rows = dirty.Use(c) {
			id := rows.order[0]
			drafts := rows.drafts[id]
			delete(rows.drafts, id)
			rows.order, rows.due = rows.order[1:], rows.due-1
			if commitCached(s, c, id, drafts) != nil {
				dirty.Use(c).add(id, drafts...)
			}
		}
		dirty.Use(c).writers--
		return nil
	}
	s.Jobs = append(s.Jobs, Job{First: w.Interval, Every: w.Interval, Everywhere: true, Step: func(c *Call) error {
		rows := dirty.Use(c)
		for rows.due = len(rows.order); rows.writers < min(w.Writers, rows.due) && c.Go(writer) == nil; {
			rows.writers++
		}
		return nil
	}})
}

// commitCached commits whatever draft the cache now has for the row.
func commitCached(s *Stack, c *Call, id int64, own []uint64) error {
	c.Subject = Subject{Key: Key{ID: id}, Change: Change{Op: OpUpdate}}
	if err := s.Lookup(c); err != nil {
		return err
	}
	if draft := c.Seen; draft.IsDraft() {
		if c.Answer = draft; s.Commit(c) != nil {
			return ErrUnavailable
		}
		c.Put = Put{IfVersion: draft.Version}
		_ = s.Overwrite(c) // if this fails, the draft stands in for the same value
	}
	for _, draft := range own {
		c.DB.Abandon(draft) // nothing to those that a commit has covered
	}
	return nil
}
