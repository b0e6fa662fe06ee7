package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

func newRestoreCommand(c *cli) *cobra.Command {
	var at string
	var exact bool
	command := &cobra.Command{
		Use:   "restore [PATH...]",
		Short: "Bring back old contents, or rebuild a lost brain folder",
		Long: `Bring back the old contents of files, folders or the whole brain, as a new commit that can itself be undone.

Without --at, a path goes back to before its last change; a removed file comes back as it last was.
Files made since stay, unless --exact is given. The rules stay as they are.
With no arguments at all, it rebuilds a brain folder that was lost.`,
		Example: `  relic-sync restore SKILLS/release/README.md
  relic-sync restore MEMORY.md --at yesterday
  relic-sync restore --at "2026-04-15 18:30" --exact
  relic-sync restore`,
		ValidArgsFunction: c.completePaths,
		RunE: c.onBrain(func(ctx context.Context, b app.Brain, args []string) error {
			lost, err := b.FolderLost()
			if err != nil {
				return err
			}
			// Asked for nothing, it puts back what the guard would, which may be all that the user wanted.
			if lost || len(args) == 0 && at == "" {
				if err := c.rebuild(ctx, b, lost); err != nil || at == "" {
					return err
				}
			}
			plan, err := b.PlanRestore(ctx, args, at, exact)
			return c.carryOut(ctx, plan, err)
		}),
	}
	c.addWhenFlag(command, &at, "at", "go back to `WHEN`")
	command.Flags().BoolVar(&exact, "exact", false, "also remove the files made since")
	return command
}

func (c *cli) rebuild(ctx context.Context, b app.Brain, lost bool) error {
	plan, err := b.PlanRebuild()
	if err := c.carryOut(ctx, plan, err); err != nil || lost {
		return err
	}
	fmt.Fprintf(c.out, `%s is in place, with all that the history has. To go back in time, say what or when:
  relic-sync restore PATH             one file, as before its last change
  relic-sync restore --at yesterday   the whole brain, as it was then
  relic-sync undo COMMIT              one change from relic-sync log
`, plain.Line(b.Folder()))
	return nil
}

func newUndoCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "undo COMMIT",
		Short: "Take back one change, and keep the later ones",
		Long: `Take back one change and keep the later ones, on every laptop, as a new commit that can itself be undone.

Find the commit with relic-sync log, or with relic-sync why.`,
		Example:           "  relic-sync undo 1a2b3c4",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.completeCommits,
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanUndo(ctx, args[0])
		}),
	}
}

func newAcceptCommand(c *cli) *cobra.Command {
	var since string
	command := &cobra.Command{
		Use:   "accept {ID... | --since WHEN}",
		Short: "Overrule the guard, and make rejected changes after all",
		Long: `Make rejected changes after all, on every laptop, in one commit. What has changed since a rejection stays.

Find an id with relic-sync rejected. --since takes all that were rejected from then on, and names any that it has to leave.`,
		Example:           "  relic-sync accept 1a2b3c4d\n  relic-sync accept --since \"1h ago\"",
		ValidArgsFunction: c.completeRejections,
		PreRunE: func(_ *cobra.Command, args []string) error {
			if (since == "") == (len(args) == 0) {
				return usagef("accept takes either the ids of rejections, or --since WHEN")
			}
			return nil
		},
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			if since != "" {
				return b.PlanAcceptSince(ctx, since)
			}
			return b.PlanAccept(ctx, args)
		}),
	}
	c.addWhenFlag(command, &since, "since", "accept all that was rejected since `WHEN`")
	return command
}

func newRmCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "rm PATH...",
		Short: "Remove files or folders, on every laptop",
		Long: `Remove files or folders, on every laptop. Use it where the guard would put back a plain deletion.

The history still has them: relic-sync restore PATH brings them back.`,
		Example:           "  relic-sync rm PROJECTS/dinghy\n  relic-sync rm README.conflict-1a2b3c4.md",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: c.completePaths,
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanRemove(ctx, args)
		}),
	}
}

func newEditCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "edit FILE",
		Short: "Edit a file as the owner: fix a memory, or rename the AI",
		Long: `Open a copy of the file in $VISUAL or $EDITOR, and commit the result as the owner's change, on every laptop.

What arrives while the editor is open stays. An editor with a window of its own must be told to wait.`,
		Example:           "  relic-sync edit MEMORY.md\n  EDITOR=\"code --wait\" relic-sync edit SOUL.md",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.completePaths,
		RunE: c.onBrain(func(ctx context.Context, b app.Brain, args []string) error {
			draft, err := b.Draft(ctx, args[0])
			if err == nil && !c.canAsk() {
				err = c.confirm(ctx, "") // Refuse now, rather than after the editing.
			}
			if err != nil {
				return err
			}
			return c.runEditor(draft.Path, draft.Text, func(edited []byte) error {
				plan, err := b.PlanEdit(ctx, draft, edited)
				return c.carryOut(ctx, plan, err)
			})
		}),
	}
}

func newConsolidateCommand(c *cli) *cobra.Command {
	var from string
	var compact []byte
	command := &cobra.Command{
		Use:   "consolidate [LEDGER]",
		Short: "Archive MEMORY.md whole, and shorten it",
		Long: fmt.Sprintf(`Copy MEMORY.md to ARCHIVE/, list the copy in ARCHIVE/index.md, and shorten MEMORY.md.

It keeps the preferences, decisions, corrections, entries of high importance, the registry and the latest %d entries,
word for word, and never invents a summary. To use a compact version that you or your agent wrote, give it with --from.`, owner.LatestKept),
		Example:           "  relic-sync consolidate\n  relic-sync consolidate --from compact.md",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completePaths,
		PreRunE: func(*cobra.Command, []string) (err error) {
			if from != "" {
				compact, err = readCompact(from)
			}
			return err
		},
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanConsolidate(ctx, optional(args, 0), compact)
		}),
	}
	command.Flags().StringVar(&from, "from", "", "take the compact version from this `file`")
	return command
}

func readCompact(name string) ([]byte, error) {
	path, err := app.Absolute(name)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > brain.MaxFileSize {
		return nil, fmt.Errorf("%s is over %d MiB, so it is no compact version; check the file's name", name, brain.MaxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check the file's name", err)
	}
	return data, nil
}

func newPruneCommand(c *cli) *cobra.Command {
	var age string
	var cutoff time.Time
	command := &cobra.Command{
		Use:   "prune --older-than AGE",
		Short: "Remove old sessions from the folder, on every laptop",
		Long: `Remove the sessions, and any other log files, whose names have a date older than AGE, on every laptop.

The history still has them, here and on the remotes: this frees no space there, and hides nothing.
Unless you prune, sessions stay forever.`,
		Example: "  relic-sync prune --older-than 1y",
		Args:    cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			now, ok := time.Now(), false
			// This also keeps 3m, which is minutes, from passing for 3mo.
			if cutoff, ok = when.Ago(age, now); !ok || cutoff.After(now.AddDate(0, 0, -1)) {
				return usagef("--older-than takes an age of a day or more, such as 1y, 6mo, 3mo or 30d, not %q", age)
			}
			return nil
		},
		RunE: c.change(func(ctx context.Context, b app.Brain, _ []string) (app.Plan, error) {
			return b.PlanPrune(ctx, cutoff)
		}),
	}
	command.Flags().StringVar(&age, "older-than", "", "the `AGE` past which a session goes: 1y, 6mo, 3mo, 30d")
	_ = command.MarkFlagRequired("older-than")
	offer(command, "older-than", "1y", "6mo", "3mo")
	return command
}
