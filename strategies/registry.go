package strategies

import (
	"fmt"
	"regexp"
	"slices"
)

// A Registry lists the mechanisms that experiments can name.
type Registry []Mechanism

// Builtin returns the mechanisms that come with cachelab.
func Builtin() Registry {
	return Registry{
		noCache,
		ttlOnly,
		setThenWrite,
		writeThenSet,
		writeBehind,
		deleteThenWrite,
		writeThenDelete,
		deleteBeforeCommit,
		delayedDoubleDelete,
		mqDelete,
		mqUpdate,
		outbox,
		cdc,

		deleteRetry,
		versionGuard,
		tombstone,
		lease,

		singleflight,
		lock,
		logicalExpiry,
		xfetch,

		validate,
		nullCache,
		bloomFilter,
		cuckooFilter,

		ttlJitter,
		warmUp,
		breaker,
		dbLimit,
		rateLimit,
		degrade,

		localCache,
		replicas,
		split,
		hotKeyDetect,
		keyLimit,

		productPage,
		settlement,
		flashSale,
		fullStack,
		multiLevel,
		springCache,
	}
}

var mechanismName = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// With returns the registry with more mechanisms.
func (r Registry) With(extra ...Mechanism) (Registry, error) {
	for _, m := range extra {
		_, taken := r.Find(m.Name)
		switch {
		case !mechanismName.MatchString(m.Name):
			return nil, fmt.Errorf("mechanism name %q must be lower-case letters, digits and hyphens", m.Name)
		case taken || slices.Contains([]string{"name", "use", "ttl"}, m.Name):
			return nil, fmt.Errorf("mechanism name %q is taken", m.Name)
		case m.New == nil && m.Design == nil:
			return nil, fmt.Errorf("mechanism %q has no New", m.Name)
		}
		r = append(slices.Clip(r), m)
	}
	return r, nil
}

// Find returns the mechanism of that name.
func (r Registry) Find(name string) (Mechanism, bool) {
	i := slices.IndexFunc(r, func(m Mechanism) bool { return m.Name == name })
	if i < 0 {
		return Mechanism{}, false
	}
	return r[i], true
}

// Names lists the mechanisms' names.
func (r Registry) Names() []string {
	names := make([]string, len(r))
	for i, m := range r {
		names[i] = m.Name
	}
	return names
}
