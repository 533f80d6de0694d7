package strategies

import "time"

// The one topic that write policies use; a strategy has only one such policy.
const topicChanges = "changes"

// send returns a step that puts the call's change on the queue.
func send(delay time.Duration) Step {
	return func(c *Call) error {
		c.outgoing[0] = c.Message()
		err := c.Queue.Send(topicChanges, delay, c.outgoing[:]...)
		if err != nil {
			c.FailedDeletes++
		}
		return err
	}
}

// consuming is what the consumer of a change does about it.
type consuming struct {
	Action       string `key:"action" oneof:"delete update reread" help:"the consumer deletes the key, stores the message's value, or stores what it reads from the primary"`
	DeleteInline bool   `key:"delete_inline" help:"delete on the write path as well"`
}

// install sets the consumer, and a write that sends nothing itself.
func (m *consuming) install(s *Stack) {
	consume(s, m.Action)
	if s.Write = s.CommitThen(); m.DeleteInline {
		s.Write = s.CommitThen(s.Delete)
	}
}

func consume(s *Stack, action string) {
	if s.Consumers[topicChanges] = s.Delete; action == "delete" {
		return
	}
	s.OnWrite = Replaces
	s.Consumers[topicChanges] = func(c *Call) (err error) {
		if action == "reread" {
			if c.Answer, err = c.DB.Read(c.Key, true); err != nil {
				return err
			}
		}
		return s.Overwrite(c)
	}
}

// drain handles a table's messages in batches, until it has seen each once.
// handle returns those that are to be kept for another time.
func drain(c *Call, table Table, batch int, handle func([]Message) (keep []Message, err error)) error {
	for {
		messages, err := c.DB.Oldest(table, batch)
		if err != nil || len(messages) == 0 {
			return err
		}
		last, full := messages[len(messages)-1].Seq, len(messages) == batch
		keep, err := handle(messages)
		if err == nil {
			// A crash before this point means that they are handled again.
			err = c.DB.Replace(table, last, keep...)
		}
		if err != nil || !full || len(keep) > 0 {
			return err
		}
	}
}
