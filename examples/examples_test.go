// Package examples_test builds the examples, which are modules of their own, as their users would.
package examples_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMechanismFromAnotherModuleWorksEverywhere(t *testing.T) {
	program := filepath.Join(t.TempDir(), "backoff.exe")
	for _, step := range []struct {
		command []string
		want    string
	}{
		{[]string{"go", "build", "-o", program, "."}, ""},
		{[]string{program, "run", "blip.toml", "--out", t.TempDir()}, "2 expectations hold"},
		{[]string{program, "show", "load-retry"}, `load-retry.wait = "100ms"`},
		{[]string{program, "explore", "load-retry+lease", "--writers", "1"}, "converges      holds"},
		{[]string{program, "explain", "incident-late-fill", "--strategy", "load-retry", "--seed", "1"}, "late fill"},
		{[]string{program, "list", "mechanisms"}, "A load that fails"},
		{[]string{"go", "test", "-bench", ".", "-benchtime", "1x"}, "0 model-error-ratio"},
	} {
		cmd := exec.CommandContext(t.Context(), step.command[0], step.command[1:]...)
		cmd.Dir = "backoff"
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), step.want) {
			t.Fatalf("%q: %v, and want %q in:\n%s", step.command, err, step.want, out)
		}
	}
}
