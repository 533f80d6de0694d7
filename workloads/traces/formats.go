package traces

import (
	"fmt"
	"math"
	"time"
)

// A record is one operation on one key, as the file has it. Its bytes last until the next is read.
type record struct {
	at      time.Duration // from any origin
	key, op []byte        // with no op, it is a read
	count   int64
	misses  int64 // of those, or unknown
	size    int64 // of the value, or zero
	// ttl is how long a store leaves the key in the recorded cache, or one of the constants below.
	ttl      time.Duration
	scripted bool

	// Its batch adds these.
	hash uint32 // of the key
	place
}

const (
	unknown               = -1
	forever time.Duration = math.MaxInt64
	keepTTL time.Duration = -2
)

// A parser reads one format. It sets the fields that the format has, and returns io.EOF at the end.
type parser interface{ next(*record) error }

// A layout is what a file's records tell.
type layout struct {
	timed bool
	// actions has the format's defaults. Other operations are errors, unless it skipsOthers.
	actions     map[string]Action
	skipsOthers bool
	// blind means that nothing tells a get that missed from one that hit.
	blind bool
	// storesFirst means that a fill may be listed just before the get that missed.
	storesFirst bool
}

func newParser(in *input, o *Options, report *Report) (parser, layout, error) {
	for r := range roles {
		if o.Columns[r.String()] != "" && o.Format != "csv" && o.Format != "meta" {
			return nil, layout{}, fmt.Errorf("`columns.%s` is set, but the format is %s; set `format` to \"csv\"", r, o.Format)
		}
	}
	switch o.Format {
	case "keys":
		return keyLines{in.lines()}, layout{}, nil
	case "oracle-general":
		return &oracle{input: in}, layout{timed: true}, nil
	case "monitor":
		return &monitor{lines: in.lines()}, layout{timed: true, actions: actionsOf(redis), skipsOthers: true}, nil
	}
	return newTable(in.lines(), o, report)
}

type keyLines struct{ *lines }

func (k keyLines) next(r *record) (err error) {
	r.key, err = k.nextText()
	return err
}
