package strategies

var setThenWrite = Mechanism{
	Name:    "set-then-write",
	Summary: "Store the new value, then commit",
	Help: "Readers see the value before the database has it. If the commit then fails, the cache serves a value that " +
		"never existed until its TTL ends. Two writers can also commit in the other order from their stores.",
	Role:  RoleWritePolicy,
	Layer: LayerWrite,
	Gives: NeedsCache,
	New:   func(Setup) Settings { return &setThenWriteSettings{} },
}

type setThenWriteSettings struct{}

func (*setThenWriteSettings) Install(s *Stack) {
	s.OnWrite = Replaces
	s.Write = func(c *Call) error {
		c.Answer = c.DB.Draft(Write{ID: c.Key.ID, Change: c.Change})
		_ = s.Overwrite(c) // counted, and the write goes ahead
		return s.Commit(c)
	}
}
