package liveredis

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/cachelab/strategies"
)

// An entry and its token share one string, so that a plain SET or DEL voids the token:
//
//	v7,0,2000000,1024|…       an entry: kind, version, fresh until, load time and size, padded to that size
//	t42                       a token
//	t42@3500@61000@v7,0,…     both, each with its own expiry
//
// The kinds are v for a value and n for "not found", in capitals once marked, and h for a hold.

func kindOf(e strategies.Entry) byte {
	kind := byte('v')
	switch {
	case e.Held:
		return 'h'
	case !e.Has:
		return '-'
	case e.Null:
		kind = 'n'
	}
	if e.Marked {
		kind -= 'a' - 'A'
	}
	return kind
}

func appendHeader(value []byte, e strategies.Entry) []byte {
	value = strconv.AppendUint(append(value, kindOf(e)), e.Version, 10)
	for _, n := range [...]int64{int64(e.FreshUntil), int64(e.LoadTime), int64(e.Size)} {
		value = strconv.AppendInt(append(value, ','), n, 10)
	}
	return append(value, '|')
}

const usualHeader = 32

func encode(e strategies.Entry) []byte {
	value := appendHeader(make([]byte, 0, max(usualHeader, e.Size)), e)
	return value[:max(len(value), int(e.Size))]
}

// A fields reads numbers off the front of a value.
type fields struct {
	rest   string
	broken bool
}

func (f *fields) next(separator byte) int64 {
	end := strings.IndexByte(f.rest, separator)
	n, err := strconv.ParseInt(f.rest[:max(0, end)], 10, 64)
	f.rest, f.broken = f.rest[end+1:], f.broken || err != nil
	return n
}

// decode returns the entry that a value holds, at a time in milliseconds.
func decode(value string, now int64) (e strategies.Entry, err error) {
	f := fields{rest: value}
	if strings.HasPrefix(value, "t") {
		_, f.rest, _ = strings.Cut(value, "@")
		if f.next('@'); f.next('@') < now || f.broken {
			return e, nil
		}
	}
	if f.rest == "" {
		return e, nil
	}
	kind := f.rest[0]
	f.rest = f.rest[1:]
	e.Version, e.FreshUntil, e.LoadTime, e.Size = uint64(f.next(',')), time.Duration(f.next(',')), time.Duration(f.next(',')), uint32(f.next('|'))
	e.Held, e.Has, e.Null, e.Marked = kind == 'h', kind != 'h' && kind != '-', kind == 'n' || kind == 'N', kind == 'V' || kind == 'N'
	if f.broken {
		return strategies.Entry{}, fmt.Errorf("a key of this run holds %d bytes that it never wrote", len(value))
	}
	return e, nil
}

func encodeNotice(n strategies.Notice) string {
	return fmt.Sprintf("%d %d %d %d %d %d %s", n.Key.ID, n.Key.Space, n.Key.Copy, n.Key.Part, n.Op, n.At, n.Channel)
}

func decodeNotice(payload string) (n strategies.Notice, ok bool) {
	f := fields{rest: payload}
	n.Key = strategies.Key{ID: f.next(' '), Space: strategies.Space(f.next(' ')), Copy: uint8(f.next(' ')), Part: uint8(f.next(' '))}
	n.Op, n.At = strategies.Op(f.next(' ')), time.Duration(f.next(' '))
	n.Channel = f.rest
	return n, !f.broken
}
