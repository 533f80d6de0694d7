package world

import "math"

// warmLocal fills each instance's own cache with what Redis has, or else with the row.
func (p *preloader) warmLocal(families []*family) {
	tier, instances := p.stack.Local, float64(len(p.instances))
	typical := lifetime{ttl: tier.TTL.Seconds(), fresh: forever}
	fateOf := func(reads, changes float32) *fate {
		if !p.isHot(reads) {
			reads = 0
		}
		if !tier.Invalidated {
			changes /= float32(instances) // it hears only of its own
		}
		return p.fate.of(typical.at(reads, changes, len(p.instances)))
	}
	typical.evictAfter = evictionAge(p.classes(families), func(c class, evictAfter float64) float64 {
		typical.evictAfter = evictAfter
		return fateOf(c.reads, c.changes).presence()
	}, func(keys, _ float64) bool { return keys > float64(tier.Size) })

	c := &p.helper.call
	for _, f := range families {
		for i, reads := range f.reads {
			// The gaps between the instances that have it are geometric. Up to a half, -ln(1-x) is under x+x².
			first := p.stream.ExpFloat64()
			if most := typical.mostPresence(float64(reads)/instances, 0); most < 0.5 && first > instances*most*(1+most) {
				continue
			}
			fate := fateOf(reads, f.changes[i])
			density := -math.Log1p(-fate.presence())
			for at := first / density; at >= 0 && at < instances; at = math.Floor(at) + 1 + p.stream.ExpFloat64()/density {
				in, inRedis := p.instances[int(at)].life, false
				c.Key = f.key(i)
				if c.Answer, inRedis = p.redis.Peek(c.Key); !inRedis {
					c.Answer = p.db.Current(c.Key)
				}
				if in.Tracks && !inRedis {
					continue
				}
				if in.Local.Preload(c, seconds(fate.drawAge(p.stream))); in.Tracks {
					p.redis.Track(c.Key, in.tracker)
				}
			}
		}
	}
}
