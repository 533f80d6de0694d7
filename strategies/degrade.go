package strategies

var degrade = Mechanism{
	Name:    "degrade",
	Summary: "A read that would fail gets an old local value, or a default",
	Help: "When Redis fails, reads are not sent on to the database, which keeps it for writes and for core workloads. " +
		"Those get no default either: they load, or fail. A default answer is no success, and an old value can be " +
		"of any age.",
	Layer: LayerRescue,
	New:   func(Setup) Settings { return &degradeSettings{} },
}

type degradeSettings struct{}

func (*degradeSettings) Install(s *Stack) {
	reload := s.Reload
	s.Reload = func(c *Call) error {
		if c.Facts.Has(CacheFailed) && !c.Core {
			return ErrUnavailable
		}
		return reload(c)
	}
	s.Rescue = func(c *Call) bool {
		if !c.Core {
			s.Degrade(c)
		}
		return !c.Core
	}
}
