package liveredis

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/cachelab/strategies"
)

// The ways in which a port's keys are lost: flushed, or taken back to an earlier time.

const keysInUnlink = 500

// remove stops at the first failure, since a server that is gone would take long over each.
func (p *port) remove(keys []strategies.Key) error {
	byMaster := make([][]string, len(p.tags))
	for _, key := range keys {
		byMaster[p.master(key)] = append(byMaster[p.master(key)], p.all(key)...)
		p.ledger.saw(key, strategies.Entry{})
	}
	var first error
	for _, names := range byMaster {
		for batch := range slices.Chunk(names, keysInUnlink) {
			if err := p.server.client.Unlink(uncancelled, batch...).Err(); err != nil {
				first = cmp.Or(first, err)
				break
			}
		}
	}
	return first
}

func (p *port) removeAll() error {
	return p.remove(p.ledger.pick(func(strategies.Key) bool { return true }))
}

// A rewind can put keys back as they were when it began. It copies each just before its first change.
type rewind struct {
	covers func(strategies.Key) bool
	mutex  sync.Mutex
	copies map[strategies.Key]func() original
}

type original struct {
	value  string
	fields map[string]string // of a filter
	until  time.Time
	err    error
}

// rewinds holds those under way. Only the kernel's goroutine changes it.
type rewinds struct{ atomic.Pointer[[]*rewind] }

func (r *rewinds) all() []*rewind {
	if all := r.Load(); all != nil {
		return *all
	}
	return nil
}

func (r *rewinds) begin(covers func(strategies.Key) bool) *rewind {
	added := &rewind{covers: covers, copies: map[strategies.Key]func() original{}}
	r.Store(new(append(slices.Clone(r.all()), added)))
	return added
}

func (r *rewinds) end(ended *rewind) {
	r.Store(new(slices.DeleteFunc(slices.Clone(r.all()), func(other *rewind) bool { return other == ended })))
}

func (p *port) keepForRewind(key strategies.Key) {
	for _, r := range p.rewinds.all() {
		if !r.covers(key) {
			continue
		}
		r.mutex.Lock()
		if r.copies[key] == nil {
			r.copies[key] = sync.OnceValue(func() original { return p.copyOf(key) })
		}
		keep := r.copies[key]
		r.mutex.Unlock()
		keep()
	}
}

func (p *port) copyOf(key strategies.Key) (o original) {
	pipe, name := p.server.client.Pipeline(), p.of(key)
	ttl, value, fields := pipe.PTTL(uncancelled, name), new(redis.StringCmd), new(redis.MapStringStringCmd)
	if key.Space == strategies.SpaceFilter {
		fields = pipe.HGetAll(uncancelled, name)
	} else {
		value = pipe.Get(uncancelled, name)
	}
	_, err := pipe.Exec(uncancelled)
	return original{value.Val(), fields.Val(), time.Now().Add(ttl.Val()), p.check(err)}
}

// restore needs every other command to have ended.
func (p *port) restore(r *rewind) (err error) {
	pipe := p.server.client.Pipeline()
	for key, copied := range r.copies {
		o, name := copied(), p.of(key)
		if o.err != nil {
			continue
		}
		ttl := max(0, time.Until(o.until).Truncate(time.Millisecond))
		entry, _ := decode(o.value, p.ledger.now().Milliseconds()) // a bad one shows when it is read
		switch p.ledger.stored(key, entry, ttl); {
		case ttl > 0 && len(o.fields) > 0:
			err = cmp.Or(err, p.restoreFilter(key, o.fields, ttl))
		case ttl > 0 && o.value != "":
			pipe.Set(uncancelled, name, o.value, ttl)
		default:
			pipe.Del(uncancelled, name)
		}
	}
	_, failure := pipe.Exec(uncancelled)
	return cmp.Or(err, failure)
}

// restoreFilter is one script, so that the filter is never without a TTL.
func (p *port) restoreFilter(key strategies.Key, fields map[string]string, ttl time.Duration) error {
	args := []any{p.filters.layoutOf(key).name, ttl.Milliseconds()}
	for field, value := range fields {
		args = append(args, field, value)
	}
	return p.server.call(filterRestoreScript, p.all(key), args...).Err()
}
