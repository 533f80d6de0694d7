package explore

import "slices"

// A Property is something that may hold in every schedule.
type Property string

// The properties.
const (
	Converges    Property = "converges"
	Fresh        Property = "fresh"
	Monotonic    Property = "monotonic"
	Committed    Property = "committed"
	SingleLoad   Property = "single-load"
	OwnerRelease Property = "owner-release"
)

// Properties lists them all.
var Properties = []Property{Converges, Fresh, Monotonic, Committed, SingleLoad, OwnerRelease}

var meanings = map[Property]string{
	Converges:    "once all is quiet, no cache holds a value that differs from the database",
	Fresh:        "no read is older than a write that returned before it began",
	Monotonic:    "no read is older than one that finished before it began",
	Committed:    "no read sees a value that was never committed",
	SingleLoad:   "no two loads of the row overlap, unless a write came between",
	OwnerRelease: "no process removes a lock that another holds",
}

// Meaning says when the property holds.
func (p Property) Meaning() string { return meanings[p] }

// A Fault is something that may go wrong, at most once in a schedule.
type Fault string

// The faults.
const (
	LostDelete  Fault = "lost-delete"
	Crash       Fault = "crash"
	Evict       Fault = "evict"
	FailedWrite Fault = "failed-write"
	ReplicaLag  Fault = "replica-lag"
	LockExpiry  Fault = "lock-expiry"
	Reorder     Fault = "reorder"
	Duplicate   Fault = "duplicate"
	Disconnect  Fault = "disconnect"
	LostNotice  Fault = "lost-notice"
)

// Faults lists them all.
var Faults = []Fault{LostDelete, Crash, Evict, FailedWrite, ReplicaLag, LockExpiry, Reorder, Duplicate, Disconnect, LostNotice}

// A set has a bit for each of Properties, or each of Faults.
type set uint16

const (
	converges set = 1 << iota
	fresh
	monotonic
	committed
	singleLoad
	ownerRelease
)

const (
	lostDelete set = 1 << iota
	crash
	evict
	failedWrite
	replicaLag
	lockExpiry
	reorder
	duplicate
	disconnect
	lostNotice
)

func setOf[T comparable](all []T, members ...T) (s set) {
	for _, m := range members {
		s |= 1 << slices.Index(all, m)
	}
	return s
}

func (s set) has(other set) bool { return s&other != 0 }

// A Verdict is what the search found of a property.
type Verdict string

// The verdicts.
const (
	Holds    Verdict = "holds"
	Violated Verdict = "violated"
	Unknown  Verdict = "unknown"
)
