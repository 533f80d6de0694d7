package cli

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"example.com/cachelab/lab"
)

func TestExploreExitsByThePropertiesItIsAskedToCheck(t *testing.T) {
	for args, code := range map[string]int{
		"write-then-delete":                                   exitFailed,
		"write-then-delete --check committed":                 exitDone,
		"cdc+lease --writers 1":                               exitDone,
		"cdc+lease --writers 1 --check fresh":                 exitFailed,
		"lease --readers 1 --fault crash":                     exitFailed,
		"lease --readers 9 --max-states 1000":                 exitFailed,
		"delayed-double-delete --max-pause 100ms":             exitDone,
		"delayed-double-delete --max-pause 600ms --readers 1": exitFailed,
		"delayed-double-delete --max-pause 600ms --readers 1 --set delayed-double-delete.delay=1s": exitDone,
		"--strategies incident-late-fill lease --readers 1":                                        exitDone,
	} {
		cachelab(t, code, strings.Fields("explore "+args)...)
	}
}

func TestAReplayDrawsWhatTheSearchDrew(t *testing.T) {
	for _, args := range []string{
		"write-then-delete",
		"local-cache --place by-role --start cached --write delete --writers 1 --set strategy.local-cache.invalidation=none",
		"tombstone --max-pause 1.5s --fault replica-lag --readers 1",
	} {
		report, _ := cachelab(t, exitFailed, strings.Fields("explore "+args)...)
		token := regexp.MustCompile(`--replay (\S+)`).FindStringSubmatch(report)[1]
		drawn, _ := cachelab(t, exitFailed, "explore", "--replay", token)
		if contains(t, report, drawn); !strings.Contains(drawn, "violates converges") {
			t.Errorf("%s replays as\n%s", token, drawn)
		}
	}
}

func TestExploreGivesItsResultsInEachForm(t *testing.T) {
	inFolder(t, `strategy = [{ name = "mine/1", use = ["delayed-double-delete"] }]
sweep."strategy.delayed-double-delete.delay" = ["50ms", "1s"]`)
	text, _ := cachelab(t, exitFailed, "explore", "--strategies", "x.toml", "--max-pause", "100ms", "--readers", "1", "--json", "--out", "d")
	var x lab.Exploration
	if err := json.Unmarshal([]byte(text), &x); err != nil || len(x.Rows) != 2 || x.Rows[0].Verdicts["converges"] != lab.Violated || x.Rows[1].Verdicts["converges"] != lab.Holds {
		t.Fatalf("%v:\n%s", err, text)
	}
	contains(t, text, `"strategy": "mine/1 (delayed-double-delete.delay=1s)"`, `"faults": []`, `"schedules": `)
	for _, extension := range []string{"txt", "mmd", "svg"} {
		if _, err := os.Stat("d/mine-1-delayed-double-delete-delay=50ms.converges." + extension); err != nil {
			t.Error(err)
		}
	}
	for format, start := range map[string]string{"mermaid": "sequenceDiagram\n", "svg": "<svg "} {
		if text, _ := cachelab(t, exitFailed, "explore", "cdc", "--format", format); !strings.HasPrefix(text, start) {
			t.Errorf("--format %s prints\n%s", format, text)
		}
	}
	text, _ = cachelab(t, exitFailed, "explore", "lease", "cdc+lease", "--each-fault", "--writers", "1")
	contains(t, strings.Join(strings.Fields(text), " "), "lease CF -- -- CF CF -- CF CF CF CF CF cdc+lease C- C- C- C- C- -- C- C- C- C- C-")
}

func TestExplainCountsAndDraws(t *testing.T) {
	inFolder(t, small)
	stale := summary(t, exitDone, "x.toml", "--strategy", "cdc").Rows[0].Metrics["stale_reads"].Mean
	text, _ := cachelab(t, exitDone, "explain", "x.toml", "--strategy", "cdc", "--json", "--out", "d")
	var x lab.Explanation
	if err := json.Unmarshal([]byte(text), &x); err != nil || stale == 0 || x.StaleReads != stale {
		t.Fatalf("%v, and want %v stale reads:\n%s", err, stale, text)
	}
	if _, err := os.Stat("d/cdc.invalidation-still-on-its-way.svg"); err != nil {
		t.Error(err)
	}
	text, _ = cachelab(t, exitDone, "explain", "x.toml", "--strategy", "delete-then-write", "--cause", "late-fill", "--seed", "2")
	contains(t, text, "stale reads with seed 2", "(late fill)", "after Writer's delete")
	text, _ = cachelab(t, exitDone, "explain", "x.toml", "--strategy", "lease")
	contains(t, text, "No read was stale")
}

func TestExploreAndExplainRefuseBadInput(t *testing.T) {
	inFolder(t, small)
	for args, want := range map[string]string{
		"explore leese":      "did you mean `lease`?",
		"explore lease+lock": "keep one",
		"explore lease --fault evicts --check fersh":      "did you mean `evict`?\nunknown property \"fersh\"; did you mean `fresh`?",
		"explore lease --readers 1000":                    "from 0 to 16 readers",
		"explore lease --start warm":                      "choose from empty, cached, due",
		"explore lease --max-pause 0s":                    "must be above zero",
		"explore lease --max-pause 5":                     `must be a duration like "30s"`,
		"explore lease --max-memory lots":                 "a size such as",
		"explore lease --format png":                      "text, mermaid or svg",
		"explore lease --set lease.polll=1s":              "did you mean",
		"explore --replay nonsense":                       "not a token",
		"explore --replay lease/99r1w/fresh/0.0":          "not a token",
		"explore --replay lease/1r1w/converges/0.0.0":     "does not lead to its violation",
		"explore --replay lease/1r1w/converges/0.9":       "does not lead to its violation",
		"explore --replay x --fault crash":                "can't go with --replay",
		"explain x.toml":                                  "one of: plain, lease+ttl-jitter",
		"explain x.toml --strategy plain --cause latefil": "did you mean `late fill`?",
		"explain x.toml --strategy plain --seed 7":        "the seeds run from 1 to 2",
		"explain x.toml --strategy plain --at 1h":         "the run lasts 2s",
	} {
		_, stderr := cachelab(t, exitBadInput, strings.Fields(args)...)
		contains(t, stderr, want)
	}
}
