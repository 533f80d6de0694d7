package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/cachelab/internal/installed"
	"example.com/cachelab/strategies"
)

// sweep has 16 cells, with workloads, spans and verdicts that a merge must get right.
const sweep = `
duration = "1s"
seeds = 2
data.rows = 200
workload = [{ name = "shop", writes = 0.1 }, { kind = "attack", from = "300ms" }]
event = [{ kind = "flush" }]
strategy = [{ name = "plain", use = ["counted"] }, { use = ["lease", "counted"] }]
sweep = { "strategy.counted.knob" = [1, 2], duration = ["1s", "1300ms"] }
[[expect]]
metric = "db_reads"
workload = "shop"
from = "200ms"
relative_to = "plain"
where = { "strategy.counted.knob" = 2 }
max = 5
`

// A counter is a mechanism that calls a function as each cell begins.
type counter struct {
	Knob  int `key:"knob" help:"does nothing"`
	begin func()
}

func (c *counter) Install(*strategies.Stack) { c.begin() }

// counted calls at once for each cell, with the cell's count from 1.
func counted(at func(cell int)) strategies.Mechanism {
	const instances = 4
	var installs atomic.Int64
	return strategies.Mechanism{Name: "counted", New: func(strategies.Setup) strategies.Settings {
		return &counter{begin: func() {
			if n := int(installs.Add(1)); n%instances == 1 {
				at(1 + n/instances)
			}
		}}
	}}
}

// runCounted runs x.toml, interrupted as the stop-th cell begins unless that is zero.
func runCounted(t *testing.T, stop int, args ...string) (cells int, stderr string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var (
		out, errs bytes.Buffer
		begun     atomic.Int64
	)
	code := Run(ctx, append([]string{"run", "x.toml", "--jobs", "1"}, args...), &out, &errs, counted(func(cell int) {
		if begun.Store(int64(cell)); cell == stop {
			cancel()
		}
	}))
	if code != map[bool]int{true: exitInterrupted}[stop > 0] {
		t.Fatalf("%q exited %d\n%s%s", args, code, &out, &errs)
	}
	return int(begun.Load()), errs.String()
}

// asProgram makes the test binary act as cachelab. Its value is the cell at which it kills itself, or 0.
const asProgram = "CACHELAB_TEST_DIES_AT"

func TestMain(m *testing.M) {
	if at := os.Getenv(asProgram); at != "" {
		Main(counted(func(cell int) {
			if self, err := os.FindProcess(os.Getpid()); err == nil && fmt.Sprint(cell) == at {
				_ = self.Kill()
				select {}
			}
		}))
	}
	os.Exit(m.Run())
}

func program(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFinishedCellsSurviveAKill(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, sweep)
	runCounted(t, 0, "--out", "whole")
	t.Setenv(asProgram, "6")
	if out, err := exec.Command(program(t), "run", "x.toml", "--jobs", "1").CombinedOutput(); err == nil || len(out) > 0 {
		t.Fatalf("it was not killed: %v\n%s", err, out)
	}
	// Forgetting --resume, and being interrupted, loses nothing.
	_, errs := runCounted(t, 3)
	contains(t, errs, "has done 5 of these 16 cells", "add --resume")
	_, errs = runCounted(t, 0, "--seeds", "1", "--no-report")
	contains(t, errs, "the cells of another, unfinished run")
	cells, errs := runCounted(t, 0, "--resume")
	const forTheDiagram = 2
	if contains(t, errs, "5 of 16 cells are done"); cells != 11+forTheDiagram {
		t.Errorf("%d cells ran", cells)
	}
	sameFiles(t, "whole", "results/x")
}

func TestCellsOfAnotherExperimentOrTraceAreNotResumed(t *testing.T) {
	inFolder(t, "seeds = 4\nstrategy = [{ use = [\"counted\"] }]\nworkload = [{ kind = \"trace\", file = \"keys.txt\" }]")
	for why, args := range map[string][]string{"another experiment": {"--set", "strategy.ttl=1ms"}, "another version of a trace": nil} {
		write(t, "keys.txt", strings.Repeat("a\nb\nc\na\n", 5000))
		runCounted(t, 3)
		if args == nil {
			write(t, "keys.txt", strings.Repeat("a\nb\nc\nb\n", 5000))
		}
		cells, errs := runCounted(t, 0, append(args, "--resume")...)
		if contains(t, errs, why); cells != 4 {
			t.Errorf("after %s, %d cells ran", why, cells)
		}
	}
}

func TestShardsOfAnotherProgramAreNamed(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, small)
	text, err := os.ReadFile(program(t))
	if err := errors.Join(err, os.WriteFile("rebuilt", append(text, 0), 0o700)); err != nil {
		t.Fatal(err)
	}
	cachelab(t, 0, "run", "x.toml", "--shard", "1/2")
	t.Setenv(asProgram, "0")
	if out, err := exec.Command("./rebuilt", "run", "x.toml", "--shard", "2/2").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	_, errs := cachelab(t, 2, "report", "results/x-shards")
	contains(t, errs, "shard-2-of-2.cells doesn't go with", "another build of the program")
	_, errs = cachelab(t, 0, "run", "x.toml", "--shard", "2/2", "--resume")
	contains(t, errs, "Starting from the first cell")
	cachelab(t, 0, "report", "results/x-shards")
}

