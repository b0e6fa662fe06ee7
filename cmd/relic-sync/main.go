// Command relic-sync guards an AI agent's brain folder, keeps its history, and syncs it between laptops.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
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

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once, which loses nothing either.
	context.AfterFunc(ctx, stop)
	outliveReader()
	c := &cli{in: os.Stdin, out: os.Stdout, errOut: os.Stderr}
	root := newRootCommand(c)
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
