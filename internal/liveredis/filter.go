package liveredis

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/cachelab/strategies"
)

// A filter is a hash whose field "state" names its builder. Its contents are
// in a module's key beside it, or else in the hash's other fields, where they
// give the very answers of the simulated filter.

// A layout is one way to hold a filter.
type layout struct {
	name string // as the scripts know it
	// reserve has the arguments of a module's RESERVE.
	reserve []any
	// mark adds an id to some fields. It is nil for a module.
	mark func(fields marks, id int64)
	// covers reports whether a field has all of an id's marks.
	covers func(field string, marks []byte) bool
}

type marks map[int64][]byte

func (m marks) appendTo(args []any, fields []int64) []any {
	for _, field := range fields {
		args = append(args, field, m[field])
	}
	return args
}

func (m marks) fields() []int64 { return slices.Collect(maps.Keys(m)) }

const (
	bloomFieldBytes    = 60 // fills one of the allocator's sizes
	bucketsInField     = 8
	itemsInFill        = 1000
	leastModuleCuckoo  = 0.001
	moduleCuckooErrors = 4.0 / 255 // when it is full, with buckets of 2
)

func bloomLayout(shape strategies.FilterShape) *layout {
	bits := shape.Bits()
	return &layout{
		name: "bloom",
		mark: func(fields marks, id int64) {
			for _, bit := range bits(id) {
				field := int64(bit / 8 / bloomFieldBytes)
				if fields[field] == nil {
					fields[field] = make([]byte, bloomFieldBytes)
				}
				fields[field][bit/8%bloomFieldBytes] |= 1 << (bit % 8)
			}
		},
		covers: func(field string, marks []byte) bool {
			for i, mark := range marks {
				if i >= len(field) || field[i]&mark != mark {
					return false
				}
			}
			return true
		},
	}
}

// cuckooLayout lets buckets grow, so it needs no kicks, and is never full.
func cuckooLayout(shape strategies.FilterShape) *layout {
	return &layout{
		name: "cuckoo",
		mark: func(fields marks, id int64) {
			bucket, tag := shape.Fingerprint(id)
			field := int64(bucket / bucketsInField)
			fields[field] = append(strconv.AppendUint(append(fields[field], '<'), uint64(tag)*bucketsInField+bucket%bucketsInField, 36), '>')
		},
		covers: func(field string, marks []byte) bool { return strings.Contains(field, string(marks)) },
	}
}

// modules says which kinds of filter to leave to the server.
type modules struct{ bloom, cuckoo bool }

func (m modules) layout(shape strategies.FilterShape) *layout {
	switch {
	case m.bloom && !shape.Cuckoo:
		return &layout{name: "BF", reserve: []any{shape.ErrorRate, shape.Capacity}}
	case !shape.Cuckoo:
		return bloomLayout(shape)
	case m.cuckoo && shape.ErrorRate >= leastModuleCuckoo:
		// Its fingerprints are one byte, so only spare room can lower its errors.
		load := min(0.5, shape.ErrorRate/moduleCuckooErrors)
		return &layout{name: "CF", reserve: []any{max(4, int64(float64(shape.Capacity)/load)), "BUCKETSIZE", 2}}
	}
	return cuckooLayout(shape)
}

// filters is what a port remembers of them.
type filters struct {
	inModule modules
	mutex    sync.Mutex
	layouts  map[strategies.Key]*layout
	// Nobody can ask an unfinished filter, so its fields are gathered here and sent once each.
	unsent map[strategies.Token]marks
}

// layoutOf falls back on a layout in which a filter that was never begun is found lost.
func (f *filters) layoutOf(key strategies.Key) *layout {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if l := f.layouts[key]; l != nil {
		return l
	}
	return cuckooLayout(strategies.FilterShape{Capacity: 1, ErrorRate: 0.5})
}

func (f *filters) begin(key strategies.Key, shape strategies.FilterShape) *layout {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.layouts == nil {
		f.layouts, f.unsent = map[strategies.Key]*layout{}, map[strategies.Token]marks{}
	}
	f.layouts[key] = f.inModule.layout(shape)
	return f.layouts[key]
}

