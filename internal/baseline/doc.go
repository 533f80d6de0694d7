// Package baseline times the cachelab program against a hand-written state
// machine that runs the same workload and records next to nothing.
package baseline
