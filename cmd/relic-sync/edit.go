package main

import (
	"context"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/spf13/cobra"
)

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
