package main

import (
	"context"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

func newEditCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "edit FILE",
		GroupID: groupOwner,
		Short:   "Edit a file as the owner: fix a memory, or rename the AI",
		Long: `Open a copy of the file in $VISUAL or $EDITOR, and commit the result as the owner's change, on every laptop.

What arrives while the editor is open stays. An editor with a window of its own must be told to wait.`,
		Example:           "  relic-sync edit MEMORY.md\n  EDITOR=\"code --wait\" relic-sync edit SOUL.md",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePaths,
		RunE: func(command *cobra.Command, args []string) error {
			path, opened, text, err := a.openToEdit(command.Context(), args[0])
			if err != nil {
				return err
			}
			return a.runEditor(path, text, func(edited []byte) error {
				return a.amend(command.Context(), "Save this, on every laptop?", func(view *history.View) (amend.Amendment, error) {
					return owner.Edit(view, path, opened, edited)
				})
			})
		},
	}
}

func (a *app) openToEdit(ctx context.Context, typed string) (path string, file brain.File, data []byte, err error) {
	view, err := a.freshView(ctx)
	if err != nil {
		return "", file, nil, err
	}
	defer view.Close()
	if path, file, err = knownFile(view, typed); err != nil {
		return "", file, nil, err
	}
	if data, err = view.Repo.ReadBlob(file.ID); err == nil && text.IsBinary(data) {
		err = fmt.Errorf("%s is not text, so it cannot be edited", path)
	}
	if err == nil && !a.canAsk() {
		// Refuse now, rather than after the editing.
		err = a.confirm(ctx, "")
	}
	return path, file, data, err
}
