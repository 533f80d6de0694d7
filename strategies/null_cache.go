package strategies

import "time"

var nullCache = Mechanism{
	Name:    "null-cache",
	Summary: "\"Not found\" is cached too, for a short time",
	Help: "Repeated requests for a missing row stop at Redis. An attacker who never repeats an id still reaches the " +
		"database every time, and now fills Redis as well. An insert invalidates the null like any entry, late fills included. An error is never cached.",
	Layer: LayerNull,
	Needs: NeedsCache,
	New:   func(Setup) Settings { return &nullCacheSettings{TTL: time.Minute, Trust: true} },
}

type nullCacheSettings struct {
	TTL   time.Duration `key:"ttl" min:"1ms" help:"how long \"not found\" is kept"`
	Trust bool          `key:"trust" try:"" help:"false stores the null but treats it as a miss when it is read, which undoes the point"`
}

func (n *nullCacheSettings) Install(s *Stack) {
	s.Shape = append(s.Shape, func(c *Call) {
		if c.Put.Entry.Null {
			c.Put.Entry.Has, c.Put.TTL = true, n.TTL
		}
	})
	if !n.Trust {
		look := s.Lookup
		s.Lookup = func(c *Call) error {
			err := look(c)
			if c.Seen.Null {
				c.Seen = Entry{}
			}
			return err
		}
	}
}
