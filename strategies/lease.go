package strategies

import "time"

// After Nishtala et al., "Scaling Memcache at Facebook", NSDI 2013.
var lease = Mechanism{
	Name:    "lease",
	Summary: "A miss plants a token; a delete voids it; a fill needs it",
	Help: "One reader gets the token and loads while the others poll, which stops a herd. A write's delete voids the token, " +
		"so a value loaded before the write is never stored after it. A key written more often than it can be loaded " +
		"is seldom filled, and its readers wait.",
	Role:  RolePermit,
	Layer: LayerPermit,
	Needs: NeedsCache,
	New: func(Setup) Settings {
		return &leaseSettings{Timeout: 3 * time.Second, Poll: 30 * time.Millisecond, Polls: 20, GiveUp: "load"}
	},
}

type leaseSettings struct {
	Timeout time.Duration `key:"timeout" min:"1ms" help:"the life of the token"`
	waiting
	ServeStale bool `key:"serve_stale" help:"a delete only marks the value, and waiters get it while one reloads"`
}

// The race that the token prevents:
//
//	reader  claim, load v1 ─────────────── put v1: refused, the token is gone
//	writer                  commit v2, DEL
func (l *leaseSettings) Install(s *Stack) {
	miss := s.Miss
	try := func(c *Call, _ bool) (bool, error) {
		token := c.NewToken()
		claim, entry, err := c.Cache.Claim(c.Key, c.Seen, token, l.Timeout)
		switch {
		case err != nil:
			c.Cache.Release(c.Key, token) // the claim may have landed
			return true, loadWithoutFilling(c, miss)
		case claim == Changed:
			c.Answer = entry
			return true, nil
		case claim == Held:
			return true, loadWithoutFilling(c, miss)
		case claim == Taken:
			c.Seen = entry
			return false, nil
		}
		c.Put.IfToken = token
		rebuilds := c.Rebuilds
		if err = miss(c); c.Rebuilds == rebuilds {
			c.Cache.Release(c.Key, token)
		}
		return true, err
	}
	s.Miss = func(c *Call) error { return l.poll(c, try, miss) }

	if l.ServeStale {
		s.Drop.Keep = true
		s.Due = append(s.Due, func(c *Call) Due {
			if c.Seen.Marked {
				return RefreshNow
			}
			return Fresh
		})
	}
}
