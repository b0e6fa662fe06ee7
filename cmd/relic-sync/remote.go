package main

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/spf13/cobra"
)

func newRemoteCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "remote",
		GroupID: groupSetup,
		Short:   "Add, remove and list the places that the brain syncs with",
		Example: "  relic-sync remote add usb /media/usb/brain.git\n  relic-sync remote list",
		Args:    cobra.NoArgs,
		RunE:    a.listRemotes,
	}
	command.AddCommand(newRemoteAddCommand(a), newRemoteRemoveCommand(a), &cobra.Command{
		Use:     "list",
		Short:   "List the remotes",
		Example: "  relic-sync remote list",
		Args:    cobra.NoArgs,
		RunE:    a.listRemotes,
	})
	return command
}

func newRemoteAddCommand(a *app) *cobra.Command {
	var flags connectionFlags
	command := &cobra.Command{
		Use:   "add NAME ADDRESS",
		Short: "Sync with one more remote",
		Long: `Sync with one more remote, starting now. A brain that is already there is united with this one.

Repeat the command with the same name and address to give the remote a new token.`,
		Example: `  relic-sync remote add usb /media/usb/brain.git
  relic-sync remote add github https://github.com/you/brain.git --token-file token.txt --encrypt`,
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if err := state.CheckRemoteName(args[0]); err != nil {
				return usageError{err}
			}
			store, err := a.store()
			if err != nil {
				return err
			}
			connection, err := a.connection(args[0], args[1], flags)
			if err != nil {
				return err
			}
			err = a.join(command.Context(), &connection, func() error {
				return a.do(command.Context(), store, control.Request{Op: control.AddRemote, Connection: connection})
			})
			if err == nil {
				fmt.Fprintf(a.out, "In sync with %s.\n", connection.Name)
			}
			return err
		},
	}
	flags.addTo(command)
	return command
}

func newRemoteRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "remove NAME",
		Short:             "Stop syncing with a remote; what it holds stays there",
		Example:           "  relic-sync remote remove usb",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeRemotes,
		RunE: func(command *cobra.Command, args []string) error {
			store, err := a.store()
			if err != nil {
				return err
			}
			if err := a.do(command.Context(), store, control.Request{Op: control.RemoveRemote, Remote: args[0]}); err != nil {
				return err
			}
			fmt.Fprintf(a.out, "No longer syncing with %s.\n", args[0])
			return nil
		},
	}
}

func (a *app) config() (state.Store, state.Config, error) {
	store, err := a.store()
	if err != nil {
		return store, state.Config{}, err
	}
	config, err := store.Config()
	return store, config, err
}

func (a *app) listRemotes(*cobra.Command, []string) error {
	_, config, err := a.config()
	if err != nil {
		return err
	}
	if len(config.Remotes) == 0 {
		fmt.Fprintln(a.errOut, "There is no remote. Add one with: relic-sync remote add NAME ADDRESS")
	}
	for _, remote := range config.Remotes {
		line := remote.Name + "\t" + plain.Line(remote.URL)
		if remote.Encrypted() {
			line += "\t(encrypted)"
		}
		fmt.Fprintln(a.out, line)
	}
	return nil
}

func (a *app) completeRemotes(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	_, config, _ := a.config()
	for _, remote := range config.Remotes {
		names = append(names, remote.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
