// Package cli is the cachelab command. A program with mechanisms of its own
// gets every subcommand by passing them to Main.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/cachelab/internal/report"
	"example.com/cachelab/lab"
	"example.com/cachelab/strategies"
)

// Exit codes.
const (
	exitDone        = 0
	exitFailed      = 1
	exitBadInput    = 2
	exitEnvironment = 3
	exitInterrupted = 130
)

var errExpectations = errors.New("an expectation failed")

// An environmentError is a failure that no change to the command line would mend.
type environmentError struct{ error }

// blame marks an error as the environment's, unless lab says it is the input's.
func blame(err error) error {
	if _, input := errors.AsType[lab.InputError](err); err == nil || input {
		return err
	}
	return environmentError{err}
}

// Main runs the command line, and exits.
func Main(extra ...strategies.Mechanism) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the program whatever it is doing
	os.Exit(Run(ctx, os.Args[1:], os.Stdout, os.Stderr, extra...))
}

// Run runs one command, and returns its exit code.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, extra ...strategies.Mechanism) int {
	registry, err := strategies.Builtin().With(extra...)
	if err == nil {
		root := newRoot(&app{extra, registry, stdout, stderr})
		root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
		err = root.ExecuteContext(ctx)
	}
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errExpectations):
		return exitFailed
	case ctx.Err() != nil:
		_, _ = fmt.Fprintln(stderr, "Interrupted. Earlier results are as they were.")
		return exitInterrupted
	}
	_, _ = fmt.Fprintln(stderr, withoutPasswords(err.Error()))
	if _, ok := errors.AsType[environmentError](err); ok {
		return exitEnvironment
	}
	return exitBadInput
}

// An app is what the commands share.
type app struct {
	extra          []strategies.Mechanism
	registry       strategies.Registry
	stdout, stderr io.Writer
}

func (a *app) print(text string) error {
	_, err := io.WriteString(a.stdout, text)
	return blame(err)
}

func (a *app) say(news string) { _, _ = fmt.Fprintln(a.stderr, news) }

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "cachelab",
		Short: "Compare Redis caching strategies by staleness, database load and tail latency",
		Example: `  cachelab run                        the tour: a table here, charts in results/tour
  cachelab list                       experiments, mechanisms and metrics
  cachelab show consistency > my.toml a file to start from
  cachelab run my.toml`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", fmt.Sprintf(".FlagUsagesWrapped %d", report.Width)))
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, c.CommandPath())
	})
	root.AddCommand(a.runCommand(), a.explainCommand(), a.exploreCommand(), a.checkCommand(), a.adviseCommand(), a.capacityCommand(), a.inspectCommand(), a.reportCommand(), a.compareCommand(), a.calibrateCommand(), a.serveCommand(), a.listCommand(), a.showCommand())
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func wantsColour(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
