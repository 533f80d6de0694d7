package main

import (
	"runtime"
	"strings"
	"testing"
)

func TestTheNoticesCoverWhatIsInTheProgramAndNothingElse(t *testing.T) {
	notices, err := target{runtime.GOOS, runtime.GOARCH}.notices()
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"======== github.com/spf13/cobra v":  true,
		": zstd/internal/xxhash/LICENSE.txt": true,  // a library within a library
		": licenses/ftl.txt":                 true,  // in a folder of licences
		"SIL OPEN FONT LICENSE":              true,  // the charts' font
		"anishathalye/porcupine":             false, // only tests use it
	} {
		if strings.Contains(notices, text) != want {
			t.Errorf("whether the notices have %q: got %t", text, !want)
		}
	}
}
