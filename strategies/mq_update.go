package strategies

var mqUpdate = Mechanism{
	Name:    "mq-update",
	Summary: "Commit, then send a message whose consumer stores the new value",
	Help: "Writes cause no misses. Reads are stale until the message is handled, and one that is delivered late or " +
		"twice puts an old value back, unless there is a version-guard or the consumer reads the row afresh.",
	Role:  RoleWritePolicy,
	Layer: LayerWrite,
	Gives: NeedsCache,
	New:   func(Setup) Settings { return &mqUpdateSettings{Action: "update"} },
}

type mqUpdateSettings struct {
	Action string `key:"action" oneof:"update reread" help:"the consumer stores the message's value, or what it reads from the primary"`
}

func (m *mqUpdateSettings) Install(s *Stack) {
	consume(s, m.Action)
	s.Write = s.CommitThen(send(0))
}
