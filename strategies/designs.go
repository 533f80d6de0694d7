package strategies

import "time"

// Whole designs from the two articles that docs/claims.md names, A and B.

func design(name, summary, help string, ttl time.Duration, uses ...Preset) Mechanism {
	return Mechanism{Name: name, Summary: summary, Help: help, Design: &Design{ttl, uses}}
}

type set = map[string]string

var productPage = design("product-page", "A read-mostly page that tolerates brief staleness (A §8.1)",
	"Its lock and singleflight stop herds but not late fills; the delayed second delete clears those.",
	10*time.Minute,
	Preset{"delayed-double-delete", set{"first": "after"}},
	Preset{Name: "local-cache"}, Preset{Name: "singleflight"}, Preset{Name: "lock"}, Preset{Name: "ttl-jitter"})

var settlement = design("settlement", "Financial records, where no invalidation may be lost (A §8.2)",
	"Cached reads are stale until the event is handled, so reads that decide anything belong in a workload with bypass.",
	time.Minute,
	Preset{Name: "outbox"})

var flashSale = design("flash-sale", "A few very hot pages that may be a little old (A §8.3)",
	"Nothing in it stops a herd on a true miss, which is what each write to a hot row causes.",
	10*time.Minute,
	Preset{Name: "write-then-delete"}, Preset{Name: "warm-up"}, Preset{Name: "logical-expiry"},
	Preset{Name: "local-cache"}, Preset{Name: "replicas"}, Preset{Name: "rate-limit"})

var fullStack = design("full-stack", "Every layer at once (A §9.3)",
	"Invalidation is asynchronous, so a busy row is stale for much of the time, though never for long.",
	10*time.Minute,
	Preset{Name: "outbox"}, Preset{Name: "rate-limit"}, Preset{Name: "validate"}, Preset{Name: "bloom"},
	Preset{Name: "local-cache"}, Preset{Name: "singleflight"}, Preset{Name: "lease"})

var multiLevel = design("multi-level", "Local cache, filter and lock for a product page (B §7)",
	"The article's code has no write path; this one deletes after the write, and tells local caches by pub/sub as B §4.2 "+
		"suggests. That code also treats a cached null as a miss: see null-cache.trust.",
	time.Hour,
	Preset{Name: "write-then-delete"}, Preset{"local-cache", set{"size": "5000", "ttl": "5m"}}, Preset{Name: "bloom"},
	Preset{Name: "lock"}, Preset{Name: "null-cache"}, Preset{"ttl-jitter", set{"spread": "5m"}})

var springCache = design("spring-cache", "Spring's @Cacheable and @CacheEvict as they come (A §7.1)",
	"There is no guard against herds, and the eviction happens inside the transaction.",
	10*time.Minute,
	Preset{Name: "delete-before-commit"})
