package liveredis

import (
	"cmp"
	"runtime"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/cachelab/strategies"
)

const (
	bytesInPipeline = 256 << 10
	// A key costs the upload about as much as a value of this size does.
	keyWeight = 1 << 10
	// The upload's rate is taken to be no more than this until it has been seen.
	firstUploadRate = 400 << 20
	leastLead       = 20 * time.Millisecond
)

// upload copies the cache of time zero to the server, and returns when that time is.
//
// TTLs must count from then and not from each SET, or keys that are meant to expire together
// would not. So it picks an instant by which it should be done, and starts again if it isn't.
func (c *Cell) upload() (zero time.Time, err error) {
	s, weight := c.port.server, 0.0
	for _, put := range c.model.Entries() {
		weight += keyWeight + float64(put.Entry.Size)
	}
	runtime.GC() // of what setting up left, so that the run doesn't begin with it
	for lead := leastLead + 3*s.roundTrip + time.Duration(1.5*weight/cmp.Or(s.uploadRate, firstUploadRate)*float64(time.Second)); ; {
		began := time.Now()
		if zero = began.Add(lead); weight > 0 {
			if err := c.setEntries(zero); err != nil {
				return time.Now(), err
			}
			s.uploadRate = max(weight, bytesInPipeline) / time.Since(began).Seconds()
		}
		if err := c.trackEntries(); err != nil {
			return time.Now(), err
		}
		if c.watch.begin(c.ctx, c.port, lead+c.demand.Duration); time.Now().Before(zero) {
			return zero, nil
		}
		lead = 2 * time.Since(began)
	}
}

func (c *Cell) setEntries(zero time.Time) error {
	p, pipe, bytes := c.port, c.port.server.client.Pipeline(), 0
	for key, put := range c.model.Entries() {
		if put.TTL > 0 {
			put.TTL += max(0, time.Until(zero))
		}
		pipe.Do(c.ctx, "SET", p.of(key), encode(put.Entry), "PX", p.change(key, put.TTL))
		p.ledger.stored(key, put.Entry, p.capped(put.TTL))
		if bytes += keyWeight + int(put.Entry.Size); bytes < bytesInPipeline {
			continue
		}
		if _, err := pipe.Exec(uncancelled); cmp.Or(err, c.ctx.Err()) != nil {
			return cmp.Or(err, c.ctx.Err())
		}
		bytes = 0
	}
	_, err := pipe.Exec(uncancelled)
	return err
}

// trackEntries reads each key that starts in an instance's own cache, so that the instance hears when it changes.
func (c *Cell) trackEntries() error {
	if !c.demand.Tracking {
		return nil
	}
	pipes := map[*redis.Client]redis.Pipeliner{}
	for key := range c.model.Entries() {
		if err := c.track(key, pipes); err != nil {
			return err
		}
	}
	for _, pipe := range pipes {
		if _, err := pipe.Exec(c.ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cell) track(key strategies.Key, pipes map[*redis.Client]redis.Pipeliner) error {
	for _, i := range c.model.Trackers(key) {
		reader, err := c.subscribers[i].reader(key)
		if err != nil {
			return err
		}
		if pipes[reader] == nil {
			pipes[reader] = reader.Pipeline()
		}
		if pipes[reader].Exists(c.ctx, c.port.of(key)); pipes[reader].Len() == bytesInPipeline/keyWeight {
			if _, err := pipes[reader].Exec(c.ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
