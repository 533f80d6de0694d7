package memory

import (
	"syscall"
	"testing"
)

func TestALimitOnAddressSpaceIsHeeded(t *testing.T) {
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &before); err != nil || !Has(300<<20) || Has(1<<50) {
		t.Fatalf("with no limit: %v, %t, %t", err, Has(300<<20), Has(1<<50))
	}
	_, left := usage()
	mapped := min(before.Cur, 1<<63-1) - uint64(left)
	if err := syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: mapped + 300<<20, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_AS, &before) }()
	if !Has(20<<20) || Has(300<<20) || HeapLimit() > 500<<20 {
		t.Errorf("with 300 MB left: %t, %t, %d", Has(20<<20), Has(300<<20), HeapLimit())
	}
}
