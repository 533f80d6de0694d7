package strategies

import "time"

var delayedDoubleDelete = Mechanism{
	Name:    "delayed-double-delete",
	Summary: "Delete, commit, return, and delete again after a delay",
	Help: "The second delete clears any old value that a reader stored meanwhile, which bounds staleness near the delay " +
		"unless a load takes longer than that. With the first delete ahead of the commit, a busy key is nearly always " +
		"refilled with the old row, so stale reads are younger than under write-then-delete but can be more.",
	Role:  RoleWritePolicy,
	Layer: LayerWrite,
	Gives: NeedsCache,
	New: func(Setup) Settings {
		return &doubleDeleteSettings{Delay: 500 * time.Millisecond, First: "before", Via: "timer"}
	},
}

type doubleDeleteSettings struct {
	Delay time.Duration `key:"delay" help:"from the commit to the second delete"`
	First string        `key:"first" oneof:"before after" help:"whether the first delete comes before or after the commit"`
	Via   string        `key:"via" oneof:"timer" help:"what carries the second delete"`
}

func (d *doubleDeleteSettings) Install(s *Stack) {
	deleteFirst := d.First == "before"
	secondDelete := func(c *Call) error {
		s.Delete(c)
		return nil
	}
	s.Write = func(c *Call) error {
		if deleteFirst {
			s.Delete(c)
		}
		if err := s.Commit(c); err != nil {
			return err
		}
		if c.After(d.Delay, secondDelete) != nil {
			c.Facts |= FailedDelete
		}
		if !deleteFirst {
			s.Delete(c)
		}
		return nil
	}
}
