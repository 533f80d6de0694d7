package schema

import (
	"fmt"
	"testing"
	"time"
)

func TestAlternativesFollowTheDeclaration(t *testing.T) {
	settings := struct {
		Wait  time.Duration `key:"wait"`
		Count int           `key:"count"`
		Share float64       `key:"share"`
		Size  int64         `key:"size" unit:"bytes"`
		Mode  string        `key:"mode" oneof:"a b c"`
		Flag  bool          `key:"flag"`
		Flaw  bool          `key:"flaw" try:""`
		Off   int           `key:"off" zero:"never" try:"100"`
		On    int           `key:"on" zero:"never" try:"100"`
	}{Wait: time.Second, Count: 3, Share: 1, Size: 1 << 20, Mode: "b", On: 100}
	want := []string{`["4s" "250ms"]`, `[12 1]`, `[4 0.25]`, `["4MB" "256KB"]`, `["a" "c"]`, `[true]`, `[]`, `[100]`, `[400 25]`}
	for i, f := range FieldsOf(&settings) {
		if got := fmt.Sprint(f.Alternatives(4)); got != want[i] {
			t.Errorf("%s: %s, want %s", f.Key, got, want[i])
		}
	}
}
