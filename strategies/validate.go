package strategies

var validate = Mechanism{
	Name:    "validate",
	Summary: "Impossible ids are turned away at once",
	Help:    "An id of zero or less costs nothing, and counts as filtered. An attacker has only to use plausible ids.",
	Layer:   LayerDoor,
	New:     func(Setup) Settings { return &validateSettings{} },
}

type validateSettings struct{}

func (*validateSettings) Install(s *Stack) {
	s.Enter = append(s.Enter, func(c *Call) bool {
		if c.Key.ID > 0 {
			return false
		}
		c.Facts |= Filtered
		c.NotFound()
		return true
	})
}
