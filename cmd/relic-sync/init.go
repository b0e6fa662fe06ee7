package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/spf13/cobra"
)

func newInitCommand(a *app) *cobra.Command {
	var setup engine.Setup
	var url string
	var ignored, included []string
	var dryRun bool
	var flags connectionFlags
	profiles := strings.Join(profile.Names(), ", ")
	command := &cobra.Command{
		Use:     "init [FOLDER]",
		GroupID: groupSetup,
		Short:   "Adopt a brain folder, join a remote, and sync once",
		Long: `Adopt a brain folder, join a remote, and sync once. It is safe to repeat.

An empty folder is filled from the remote, or gets a starter brain. If both have a brain, the two are united.
A remote is an SSH or HTTPS git address, or a path on a USB stick or NAS, which is made if its parent exists.
Credential files, databases and a host's own state stay on this laptop; --dry-run lists them.`,
		Example: `  relic-sync init ~/relic/brain
  relic-sync init ~/.openclaw/workspace --dry-run --ignore media
  relic-sync init ~/relic/brain --remote git@github.com:you/brain.git
  relic-sync init ~/relic/brain --remote /media/usb/brain.git --encrypt`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if setup.Profile != "" && !slices.Contains(profile.Names(), setup.Profile) {
				return usagef("there is no profile %q; choose from %s", setup.Profile, profiles)
			}
			if url == "" && flags != (connectionFlags{soul: flags.soul}) {
				return usagef("--encrypt, --key-file, --token-file and --allow-secrets go with --remote")
			}
			if url != "" {
				connection, err := a.connection("origin", url, flags)
				if err != nil {
					return err
				}
				setup.Remote = &connection
			}
			path, err := a.brainFolder(args)
			if err != nil {
				return err
			}
			if setup.Patterns, err = ignoreLines(path, ignored, included); err != nil {
				return err
			}
			home, err := state.DefaultHome()
			if err != nil {
				return err
			}
			if dryRun {
				return a.foresee(home, path, setup)
			}
			return a.initBrain(command, home, path, setup)
		},
	}
	command.Flags().StringVar(&url, "remote", "", "the `address` of a remote to sync with")
	command.Flags().StringVar(&setup.Machine, "machine", "", "this laptop's `name` in the history (default: its host name)")
	command.Flags().StringVar(&setup.Profile, "profile", "", "the `kind` of brain: "+profiles+" (default: detected)")
	_ = command.RegisterFlagCompletionFunc("profile", cobra.FixedCompletions(profile.Names(), cobra.ShellCompDirectiveNoFileComp))
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show the profile, what would sync and what would not, and change nothing")
	command.Flags().StringArrayVar(&ignored, "ignore", nil, "keep what this `pattern` matches on each laptop (may be repeated)")
	command.Flags().StringArrayVar(&included, "include", nil, "sync the local files that this `pattern` matches (may be repeated)")
	flags.addTo(command)
	return command
}

func (a *app) foresee(home state.Home, path string, setup engine.Setup) error {
	outlook, err := engine.Foresee(home, path, setup)
	if err != nil {
		return err
	}
	a.printOutlook(outlook, outlook.Profile+": "+outlook.Why)
	if setup.Remote != nil {
		fate := "not contacted; if it holds a brain, that one's profile and ignore patterns apply"
		if _, err := os.Stat(setup.Remote.URL); filepath.IsAbs(setup.Remote.URL) && errors.Is(err, fs.ErrNotExist) {
			fate = "not there, so a new remote would be made"
		}
		a.printSection("Remote", []statusLine{{"", setup.Remote.URL + " is " + fate}})
	}
	fmt.Fprintln(a.out, "Nothing was changed.")
	return nil
}

func (a *app) initBrain(command *cobra.Command, home state.Home, path string, setup engine.Setup) error {
	store, err := home.FindOrCreate(path)
	if err != nil {
		return err
	}
	attempt := func() error { return a.do(command.Context(), store, control.Request{Op: control.Init, Setup: setup}) }
	if setup.Remote == nil {
		err = attempt()
	} else {
		err = a.join(command.Context(), setup.Remote, attempt)
	}
	if err != nil {
		return errors.Join(err, store.RemoveIfUnused())
	}
	outlook, err := engine.Foresee(home, store.Brain, engine.Setup{})
	if err != nil {
		return err
	}
	a.printOutlook(outlook, outlook.Profile)
	fmt.Fprintln(a.out, plain.Line(store.Brain), "is set up.")
	if _, running := control.Ask(store); !running {
		fmt.Fprintln(a.out, "To guard it from now on, and at every login: relic-sync service install")
	}
	return nil
}
