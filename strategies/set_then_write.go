package strategies

var setThenWrite = Mechanism{
	Name:    "set-then-write",
	Summary: "Store the new value, then commit",
	Help: "Readers see the value before the database has it. If the commit then fails, the cache serves a value that " +
		"never existed until its TTL ends. Two writers can also commit in the other order from their stores.",
	Role:      RoleWritePolicy,
	Layer:     LayerWrite,
	Gives:     NeedsCache,
	Harm:      "dirty_reads",
	Conflicts: map[string]string{"version-guard": "a value that is stored before its commit has no version to compare"},
	New:       func(Setup) Settings { return &setThenWriteSettings{} },
}

type setThenWriteSettings struct{}

func (*setThenWriteSettings) Install(s *Stack) {
	s.OnWrite = Replaces
	s.Write = func(c *Call) error {
		var err error
		if c.Answer, err = c.DB.Draft(Write{ID: c.Key.ID, Change: c.Change}); err != nil {
			return err
		}
		_ = s.Overwrite(c) // counted, and the write goes ahead
		return s.Commit(c)
	}
}
