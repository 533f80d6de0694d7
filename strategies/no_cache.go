package strategies

var noCache = Mechanism{
	Name:    "no-cache",
	Summary: "Every request goes to the database: the baseline",
	Help:    "Nothing is cached, so the database takes the whole load and the table shows what a cache would save.",
	Role:    RoleWritePolicy,
	Layer:   LayerWrite,
	New:     func(Setup) Settings { return &noCacheSettings{} },
}

type noCacheSettings struct{}

func (*noCacheSettings) Install(s *Stack) {
	nothing := func(*Call) error { return nil }
	s.Lookup, s.Store, s.Copies = nothing, nothing, 0
	s.Write = s.CommitThen()
}
