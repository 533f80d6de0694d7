package strategies

import "time"

var ttlJitter = Mechanism{
	Name:    "ttl-jitter",
	Summary: "Each TTL gets a random extra",
	Help: "Keys that were filled together expire over the spread, not at one instant. It doesn't help one hot key " +
		"or a flush, and an outdated entry can now last TTL plus spread.",
	Layer: LayerJitter,
	Needs: NeedsCache | NeedsTTL,
	New:   func(s Setup) Settings { return &jitterSettings{Spread: s.TTL / 4} },
}

type jitterSettings struct {
	Spread time.Duration `key:"spread" help:"the most that is added; by default a quarter of the TTL"`
}

// Shrink leaves one TTL to try, since none runs out.
func (j *jitterSettings) Shrink() string {
	j.Spread = 0
	return ""
}

func (j *jitterSettings) Install(s *Stack) {
	choices := int(j.Spread/time.Millisecond) + 1 // Redis counts whole milliseconds
	s.Shape = append(s.Shape, func(c *Call) { c.Put.TTL += time.Duration(c.Choose(choices)) * time.Millisecond })
}
