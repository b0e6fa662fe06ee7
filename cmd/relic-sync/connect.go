package main

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"github.com/relic-sync/relic-sync/internal/app/agenthook"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/spf13/cobra"
)

func newConnectCommand(a *app) *cobra.Command {
	var remove bool
	command := &cobra.Command{
		Use:     "connect claude-code|gemini",
		GroupID: groupSetup,
		Short:   "Have an agent ask the guard before it writes, and sync when it starts",
		Long: `Add relic-sync's hook to the host's settings, for every brain on this machine.

It shows the change and asks first, and keeps every other setting. Run it again
after you move the program.`,
		Example:   "  relic-sync connect claude-code\n  relic-sync connect gemini --remove",
		Args:      cobra.ExactArgs(1),
		ValidArgs: agenthook.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			host, err := agenthook.Named(args[0])
			if err != nil {
				return usageError{err}
			}
			home, err := state.DefaultHome()
			if err != nil {
				return err
			}
			if remove {
				return a.disconnectHost(command.Context(), home, host)
			}
			return a.connectHost(command.Context(), home, host)
		},
	}
	command.Flags().BoolVar(&remove, "remove", false, "take the hook out again")
	return command
}

func (a *app) connectHost(ctx context.Context, home state.Home, host agenthook.Host) error {
	// A hook needs the same lasting path to this program as a service does.
	binary, err := autostart.LastingBinary()
	if err != nil {
		return err
	}
	// A host that is started from the desktop lacks the shell's variables.
	stateHome := ""
	if os.Getenv("RELIC_SYNC_HOME") != "" || os.Getenv("XDG_DATA_HOME") != "" {
		stateHome = home.Path
	}
	changed, err := a.changeSettings(ctx, home, host, host.Command(runtime.GOOS, binary, stateHome))
	if changed {
		fmt.Fprintf(a.out, "%s is connected, from its next session on.\n", host.Title)
	} else if err == nil {
		fmt.Fprintf(a.out, "%s is connected already.\n", host.Title)
	}
	return err
}

func (a *app) disconnectHost(ctx context.Context, home state.Home, host agenthook.Host) error {
	changed, err := a.changeSettings(ctx, home, host, "")
	if changed {
		fmt.Fprintf(a.out, "%s is disconnected. The guard still puts back what breaks a rule.\n", host.Title)
	} else if err == nil {
		fmt.Fprintf(a.out, "%s is not connected.\n", host.Title)
	}
	return err
}

// changeSettings makes the host's hook run command, or removes it if that is "".
func (a *app) changeSettings(ctx context.Context, home state.Home, host agenthook.Host, command string) (changed bool, err error) {
	settings, err := host.SettingsPath()
	if err != nil {
		return false, err
	}
	change, err := host.Plan(settings, command)
	if err != nil {
		return false, err
	}
	if !change.IsEmpty() {
		fmt.Fprintln(a.out, a.paint(bold, "This changes "+plain.Line(settings)+":"))
		for line := range diary.Diff(change.Old, change.New) {
			fmt.Fprintln(a.out, a.paintDiff(line))
		}
		if err := a.confirm(ctx, "Change the settings of "+host.Title+"?"); err != nil {
			return false, err
		}
	}
	err = change.Apply(home)
	return err == nil && !change.IsEmpty(), err
}
