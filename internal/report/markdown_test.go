package report

import "testing"

func TestNoNameBecomesMarkdown(t *testing.T) {
	for name, want := range map[string]string{
		"stale_age_max_ms": "stale_age_max_ms", "__init__": `\_\_init\_\_`, "___a___ b": `\_\_\_a\_\_\_ b`, "中_文_": `中\_文\_`,
		"[a](http://b)": `\[a\](http\://b)`, "www.a.com": `www\.a.com`, `a\|b`: `a\\\|b`, "<b>&amp;": `\<b\>\&amp;`,
	} {
		if got := escapeMarkdown(name); got != want {
			t.Errorf("%q is written %q", name, got)
		}
	}
}
