package words

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"example.com/cachelab/lab/profile"
)

func TestALongKeyKeepsBothEnds(t *testing.T) {
	for _, middle := range []string{"", strings.Repeat("a", 60), strings.Repeat("商", 5000), strings.Repeat("\u0301", 5000)} {
		for _, end := range []string{":7", ":17"} {
			got := Key(profile.Key{Key: "user:" + middle + end})
			if !strings.HasPrefix(got, "user:") || !strings.HasSuffix(got, end) || ansi.StringWidth(got) > longestKey || len(got) > 2*mostKeyBytes || !utf8.ValidString(got) {
				t.Errorf("%q", got)
			}
		}
	}
}
