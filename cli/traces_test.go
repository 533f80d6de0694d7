package cli

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"

	"example.com/cachelab/lab/profile"
	"example.com/cachelab/lab/results"
)

// A miss and its fill, a write, and three hits.
const cacheSide = "0,a,1,0,1,get,0\n0,a,1,300,1,set,60\n0,b,1,100,1,set,60\n0,a,1,300,1,get,0\n1,a,1,300,1,get,0\n1,b,1,100,1,get,0\n"

func TestARunSaysWhatATracesOperationsBecame(t *testing.T) {
	inFolder(t, "seeds = 1\n[[workload]]\nkind = 'trace'\nfile = 't.log'\nloops = 3")
	write(t, "t.log", cacheSide)
	run := func(args ...string) (row results.Row, stderr string) {
		out, stderr := cachelab(t, 0, append([]string{"run", "x.toml", "--json", "--no-report", "--out", "first"}, args...)...)
		s, err := results.ParseSummary([]byte(out))
		if err != nil {
			t.Fatal(err)
		}
		cachelab(t, 0, "run", "first/experiment.toml", "--no-report", "--out", "second")
		if !maps.Equal(snapshot(t, "first"), snapshot(t, "second")) {
			t.Errorf("%q: the saved experiment gives other files", args)
		}
		return s.Rows[0], stderr
	}
	row, stderr := run()
	contains(t, stderr, "t.log, read as twitter: requests 5, skipped 1", "read: get 4", "write: set 1", "fill (skipped): set 1")
	if row.Metrics["reads"].Mean != 12 || row.Metrics["writes"].Mean != 3 || row.BiggestKeys[0] != (results.BigKey{Key: "row:a", Bytes: 300}) {
		t.Errorf("%v reads, %v writes, %v", row.Metrics["reads"], row.Metrics["writes"], row.BiggestKeys)
	}
	row, _ = run("--set", "workload.operations.write=set", "--set", "data.value_size=1KB")
	if row.Metrics["writes"].Mean != 6 || row.BiggestKeys[0].Bytes != 1024 {
		t.Errorf("%v writes, %v", row.Metrics["writes"], row.BiggestKeys)
	}
	for set, want := range map[string]string{
		"loops=forever": "needs a `duration` or `until`", "tick=2s": "longer than the 1s between", "speed=1e-6": "outlasts the limit of 720h", "format=monitor": "t.log:1: expected a line of MONITOR",
	} {
		_, stderr := cachelab(t, 2, "check", "x.toml", "--set", "workload."+set)
		contains(t, stderr, want)
	}
}

func TestInspectEndsInAnExperimentThatRuns(t *testing.T) {
	inFolder(t, "")
	write(t, "t.log", cacheSide)
	out, _ := cachelab(t, 0, "inspect", "t.log", "--set", "speed=2")
	contains(t, out, "5 requests to 2 keys", "5 a second for 1s; at its peak, 6", "80% reads, 20% writes", "fill (skipped): set 1")
	_, fitted, _ := strings.Cut(out, "# A workload fitted to it")
	write(t, "x.toml", fitted)
	cachelab(t, 0, "run", "x.toml", "--no-report")
	_, stderr := cachelab(t, 2, "inspect", "t.log", "--out", "results/x")
	contains(t, stderr, "summary.json is from another command")

	out, _ = cachelab(t, 0, "inspect", "t.log", "--json", "--no-report", "--max-keys", "15")
	var p profile.Profile
	if err := json.Unmarshal([]byte(out), &p); err != nil || !slices.Equal(p.Rate.Reads, []float64{2, 2}) || p.Curve[2].Keys != 15 || p.Curve[2].Misses != 2 {
		t.Errorf("%v in %s", err, out)
	}
	for _, text := range []string{"a", "op,key\nset,a\ndelete,a\nset,b"} {
		write(t, "odd", text)
		cachelab(t, 0, "inspect", "odd")
		cachelab(t, 0, "check", "results/odd-profile/workload.toml")
	}
	for _, args := range [][]string{{"missing"}, {"t.log", "--format", "tweeter"}, {"t.log", "--set", "loops=2"}, {"t.log", "--max-keys", "0"}} {
		cachelab(t, 2, append([]string{"inspect"}, args...)...)
	}
}

func TestATracesKeysStayText(t *testing.T) {
	inFolder(t, "seeds = 1\n[[workload]]\nkind = 'trace'\nfile = 't.log'")
	var text string
	for _, key := range []string{`</text><script>x</script>`, `\x1b[31m\r`, `\xff\xef\xbf\xbf`, `=1+1`, `\xe2\x80\xaeabc`, ``} {
		text += `1.0 [0 x] "get" "` + key + "\"\n" + `1.0 [0 x] "` + key + `?" "a"` + "\n"
	}
	write(t, "t.log", text)
	described, _ := cachelab(t, 0, "inspect", "t.log", "--out", "out/profile")
	contains(t, described, `"\x1b[31m\r"`, `"\u202eabc"`)
	table, stderr := cachelab(t, 0, "run", "x.toml", "--out", "out/run")
	cachelab(t, 0, "check", "out/run/experiment.toml")
	shown := snapshot(t, "out")
	shown["terminal"] = described + table + stderr
	for name, text := range shown {
		if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }) {
			t.Errorf("%s has control characters", name)
		}
		if name != "terminal" && !strings.HasSuffix(name, ".toml") && strings.Contains(text, "<script>x") {
			t.Errorf("%s has a key as markup", name)
		}
		if !strings.HasSuffix(name, ".svg") {
			continue
		}
		var err error
		for decoder := xml.NewDecoder(strings.NewReader(text)); err == nil; {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
