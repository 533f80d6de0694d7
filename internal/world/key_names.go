package world

import (
	"fmt"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/strategies"
)

// A NamedKey is a Redis key as a person would write it, with its share of commands or its bytes.
type NamedKey struct {
	Name  string
	Value float64
}

var spaceNames = map[strategies.Space]string{
	strategies.SpaceRow: "row", strategies.SpacePage: "page",
	strategies.SpaceLock: "lock:row", strategies.SpacePageLock: "lock:page",
	strategies.SpaceRefreshLock: "refresh:row", strategies.SpacePageRefreshLock: "refresh:page",
}

// NameKeys is slow with a trace, whose keys it must search.
func (c *Config) NameKeys(keys []fakeredis.Ranked) []NamedKey {
	named := make([]NamedKey, len(keys))
	for i, k := range keys {
		named[i] = NamedKey{c.nameKey(k.Key), k.Value}
	}
	return named
}

func (c *Config) nameKey(key strategies.Key) (name string) {
	if prefix := key.Space / strategies.Spaces; prefix > 0 {
		name = fmt.Sprintf("v%d:", prefix+1)
	}
	switch space := key.Space % strategies.Spaces; {
	case space == strategies.SpaceFilter:
		name += "filter"
	case spaceNames[space] == "":
		name += fmt.Sprintf("space%d:%d", space, key.ID)
	case space == strategies.SpaceRow && c.TraceKeys != nil && key.ID > 0 && key.ID <= c.TraceKeys.Len():
		name += "row:" + c.TraceKeys.Name(key.ID)
	default:
		name += fmt.Sprintf("%s:%d", spaceNames[space], key.ID)
	}
	if parts := c.Data.Parts; key.Part > 0 && int(key.Part) <= len(parts) {
		name += ":" + parts[key.Part-1].Name
	}
	if key.Copy > 0 {
		name += fmt.Sprintf(":copy:%d", key.Copy)
	}
	return name
}
