// Command relic-sync guards an AI agent's brain folder, keeps its history, and syncs it between laptops.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/memory"
	"github.com/spf13/cobra"
)

// The exit codes.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// errReported makes a command exit 1 when it has already said why.
var errReported = errors.New("failed")

// usagef is a fault in the command line that only the command itself can see.
func usagef(format string, args ...any) error {
	return brain.NewProblem(app.Misuse, "", fmt.Sprintf(format, args...), "")
}

func main() {
	memory.Follow()
	os.Exit(execute())
}

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once, which loses nothing either.
	context.AfterFunc(ctx, stop)
	outliveReader()
	c := &cli{in: os.Stdin, out: os.Stdout, errOut: os.Stderr}
	root := newRootCommand(c)
	root.SetArgs(shieldListItems(root, os.Args[1:]))
	started := false
	root.PersistentPreRunE = func(command *cobra.Command, args []string) error {
		err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups(), refuseEmpty(command, args))
		started = err == nil
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil || readerLeft(err) {
		return exitDone
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; nothing is lost, and the next run finishes what was begun")
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(c.errOut, "relic-sync:", plain.Text(hideLogins(err.Error(), os.Args)))
	}
	if started && !errors.Is(err, app.Misuse) || mayBeHook(command, os.Args) {
		return exitFailed
	}
	fmt.Fprintf(c.errOut, "See: %s --help\n", command.CommandPath())
	return exitUsage
}

// outliveReader makes a write to a closed pipe an error instead of the end of the process, so that head or a pager
// cannot stop the guard or cut a change short. Unlike an ignored signal, a caught one is not passed on to ssh or an editor.
func outliveReader() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// readerLeft says whether err only means that nobody reads standard output any more. A broken pipe to a remote is a failure.
func readerLeft(err error) bool {
	const brokenPipe, pipeClosing = syscall.Errno(109), syscall.Errno(232)
	failed, ok := errors.AsType[*fs.PathError](err)
	if !ok || failed.Path != os.Stdout.Name() {
		return false
	}
	return errors.Is(failed, syscall.EPIPE) ||
		runtime.GOOS == "windows" && (errors.Is(failed, brokenPipe) || errors.Is(failed, pipeClosing))
}