// gathered returns a builder's fields, which only it uses.
func (f *filters) gathered(builder strategies.Token) marks {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.unsent[builder] == nil && f.unsent != nil {
		f.unsent[builder] = marks{}
	}
	return f.unsent[builder]
}

func (f *filters) forget(builder strategies.Token) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	delete(f.unsent, builder)
}

func (p *port) FilterHas(key strategies.Key, id int64) (strategies.Membership, error) {
	state, has, err := p.askFilter(key, id)
	switch {
	case err != nil:
		return strategies.NoAnswer, p.check(err)
	case state == "":
		return strategies.NoFilter, nil
	case strings.HasSuffix(state, "?"):
		return strategies.Unfinished, nil
	case has:
		return strategies.MaybePresent, nil
	}
	return strategies.Absent, nil
}

func (p *port) askFilter(key strategies.Key, id int64) (state string, has bool, err error) {
	l := p.filters.layoutOf(key)
	if l.mark == nil {
		reply, err := p.server.call(filterHasScript, p.all(key), l.name, id).StringSlice()
		if err != nil {
			return "", false, err
		}
		return reply[0], reply[1] == "1", nil
	}
	wanted, asked := marks{}, []string{"state"}
	l.mark(wanted, id)
	fields := wanted.fields()
	for _, field := range fields {
		asked = append(asked, strconv.FormatInt(field, 10))
	}
	reply, err := p.server.client.HMGet(uncancelled, p.of(key), asked...).Result()
	if err != nil {
		return "", false, err
	}
	state, _ = reply[0].(string)
	for i, field := range fields {
		if value, _ := reply[1+i].(string); !l.covers(value, wanted[field]) {
			return state, false, nil
		}
	}
	return state, true, nil
}

func (p *port) FilterBegin(key strategies.Key, shape strategies.FilterShape, token strategies.Token, ttl time.Duration) (bool, error) {
	l := p.filters.begin(key, shape)
	began, err := p.server.call(filterBeginScript, p.all(key), append([]any{l.name, uint64(token), p.change(key, ttl)}, l.reserve...)...).Bool()
	return began, p.check(err)
}

func (p *port) FilterFill(key strategies.Key, token strategies.Token, ids []int64, last bool, ttl time.Duration) (owned bool, err error) {
	l, items := p.filters.layoutOf(key), []any{}
	switch gathered := p.filters.gathered(token); {
	case l.mark == nil:
		for _, id := range ids {
			items = append(items, id)
		}
	case gathered != nil:
		for _, id := range ids {
			l.mark(gathered, id)
		}
		if last {
			items = gathered.appendTo(items, gathered.fields())
		}
	}
	for more := true; more; more = owned && len(items) > 0 {
		batch := items[:min(len(items), itemsInFill)]
		items = items[len(batch):]
		finishes := last && len(items) == 0
		if finishes {
			ttl = 0
		}
		owned, err = p.server.call(filterFillScript, p.all(key), append([]any{l.name, uint64(token), p.change(key, ttl), finishes}, batch...)...).Bool()
	}
	if last || !owned && err == nil {
		p.filters.forget(token)
	}
	return owned, p.check(err)
}

var editNames = map[strategies.Op]string{strategies.OpRead: "read", strategies.OpInsert: "insert", strategies.OpDelete: "delete"}

func (p *port) FilterEdit(key strategies.Key, edit strategies.FilterEdit) (strategies.Token, error) {
	p.keepForRewind(key)
	l := p.filters.layoutOf(key)
	args := []any{l.name, editNames[edit.Op], uint64(edit.Filter)}
	if own := (marks{}); l.mark == nil {
		args = append(args, edit.ID)
	} else {
		l.mark(own, edit.ID)
		args = own.appendTo(args, own.fields())
	}
	builder, err := p.server.call(filterEditScript, p.all(key), args...).Uint64()
	return strategies.Token(builder), p.check(err)
}

func (p *port) abandonFilter(key strategies.Key, token strategies.Token) {
	p.filters.forget(token)
	_ = p.check(p.server.call(filterReleaseScript, p.all(key), p.filters.layoutOf(key).name, uint64(token)).Err())
}
