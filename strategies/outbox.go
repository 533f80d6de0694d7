package strategies

import "time"

var outbox = Mechanism{
	Name:    "outbox",
	Summary: "An event commits with the row, and a publisher sends it on",
	Help: "No crash can part a commit from its invalidation. Reads are stale for the poll and the queue's delay, " +
		"the polls are load on the database, and writes that bypass the app leave no event.",
	Role:  RoleWritePolicy,
	Layer: LayerWrite,
	Gives: NeedsCache | NeedsDeletes,
	New: func(Setup) Settings {
		return &outboxSettings{Poll: 100 * time.Millisecond, Batch: 1000, Action: "delete"}
	},
}

type outboxSettings struct {
	Poll  time.Duration `key:"poll" min:"1ms" help:"how often the publisher looks at the table"`
	Batch int           `key:"batch" min:"1" max:"1e6" help:"events that it takes at once"`
	consuming
}

func (o *outboxSettings) Install(s *Stack) {
	o.install(s)
	s.Outbox = "outbox"
	s.Jobs = append(s.Jobs, Job{First: o.Poll, Every: o.Poll, Step: func(c *Call) error {
		return drain(c, s.Outbox, o.Batch, func(events []Message) ([]Message, error) {
			return nil, c.Queue.Send(topicChanges, 0, events...)
		})
	}})
}
