package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

func usage() (resident, addressesLeft int64) {
	var (
		mapped int64
		limit  syscall.Rlimit
	)
	pages, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(pages), &mapped, &resident); err != nil || syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil {
		return 0, math.MaxInt64
	}
	page := int64(os.Getpagesize())
	return resident * page, int64(min(limit.Cur, math.MaxInt64)) - mapped*page
}

// Go aligns a large allocation to a page. The request is only a hint.
func askForHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
