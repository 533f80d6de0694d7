package strategies

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

var split = Mechanism{
	Name:    "split",
	Summary: "Each part of a row is cached under its own key",
	Help: "A reader of one part moves only its bytes, and a write invalidates only the part it changed. " +
		"A reader of the whole row pays a round trip, and perhaps a load, for each part.",
	Layer: LayerSplit,
	Needs: NeedsCache | NeedsParts,
	New: func(s Setup) Settings {
		ttls := map[string]time.Duration{}
		for _, part := range s.Parts {
			ttls[part] = s.TTL
		}
		return &splitSettings{ttls}
	},
}

type splitSettings struct {
	TTL map[string]time.Duration `key:"ttl" zero:"never" min:"1ms" help:"of each part, as split.ttl.NAME; by default the strategy's"`
}

func (p *splitSettings) Check(setup Setup) error {
	for _, part := range slices.Sorted(maps.Keys(p.TTL)) {
		if p.TTL[part] == 0 && setup.TTL > 0 {
			return fmt.Errorf("`ttl.%s` can be \"never\" only if the strategy's `ttl` is (the parts are %s)", part, strings.Join(setup.Parts, ", "))
		}
	}
	return nil
}

func (p *splitSettings) Install(s *Stack) {
	s.Split = true
	// First, since the other rules start from the TTL.
	s.Shape = slices.Insert(s.Shape, 0, func(c *Call) {
		if c.Key.Part > 0 {
			c.Put.TTL = p.TTL[s.Parts[c.Key.Part-1]]
		}
	})
	s.Enter = append(s.Enter, func(c *Call) bool {
		if c.Key.Space == SpaceRow {
			c.Key.Part = c.Change.Part
		}
		return false
	})
	read := s.Read
	s.Read = func(c *Call) error {
		if c.Key.Space != SpaceRow || c.Key.Part > 0 {
			return read(c)
		}
		return readParts(c, len(s.Parts), read)
	}
	s.WrapChanges(func(next Step) Step {
		return func(c *Call) (failure error) {
			if c.Key.Space != SpaceRow {
				return next(c)
			}
			row := c.Answer
			for part := uint8(1); int(part) <= len(s.Parts); part++ {
				if c.Change.Part == 0 || c.Change.Part == part {
					c.Key.Part, c.Answer.Size = part, uint32(float64(row.Size)*s.PartShares[part-1])
					failure = cmp.Or(next(c), failure)
				}
			}
			c.Key.Part, c.Answer = 0, row
			return failure
		}
	})
}

// readParts pieces a row together. It is a hit only if every part is.
func readParts(c *Call, parts int, read Step) (err error) {
	const hits = Hit | LocalHit
	allHit := hits
	for part := 1; part <= parts && err == nil && !c.Answer.Null; part++ {
		c.Key.Part, c.Seen, c.Put, c.NoFill = uint8(part), Entry{}, Put{}, false
		err = read(c)
		allHit, c.Facts = allHit&c.Facts, c.Facts&^hits
		c.Parts = append(c.Parts, c.Answer.Version)
	}
	if c.Answer.Null {
		c.Parts = c.Parts[:0]
	}
	c.Key.Part, c.Facts = 0, c.Facts|allHit
	return err
}
