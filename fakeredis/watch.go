package fakeredis

// This file is for those who order commands, or tell of them.

// Do gives a command its effect at once. It sends no notices. A tracker, unless negative, is as in a Client.
func (s *Server) Do(cmd *Command, tracker int) Reply {
	c := command{server: s, tracker: tracker, Command: *cmd}
	c.apply(&s.shards[s.ShardOf(c.Key)], s.kernel.Now())
	return c.result()
}

// result leaves out what the operation doesn't return.
func (c *command) result() Reply {
	switch {
	case c.Err != nil:
		return Reply{Err: c.Err}
	case c.Op == OpLock:
		return Reply{OK: c.OK}
	case c.Op == OpClaim:
		return Reply{Entry: c.Entry, Claim: c.Claim}
	}
	return c.Reply
}

// A Watcher is shown a command as it takes effect, or is refused.
type Watcher func(*Command, Reply)

func (c *command) show() {
	if c.watcher != nil {
		c.watcher(new(c.Command), c.result())
	}
}
