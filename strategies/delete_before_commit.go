package strategies

var deleteBeforeCommit = Mechanism{
	Name:    "delete-before-commit",
	Summary: "Update, delete the key, and only then commit",
	Help: "The delete sits inside the transaction, as with Spring's @CacheEvict without transactionAware. It looks like " +
		"write-then-delete, but a read during the commit refills the key with the old row, and no lease can stop that.",
	Role:  RoleWritePolicy,
	Layer: LayerWrite,
	Gives: NeedsCache | NeedsDeletes,
	New:   func(Setup) Settings { return &deleteBeforeCommitSettings{} },
}

type deleteBeforeCommitSettings struct{}

func (*deleteBeforeCommitSettings) Install(s *Stack) {
	// Begin is the innermost part of Commit, so that what wraps Commit surrounds the whole transaction.
	commit := s.Commit
	s.Commit = func(c *Call) error {
		if err := c.DB.Begin(); err != nil {
			return err
		}
		_ = s.Delete(c) // counted, and the commit goes ahead
		return commit(c)
	}
	s.Write = s.CommitThen()
}
