//go:build !linux

package memory

import "math"

func usage() (resident, addressesLeft int64) { return 0, math.MaxInt64 }

func askForHugePages([]byte) {}
