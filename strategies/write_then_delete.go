package strategies

var writeThenDelete = Mechanism{
	Name:    "write-then-delete",
	Summary: "Commit, then delete the key (the default)",
	Help: "The usual cache-aside write. It fails by a late fill: a reader loads the old row, the write commits and deletes, " +
		"and then the reader stores what it loaded. That value stays until the next write or the TTL.",
	Role:  RoleWritePolicy,
	Layer: LayerWrite,
	Gives: NeedsCache | NeedsDeletes,
	New:   func(Setup) Settings { return &writeThenDeleteSettings{} },
}

type writeThenDeleteSettings struct{}

func (*writeThenDeleteSettings) Install(s *Stack) {
	s.Write = s.CommitThen(s.Delete)
}
