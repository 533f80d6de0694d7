package strategies

import (
	"cmp"
	"errors"
)

// These are a Stack's steps for writes, and the pieces that write policies are made of.

func (s *Stack) commit(c *Call) error {
	write := Write{ID: c.Key.ID, Change: c.Change, Table: s.Outbox, IfNewer: s.OrdersDrafts}
	if c.Answer.IsDraft() {
		write.Draft = c.Answer.Version
	}
	row, change, err := c.DB.Write(write)
	if err == nil {
		c.Answer, c.Change = row, change
	}
	return err
}

func (s *Stack) invalidate(c *Call) error {
	found, err := c.Cache.Drop(c.Key, s.Drop)
	if found {
		c.Facts |= Removed
	}
	if err != nil {
		c.FailedDeletes++
	}
	return err
}

func (s *Stack) update(c *Call) error {
	if s.Prepare(c, c.Answer.LoadTime); !c.Put.Entry.Has {
		return s.invalidate(c)
	}
	_, err := c.Cache.Put(c.Key, c.Put)
	if err != nil {
		c.FailedDeletes++
	}
	return err
}

// WrapChanges wraps both Invalidate and Update.
func (s *Stack) WrapChanges(wrap func(next Step) Step) {
	s.Invalidate, s.Update = wrap(s.Invalidate), wrap(s.Update)
}

// Delete invalidates the call's row, and its list page.
func (s *Stack) Delete(c *Call) error { return s.withPage(c, s.Invalidate(c)) }

// Overwrite stores the call's Answer as its row, and invalidates its list page.
func (s *Stack) Overwrite(c *Call) error { return s.withPage(c, s.Update(c)) }

func (s *Stack) withPage(c *Call, rowErr error) error {
	var pageErr error
	if row := c.Key; s.GroupSize > 0 && !s.ForgetsPages {
		c.Key = s.PageOf(row.ID)
		pageErr = s.Invalidate(c)
		c.Key = row
	}
	if rowErr == nil && pageErr == nil {
		c.Invalidated(c.Change)
	}
	return cmp.Or(unlessDeferred(rowErr), unlessDeferred(pageErr))
}

func unlessDeferred(err error) error {
	if errors.Is(err, ErrDeferred) {
		return nil
	}
	return err
}

// PageOf returns the key of the list page that shows a row.
func (s Setup) PageOf(id int64) Key { return Key{ID: 1 + (id-1)/s.GroupSize, Space: SpacePage} }

// CommitThen returns a write that commits and then runs the steps. Their
// failures go no further, as when an app logs them: the write itself stands.
func (s *Stack) CommitThen(steps ...Step) Step {
	return func(c *Call) error {
		if err := s.Commit(c); err != nil {
			return err
		}
		for _, step := range steps {
			_ = step(c)
		}
		return nil
	}
}
