package strategies

var rateLimit = Mechanism{
	Name:    "rate-limit",
	Summary: "Requests beyond a rate are rejected at the door",
	Help: "A cap on all requests can't tell users from attackers, and rejects both alike. A cap for each client can, " +
		"unless the attack comes from many sources. Each instance has an even share of either.",
	Layer: LayerDoor,
	New:   func(Setup) Settings { return &rateLimitSettings{Rate: 50_000, ClientBurst: 20} },
}

type rateLimitSettings struct {
	Rate        float64 `key:"rate" zero:"unlimited" above:"0" max:"1e9" help:"requests a second, in all"`
	Burst       int     `key:"burst" zero:"auto" min:"1" max:"1e9" help:"requests that may pass at once; auto is a tenth of a second's worth"`
	PerClient   float64 `key:"per_client" try:"100" zero:"unlimited" above:"0" max:"1e9" help:"requests a second from each of a workload's sources"`
	ClientBurst int     `key:"client_burst" min:"1" max:"1e9" help:"requests from one source that may pass at once"`
}

func (r *rateLimitSettings) Install(s *Stack) {
	if r.Rate > 0 {
		limit, tokens := shareRate(s, r.Rate, r.Burst), NewMemory(s, bucket(0))
		s.Door = append(s.Door, func(c *Call) error { return rejectUnless(limit.take(tokens.Use(c), c.Now())) })
	}
	// This is asked first, so that one client's excess doesn't use up everyone's share.
	if r.PerClient > 0 {
		clients := newBuckets(s, shareRate(s, r.PerClient, r.ClientBurst))
		s.Door = append(s.Door, func(c *Call) error { return rejectUnless(clients.take(c, Key{ID: int64(c.Source)})) })
	}
}

func rejectUnless(allowed bool) error {
	if allowed {
		return nil
	}
	return ErrRejected
}
