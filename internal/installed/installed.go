// Package installed finds the programs that some tests need.
package installed

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns a program's path. Without one it skips the test, or fails it if CACHELAB_NO_SKIPS is set.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CACHELAB_NO_SKIPS") != "" {
		t.Fatalf("this test needs %s: %v", name, err)
	} else if err != nil {
		t.Skipf("skipped, because %s is not installed", name)
	}
	return path
}
