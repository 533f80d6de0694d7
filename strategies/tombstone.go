package strategies

import "time"

// After the delete hold-off of Facebook's memcache, and MediaWiki's WANObjectCache.
var tombstone = Mechanism{
	Name:    "tombstone",
	Summary: "A delete leaves a marker that refuses fills for a while",
	Help: "Nothing read from a lagging replica, or before the write, can be cached during the hold. Every read of the row " +
		"goes to the database meanwhile, so a row written more often than the hold is never cached. " +
		"Lag beyond the hold defeats it. It removes the value, so lease.serve_stale has none to serve.",
	Layer: LayerPermit,
	Needs: NeedsCache | NeedsDeletes,
	New:   func(Setup) Settings { return &tombstoneSettings{Hold: 2 * time.Second} },
}

type tombstoneSettings struct {
	Hold time.Duration `key:"hold" min:"1ms" help:"the life of the marker"`
}

func (t *tombstoneSettings) Install(s *Stack) { s.Drop.Hold = t.Hold }
