package strategies

var cdc = Mechanism{
	Name:    "cdc",
	Summary: "A consumer follows the database's change log",
	Help: "Every commit is invalidated, whoever made it and whatever became of the writer. Until the change arrives, " +
		"reads are stale, even the writer's own; delete_inline mends that for the app's writes.",
	Role:  RoleWritePolicy,
	Layer: LayerWrite,
	Gives: NeedsCache | NeedsDeletes,
	New:   func(Setup) Settings { return &cdcSettings{consuming{Action: "delete"}} },
}

type cdcSettings struct{ consuming }

func (d *cdcSettings) Install(s *Stack) {
	d.install(s)
	s.Follows = topicChanges
}
