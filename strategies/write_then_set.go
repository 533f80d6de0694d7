package strategies

var writeThenSet = Mechanism{
	Name:    "write-then-set",
	Summary: "Commit, then store the new value: write-through",
	Help: "Writes cause no misses. Two writers can store in the other order from their commits, and a late fill can " +
		"overwrite the new value; either leaves the old one until the next write or the TTL.",
	Role:  RoleWritePolicy,
	Layer: LayerWrite,
	Gives: NeedsCache,
	New:   func(Setup) Settings { return &writeThenSetSettings{} },
}

type writeThenSetSettings struct{}

func (*writeThenSetSettings) Install(s *Stack) {
	s.OnWrite, s.Write = Replaces, s.CommitThen(s.Overwrite)
}
