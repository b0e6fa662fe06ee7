package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
)

func newKeyCommand(a *app) *cobra.Command {
	const example = "  relic-sync key show > brain.key\n  relic-sync init ~/relic/brain --remote ADDRESS --key-file brain.key   # on the next laptop"
	command := &cobra.Command{
		Use: "key", GroupID: groupSetup, Short: "Show the key of an encrypted remote", Example: example,
		Args: cobra.NoArgs, RunE: needsSubcommand,
	}
	command.AddCommand(&cobra.Command{
		Use:               "show [REMOTE]",
		Short:             "Print the key, to keep a copy or to give it to the next laptop",
		Example:           example,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRemotes,
		RunE: func(_ *cobra.Command, args []string) error {
			key, err := a.key(args)
			if err == nil {
				fmt.Fprintln(a.out, key)
				fmt.Fprintln(a.errOut, "Whoever has this key and the remote can read the brain. Keep it private, and keep a copy.")
			}
			return err
		},
	})
	return command
}

// key returns the one key of the named remotes, or of all.
func (a *app) key(names []string) (string, error) {
	store, config, err := a.config()
	if err != nil {
		return "", err
	}
	var keys []string
	for _, remote := range config.Remotes {
		if remote.Encrypted() && (len(names) == 0 || names[0] == remote.Name) {
			key, err := store.Key(remote)
			if err != nil {
				return "", err
			}
			keys = append(keys, key)
		}
	}
	switch keys = slices.Compact(keys); {
	case len(keys) == 1:
		return keys[0], nil
	case len(keys) > 1:
		return "", errors.New("the remotes have different keys; name one: relic-sync key show REMOTE")
	case len(names) > 0:
		return "", fmt.Errorf("there is no encrypted remote named %s; see: relic-sync remote list", names[0])
	}
	key, err := store.LatestKey()
	if key == "" && err == nil {
		err = errors.New("this brain has no key; one is made by: relic-sync remote add NAME ADDRESS --encrypt")
	}
	return key, err
}
