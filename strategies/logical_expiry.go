package strategies

import "time"

var logicalExpiry = Mechanism{
	Name:    "logical-expiry",
	Summary: "An expired entry is served while one reader refreshes it",
	Help: "The entry carries its own expiry and outlives it. A read after that gets the old value at once, and starts a " +
		"refresh behind it. No reader waits for an expiry, but a rarely read row can be far older than its TTL, " +
		"and a true miss, as after a delete or a flush, is unprotected.",
	Role:  RoleRefresh,
	Layer: LayerRefresh,
	Needs: NeedsCache | NeedsTTL,
	New: func(Setup) Settings {
		return &logicalExpirySettings{Lock: true, LockTimeout: 10 * time.Second, OnMiss: "load"}
	},
}

type logicalExpirySettings struct {
	Keep        time.Duration `key:"keep" zero:"forever" min:"1ms" help:"how long Redis keeps the entry after its TTL"`
	Lock        bool          `key:"lock" try:"" help:"one refresh at a time; without it every expired read starts one"`
	LockTimeout time.Duration `key:"lock_timeout" min:"1ms" help:"the life of that lock"`
	OnMiss      string        `key:"on_miss" try:"" oneof:"load not-found" help:"on a true miss, load as usual, or assume that everything was preloaded and answer \"not found\""`
}

func (l *logicalExpirySettings) Install(s *Stack) {
	s.Shape = append(s.Shape, func(c *Call) {
		if c.Put.Entry.Null {
			return // kept for ever, an attack's nulls would fill Redis
		}
		c.Put.Entry.FreshUntil = c.Now() + c.Put.TTL
		if c.Put.TTL += l.Keep; l.Keep == 0 {
			c.Put.TTL = 0
		}
	})
	s.Due = append(s.Due, func(c *Call) Due {
		if !c.Seen.Null && c.Now() >= c.Seen.FreshUntil {
			return RefreshBehind
		}
		return Fresh
	})
	if l.OnMiss == "not-found" {
		reload := s.Reload
		s.Reload = func(c *Call) error {
			if c.Seen.Has {
				return reload(c)
			}
			c.NotFound()
			return nil
		}
	}
	if l.Lock {
		refresh, guard := s.Refresh, mutex{space: SpaceRefreshLock, timeout: l.LockTimeout}
		s.Refresh = func(c *Call) error {
			_, err := guard.run(s, c, refresh)
			return err
		}
	}
}
