package strategies

var keyLimit = Mechanism{
	Name:    "key-limit",
	Summary: "Reads of one key beyond a rate are degraded",
	Help: "The excess gets any local value that there is, or else a default answer, so a hot key can't saturate its " +
		"shard. Without a local cache, most of that key's readers get nothing useful. Core workloads are exempt.",
	Layer: LayerKeyLimit,
	New:   func(Setup) Settings { return &keyLimitSettings{Rate: 1000} },
}

type keyLimitSettings struct {
	Rate  float64 `key:"rate" above:"0" max:"1e9" help:"reads a second of each key, over all instances"`
	Burst int     `key:"burst" zero:"auto" min:"1" max:"1e9" help:"reads that may pass at once; auto is a tenth of a second's worth"`
}

func (k *keyLimitSettings) Install(s *Stack) {
	keys := newBuckets(s, shareRate(s, k.Rate, k.Burst))
	s.Enter = append(s.Enter, func(c *Call) bool {
		if c.Cold || c.Core || keys.take(c, c.Key) {
			return false
		}
		s.Degrade(c)
		return true
	})
}
