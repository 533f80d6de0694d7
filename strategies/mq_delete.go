package strategies

var mqDelete = Mechanism{
	Name:    "mq-delete",
	Summary: "Commit, then send a message whose consumer deletes the key",
	Help: "A delete that fails is tried again by the consumer. Reads are stale until the message is handled, " +
		"and a crash or timeout between the commit and the send loses it for good.",
	Role:  RoleWritePolicy,
	Layer: LayerWrite,
	Gives: NeedsCache | NeedsDeletes,
	New:   func(Setup) Settings { return &mqDeleteSettings{} },
}

type mqDeleteSettings struct{}

func (*mqDeleteSettings) Install(s *Stack) {
	consume(s, "delete")
	s.Write = s.CommitThen(send(0))
}
