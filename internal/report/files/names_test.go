package files

import "testing"

func TestNoNameBecomesAFormula(t *testing.T) {
	for name, want := range map[string]string{
		"lease+bloom": "lease+bloom", "a; b-c": "a; b-c", "=1+1": "'=1+1", " -1": "' -1", "@SUM(A1)": "'@SUM(A1)", "\u00a0+1": "'\u00a0+1",
		"\u200b=1": "'\u200b=1", "＝1+1": "'＝1+1", "a;=1+1": "a;'=1+1", `=a;"=1";@b`: `'=a;'"=1";'@b`,
	} {
		if got := textCells(name)[0]; got != want {
			t.Errorf("%q is written %q", name, got)
		}
	}
}
