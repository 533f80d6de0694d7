package strategies

var ttlOnly = Mechanism{
	Name:    "ttl-only",
	Summary: "Writes leave the cache alone",
	Help:    "An entry is served until its TTL ends, whatever happens to the row. Writes cause no misses, and a read can be a whole TTL out of date.",
	Role:    RoleWritePolicy,
	Layer:   LayerWrite,
	Gives:   NeedsCache,
	New:     func(Setup) Settings { return &ttlOnlySettings{} },
}

type ttlOnlySettings struct{}

func (*ttlOnlySettings) Install(s *Stack) {
	s.OnWrite = Keeps
	s.Write = s.CommitThen()
}
