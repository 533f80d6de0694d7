package strategies

import (
	"cmp"
	"math"
	"time"
)

// After Vattani, Chierichetti and Lowenstein, "Optimal Probabilistic Cache
// Stampede Prevention", VLDB 2015.
var xfetch = Mechanism{
	Name:    "xfetch",
	Summary: "Readers reload early, by chance, as the expiry nears",
	Help: "A reader reloads when now − load time × beta × ln U passes the expiry, for a uniform U. A hot key is renewed " +
		"by about e readers, with no lock. It does nothing for a key that is deleted or flushed, or too rarely read " +
		"to be caught just before its expiry.",
	Role:  RoleRefresh,
	Layer: LayerRefresh,
	Needs: NeedsCache | NeedsTTL,
	New:   func(Setup) Settings { return &xfetchSettings{Beta: 1} },
}

type xfetchSettings struct {
	Beta float64 `key:"beta" above:"0" max:"1e6" help:"higher reloads earlier"`
}

// Further from the expiry than this many load times, the chance is under 1e-17.
const xfetchReach = 40

func (x *xfetchSettings) Install(s *Stack) {
	lastLoadTime := NewMemory(s, time.Duration(0))
	s.Shape = append(s.Shape, func(c *Call) {
		// A value that a write stores was never loaded, and takes the latest load's time.
		last := lastLoadTime.Use(c)
		*last = cmp.Or(c.Put.Entry.LoadTime, *last)
		c.Put.Entry.FreshUntil, c.Put.Entry.LoadTime = c.Now()+c.Put.TTL, *last
	})
	s.Due = append(s.Due, func(c *Call) Due {
		left, scale := float64(c.Seen.FreshUntil-c.Now()), x.Beta*float64(c.Seen.LoadTime)
		if left <= 0 || left < xfetchReach*scale && c.Chance(math.Exp(-left/scale)) {
			return RefreshNow
		}
		return Fresh
	})
}