func TestShardsUnderGNUParallelMergeIntoTheUnshardedFiles(t *testing.T) {
	skipUnderRace(t)
	parallel := installed.Program(t, "parallel")
	inFolder(t, sweep)
	runCounted(t, 0, "--out", "whole")
	t.Setenv(asProgram, "0")
	t.Setenv("PARALLEL_HOME", t.TempDir())
	if out, err := exec.Command(parallel, "-q", program(t), "run", "x.toml", "--jobs", "1", "--shard", "{}/3", "--resume", ":::", "1", "2", "3").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cachelab(t, 0, "report", "results/x-shards") // without the mechanism
	// Only the page's diagram needs it.
	for _, name := range []string{"report.html", ".cachelab-files.json"} {
		if err := errors.Join(os.Remove("whole/"+name), os.Remove("results/x/"+name)); err != nil {
			t.Fatal(err)
		}
	}
	sameFiles(t, "whole", "results/x")
}

func TestAnyNumberOfShardsMergesInAnyOrder(t *testing.T) {
	inFolder(t, "seeds = 3\nevent = [{ kind = \"flush\" }]\nworkload = [{ kind = \"trace\", file = \"keys.txt\" }]\nsweep = { \"workload.rate\" = [500, 2e3] }\nexpect = [{ metric = \"reads\", max = 1 }]")
	for _, n := range []int{1, 4, 7} {
		write(t, "keys.txt", strings.Repeat("a\nb\nc\na\n", 200))
		cachelab(t, 1, "run", "x.toml", "--out", "whole", "--no-report")
		args := []string{"report", "--out", "merged", "--no-report"}
		for k := n; k > 0; k-- {
			dir := fmt.Sprintf("%d-%d", n, k)
			cachelab(t, 0, "run", "x.toml", "--shard", fmt.Sprintf("%d/%d", k, n), "--out", dir)
			args = append(args, dir, dir)
		}
		if err := os.Remove("keys.txt"); err != nil {
			t.Fatal(err)
		}
		cachelab(t, 1, args...)
		sameFiles(t, "whole", "merged")
	}
}

func TestAMergeNamesWhatIsWrong(t *testing.T) {
	inFolder(t, sweep)
	shard := func(stop int, part, dir string, args ...string) int {
		cells, _ := runCounted(t, stop, append(args, "--shard", part, "--out", dir)...)
		return cells
	}
	refuses := func(dirs string, wants ...string) {
		t.Helper()
		_, errs := cachelab(t, 2, append([]string{"report"}, strings.Fields(dirs)...)...)
		contains(t, errs, wants...)
	}
	shard(0, "1/4", "a")
	shard(0, "3/4", "a")
	refuses("a", "shards 2/4, 4/4 are missing")
	shard(0, "2/4", "edited", "--set", "seed=9")
	shard(0, "2/5", "five")
	shard(3, "4/4", "b")
	refuses("edited five a b", "edited/shard-2-of-4.cells doesn't go", "another experiment", "five/shard-2-of-5.cells", "one of 5 shards, not 4",
		"shard 2/4 is missing", "shard 4/4 in b is unfinished")
	if rest, again := shard(0, "4/4", "b", "--resume"), shard(0, "4/4", "b", "--resume"); rest != 2 || again != 0 {
		t.Errorf("%d cells ran, and then %d", rest, again)
	}
	shard(0, "2/4", "b")
	cachelab(t, 0, "report", "a", "b", "--no-report")
	refuses("a b results/x", "results/x holds no shard")

	whole := snapshot(t, "b")["shard-2-of-4.cells"]
	write(t, filepath.Join("b", "shard-2-of-4.cells"), whole[:len(whole)-1])
	refuses("a b", "shard-2-of-4.cells is cut short", "3 of its 4 cells")
	if cells := shard(0, "2/4", "b", "--resume"); cells != 1 {
		t.Errorf("%d cells ran", cells)
	}
	// An earlier run's shards must not pass for those of a run that has begun since.
	shard(1, "1/4", "a", "--set", "seed=9")
	refuses("a b", "another experiment")
}

func TestShardsAreRefusedWhereTheyWouldMislead(t *testing.T) {
	inFolder(t, small)
	for _, part := range []string{"", "3", "3/2", "1/0", "a/b", "1/1000000"} {
		cachelab(t, 2, "run", "x.toml", "--shard", part)
	}
	_, errs := cachelab(t, 2, "run", "x.toml", "--shard", "0/4")
	contains(t, errs, "add 1")
	write(t, "own/shard-1-of-2.cells", "mine")
	if cachelab(t, 2, "run", "x.toml", "--shard", "1/2", "--out", "own"); snapshot(t, "own")["shard-1-of-2.cells"] != "mine" {
		t.Error("the user's file was replaced")
	}
	cachelab(t, 0, "run", "x.toml", "--shard", "1/2", "--out", "parts")
	_, errs = cachelab(t, 2, "run", "x.toml", "--out", "parts")
	contains(t, errs, "holds shards")
}
