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
	Gives: NeedsCache | NeedsDeletes,
	New: func(Setup) Settings {
		return &doubleDeleteSettings{Delay: 500 * time.Millisecond, First: "before", Via: "queue"}
	},
}

type doubleDeleteSettings struct {
	Delay time.Duration `key:"delay" help:"from the commit to the second delete"`
	First string        `key:"first" oneof:"before after" help:"whether the first delete comes before or after the commit"`
	Via   string        `key:"via" try:"" oneof:"queue timer sleep" help:"what carries the second delete: a delayed message, a timer that a crash loses, or the request itself, asleep"`
}

func (d *doubleDeleteSettings) Install(s *Stack) {
	var second Step
	switch deleteAgain := s.Delete; d.Via {
	case "queue":
		consume(s, "delete")
		second = send(d.Delay)
	case "timer":
		second = func(c *Call) error { return c.After(d.Delay, deleteAgain) }
	default:
		second = func(c *Call) error {
			_ = c.Sleep(d.Delay) // after a timeout, the delete fails too
			return deleteAgain(c)
		}
	}
	if d.First == "after" {
		s.Write = s.CommitThen(s.Delete, second)
		return
	}
	rest := s.CommitThen(second)
	s.Write = func(c *Call) error {
		_ = s.Delete(c) // counted, and the write goes ahead
		return rest(c)
	}
}
