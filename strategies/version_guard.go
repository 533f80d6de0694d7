package strategies

var versionGuard = Mechanism{
	Name:    "version-guard",
	Summary: "A store never replaces a newer version",
	Help: "Updates that arrive out of order, and late fills over an update, are refused. It can compare only with what " +
		"is cached: after a delete or an eviction, any version gets in.",
	Layer: LayerPermit,
	Needs: NeedsCache,
	New:   func(Setup) Settings { return &versionGuardSettings{} },
}

type versionGuardSettings struct{}

func (*versionGuardSettings) Install(s *Stack) {
	s.Shape = append(s.Shape, func(c *Call) { c.Put.IfNewer = true })
}
