package world

import (
	"strconv"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/strategies"
)

// A NamedKey is a Redis key as a person would write it, with its share of commands or its bytes.
type NamedKey struct {
	Name  string
	Value float64
}

// NameKeys gives a trace's rows the names that it has for them.
func (c *Config) NameKeys(keys []fakeredis.Ranked) []NamedKey {
	named := make([]NamedKey, len(keys))
	for i, k := range keys {
		named[i] = NamedKey{c.NameKey(k.Key), k.Value}
	}
	return named
}

// NameKey returns a key as a person would write it.
func (c *Config) NameKey(key strategies.Key) string {
	id, part := strconv.FormatInt(key.ID, 10), ""
	if key.Space%strategies.Spaces == strategies.SpaceRow && c.TraceKeys != nil && key.ID > 0 && key.ID <= c.TraceKeys.Len() {
		id = c.TraceKeys.Name(key.ID)
	}
	if parts := c.Data.Parts; key.Part > 0 && int(key.Part) <= len(parts) {
		part = parts[key.Part-1].Name
	}
	return string(key.AppendName(nil, id, part))
}
