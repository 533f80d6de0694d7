package story

import (
	"maps"
	"slices"

	"example.com/cachelab/strategies"
)

// Held says that something holds a version of a key, which may yet be read.
func (t *Tracer) Held(key strategies.Key, version uint64) {
	if version != 0 && t.histories[itemOf(key)] != nil || t.versions[versionKey{itemOf(key), version}] != nil {
		t.version(key, version)
	}
}

// Forget keeps memory independent of the length of a run. It drops what has been
// neither used nor Held since the last Forget, given that rows have so many parts.
func (t *Tracer) Forget(parts int) {
	maps.DeleteFunc(t.versions, func(_ versionKey, v *version) bool { return v.used < t.forgotAt })
	needed := map[*write]bool{}
	for name := range t.versions {
		for part := range uint8(1 + parts) {
			needed[t.outdater(name, part)] = true
		}
	}
	for of, h := range t.histories {
		h.changes = slices.DeleteFunc(h.changes, func(c change) bool {
			old := c.returned != nil && c.returned.Seq < t.forgotAt
			return old && !needed[c.write] && t.versions[versionKey{of, c.version}] == nil && t.versions[versionKey{of, c.draft}] == nil
		})
	}
	t.forgotAt = t.seq
}
