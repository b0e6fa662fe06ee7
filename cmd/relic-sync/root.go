package main

import (
	"fmt"
	"runtime"

	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/spf13/cobra"
)

type builder func(*cli) *cobra.Command

// groups has every command, under the heading that help lists it by.
var groups = []struct {
	heading  string
	commands []builder
}{
	{"Every day:", []builder{newRunCommand, newSyncCommand, newStatusCommand, newUICommand, newLaptopsCommand, newCheckCommand}},
	{"Looking back:", []builder{newLogCommand, newShowCommand, newDiffCommand, newWhyCommand, newRejectedCommand, newExportCommand}},
	{"Changing the brain as its owner:", []builder{
		newForgetCommand, newRestoreCommand, newUndoCommand, newAcceptCommand, newRmCommand, newEditCommand, newConsolidateCommand,
		newPauseCommand, newResumeCommand,
		newPruneCommand, newSecretsCommand, newIgnoreCommand, newIncludeCommand, newRulesCommand, newImportCommand,
	}},
	{"Setting up:", []builder{
		newSetupCommand, newInviteCommand, newJoinCommand, newPairCommand,
		newInitCommand, newRemoteCommand, newKeyCommand, newServiceCommand, newConnectCommand, newHookCommand, newMCPCommand,
		newDoctorCommand, newLeaveCommand, newVersionCommand,
	}},
}

func newRootCommand(c *cli) *cobra.Command {
	root := &cobra.Command{
		Use:   "relic-sync",
		Short: "Guard an AI agent's brain folder, keep its history, and sync it between laptops",
		Example: `  relic-sync setup
  relic-sync run ./brain
  relic-sync init ~/relic/brain --remote git@github.com:you/brain.git
  relic-sync status`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(c.out)
	root.SetErr(c.errOut)
	root.PersistentFlags().StringVar(&c.brainFlag, "brain", "",
		"the brain `folder` (default: $RELIC_SYNC_BRAIN, the brain you are in, or the only one)")
	root.PersistentFlags().BoolVarP(&c.yes, "yes", "y", false, "do not ask before overruling the guard")
	_ = root.MarkPersistentFlagDirname("brain")
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.heading, Title: group.heading})
		for _, build := range group.commands {
			command := build(c)
			command.GroupID = group.heading
			root.AddCommand(command)
		}
	}
	refuseUnknownTopics(root)
	return root
}

// refuseUnknownTopics makes cobra's own commands fail on a word that they do not know, as ours do. They would print
// help and succeed, which "completion bsh > FILE" takes for the script.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "completion":
			command.RunE, command.Example = needsSubcommand, "  relic-sync completion bash"
		case "help":
			command.Example = "  relic-sync help restore"
			command.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		}
	}
}

// needsSubcommand is the RunE of a command that only groups others.
func needsSubcommand(command *cobra.Command, _ []string) error {
	return usagef("%s needs a subcommand", command.Name())
}

func newVersionCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  relic-sync version",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Fprintf(c.out, "relic-sync %s (%s, %s/%s)\n", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
