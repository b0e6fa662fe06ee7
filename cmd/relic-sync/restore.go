package main

import (
	"context"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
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
