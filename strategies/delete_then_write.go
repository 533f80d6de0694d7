package strategies

var deleteThenWrite = Mechanism{
	Name:    "delete-then-write",
	Summary: "Delete the key, then commit",
	Help: "Any read between the delete and the commit refills the key with the old row, which stays until the next " +
		"write or the TTL. On a busy key that happens to nearly every write.",
	Role:  RoleWritePolicy,
	Layer: LayerWrite,
	Gives: NeedsCache | NeedsDeletes,
	New:   func(Setup) Settings { return &deleteThenWriteSettings{} },
}

type deleteThenWriteSettings struct{}

func (*deleteThenWriteSettings) Install(s *Stack) {
	s.Write = func(c *Call) error {
		_ = s.Delete(c) // counted, and the write goes ahead
		return s.Commit(c)
	}
}
