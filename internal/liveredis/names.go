package liveredis

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/strategies"
)

// names turns keys into strings under one prefix.
type names struct {
	prefix string
	// tags has a hash tag for each master of a cluster, and is otherwise one empty string.
	// They put keys where the model would, and so a row's copies on different masters.
	tags []string
}

func (n *names) master(key strategies.Key) int { return fakeredis.ShardOf(key, len(n.tags)) }

func (n *names) of(key strategies.Key) string {
	part := ""
	if key.Part > 0 {
		part = "part" + strconv.Itoa(int(key.Part))
	}
	name := append(append(make([]byte, 0, 64), n.prefix...), n.tags[n.master(key)]...)
	return string(key.AppendName(name, strconv.FormatInt(key.ID, 10), part))
}

// all returns the key's name and, for a filter, that of the module's key which may go with it.
func (n *names) all(key strategies.Key) []string {
	if name := n.of(key); key.Space == strategies.SpaceFilter {
		return []string{name, name + ":module"}
	}
	return []string{n.of(key)}
}

func (n *names) channel() string { return n.prefix + "notices" }

var (
	namePattern  = regexp.MustCompile(`^(.*?:)(-?\d+)(?::part(\d+))?(?::copy:(\d+))?$`)
	spacesByName = sync.OnceValue(func() map[string]strategies.Space {
		spaces := map[string]strategies.Space{}
		for space := range math.MaxUint8 + 1 {
			spaces[string(strategies.Key{ID: 1, Space: strategies.Space(space)}.AppendName(nil, "", ""))] = strategies.Space(space)
		}
		return spaces
	})
)

// short returns a name without its prefix and tag, and whether it is one of these.
func (n *names) short(name string) (string, bool) {
	name, ours := strings.CutPrefix(name, n.prefix)
	return name[strings.IndexByte(name, '}')+1:], ours
}

func (n *names) parse(name string) (strategies.Key, bool) {
	name, ours := n.short(name)
	match := namePattern.FindStringSubmatch(name)
	if !ours || match == nil {
		return strategies.Key{}, false
	}
	number := func(group int) int64 {
		x, _ := strconv.ParseInt(match[group], 10, 64) // one that is absent is zero
		return x
	}
	space, known := spacesByName()[match[1]]
	return strategies.Key{ID: number(2), Space: space, Part: uint8(number(3)), Copy: uint8(number(4))}, known
}
