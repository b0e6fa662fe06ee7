package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/spf13/cobra"
)

func newInitCommand(c *cli) *cobra.Command {
	var setup app.Setup
	var url string
	var dryRun, judge bool
	var flags connectionFlags
	profiles := strings.Join(profile.Names(), ", ")
	command := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Adopt a brain folder, join a remote, and sync once",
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
				connection, err := c.connection("origin", url, flags)
				if err != nil {
					return err
				}
				setup.Remote = &connection
			}
			laptop, folder, err := c.brainFolder(args)
			if setup.Folder = folder; err != nil {
				return err
			}
			if !judge {
				if err := c.takeUp(command.Context(), laptop, &setup, dryRun); err != nil {
					return err
				}
			}
			if dryRun {
				return c.foresee(laptop, setup)
			}
			return c.initBrain(command.Context(), laptop, setup)
		},
	}
	command.Flags().StringVar(&url, "remote", "", "the `address` of a remote to sync with")
	command.Flags().StringVar(&setup.Machine, "machine", "", "this laptop's `name` in the history (default: its host name)")
	command.Flags().StringVar(&setup.Profile, "profile", "", "the `kind` of brain: "+profiles+" (default: detected)")
	offer(command, "profile", profile.Names()...)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show the profile, what would sync and what would not, and change nothing")
	command.Flags().BoolVar(&judge, "judge", false, "after leave, have the guard put back what was removed or rewritten meanwhile, rather than ask")
	command.Flags().StringArrayVar(&setup.Ignore, "ignore", nil, "keep what this `pattern` matches on each laptop (may be repeated)")
	command.Flags().StringArrayVar(&setup.Include, "include", nil, "sync the local files that this `pattern` matches (may be repeated)")
	flags.addTo(command)
	return command
}

// takeUp asks, if need be, about what was changed while the brain was left. A dry run only shows it.
func (c *cli) takeUp(ctx context.Context, laptop app.Laptop, setup *app.Setup, dryRun bool) error {
	plan, err := laptop.PlanTakeUp(setup)
	if err != nil {
		return err
	}
	defer plan.Close()
	switch {
	case dryRun:
		c.printNotes(plan.Notes)
		return c.preview(&plan)
	case plan.Question != "":
		return c.carryOut(ctx, plan, nil)
	}
	return nil
}

func (c *cli) foresee(laptop app.Laptop, setup app.Setup) error {
	outlook, err := laptop.Foresee(setup)
	if err != nil {
		return err
	}
	c.printOutlook(outlook, outlook.Profile+": "+outlook.Why)
	if setup.Remote != nil {
		fate := "not contacted; if it holds a brain, that one's profile and ignore patterns apply"
		if outlook.NewRemote {
			fate = "not there, so a new remote would be made"
		}
		c.printSection("Remote", []statusLine{{"", setup.Remote.URL + " is " + fate}})
	}
	fmt.Fprintln(c.out, "Nothing was changed.")
	return nil
}

func (c *cli) initBrain(ctx context.Context, laptop app.Laptop, setup app.Setup) error {
	var b app.Brain
	err := c.join(ctx, setup.Remote, func() (err error) {
		b, err = laptop.Init(ctx, setup)
		return err
	})
	if err != nil {
		return err
	}
	outlook, err := laptop.Foresee(app.Setup{Folder: b.Folder()})
	if err != nil {
		return err
	}
	c.printOutlook(outlook, outlook.Profile)
	fmt.Fprintln(c.out, plain.Line(b.Folder()), "is set up.")
	if !b.Served() && !laptop.Served() {
		fmt.Fprintln(c.out, "To guard it from now on, and at every login: relic-sync service install")
	}
	return nil
}

// namedFiles is how many files a line of a summary names.
const namedFiles = 16

// printOutlook sums up which of a folder's files sync and which do not.
func (c *cli) printOutlook(outlook app.Outlook, kind string) {
	c.printSection("Profile", []statusLine{{"", kind}})
	c.printSection("Syncs", []statusLine{{"", describeSynced(outlook.Synced)}})
	c.printSection("Local", localLines(outlook.Local, namedFiles))
	c.printSection("Left out", lines(outlook.Problems, func(problem brain.Problem) statusLine {
		return statusLine{yellow, problem.Path + ": " + problem.Message}
	}))
}

// describeSynced names every file or, if there are many, what is at the top.
func describeSynced(files []string) string {
	if len(files) == 0 {
		return "no file yet"
	}
	names := files
	if len(files) > namedFiles {
		names = nil
		counts := map[string]int{}
		for _, file := range files {
			if top, _, isBelow := strings.Cut(file, "/"); isBelow {
				counts[top]++
			} else {
				names = append(names, file)
			}
		}
		for _, top := range slices.Backward(slices.Sorted(maps.Keys(counts))) {
			names = slices.Insert(names, 0, fmt.Sprintf("%s/ (%d)", top, counts[top]))
		}
	}
	return plain.Count(len(files), "file", "files") + ": " + plain.First(names, 2*namedFiles)
}

// localLines has a line for each reason, with up to limit paths.
func localLines(locals []app.LocalFile, limit int) (section []statusLine) {
	byReason := map[profile.Reason][]string{}
	for _, local := range locals {
		byReason[local.Reason] = append(byReason[local.Reason], local.Path)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		section = append(section, statusLine{"", fmt.Sprintf("%s: %s", reason, plain.First(byReason[reason], limit))})
	}
	if len(section) > 0 {
		section = append(section, statusLine{dim, "these stay on this laptop, and are not backed up; to sync one: relic-sync include PATH"})
	}
	return section
}
