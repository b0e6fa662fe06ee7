package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/spf13/cobra"
)

func newPinCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "pin FILE TEXT",
		Short: "Fix words in a file, on every laptop",
		Long: `Fix words that FILE has. A write that takes them out, or deletes or moves FILE, is then put back on every laptop.
White space, wrapping and emphasis may change. Put TEXT in quotes, and after -- if it looks like a flag.`,
		Example:           "  relic-sync rules pin SOUL.md 'I am Wren.'\n  relic-sync rules pin AGENTS.md 'Ask before you send mail'",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: c.completePaths,
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanPin(ctx, args[0], args[1])
		}),
	}
}

func newUnpinCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:               "unpin FILE [TEXT]",
		Short:             "Free pinned words, or all of a file's",
		Example:           "  relic-sync rules unpin SOUL.md 'I am Wren.'\n  relic-sync rules unpin AGENTS.md",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: c.completePaths,
		RunE: c.change(func(_ context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanUnpin(args[0], optional(args, 1))
		}),
	}
}

// shieldListItems keeps a list item that is given to pin or unpin from being read as a flag. They ignore the space it adds.
func shieldListItems(root *cobra.Command, args []string) []string {
	command, _, err := root.Find(args)
	if err != nil || command.Name() != "pin" && command.Name() != "unpin" {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "- ") {
			args[i] = " " + arg
		}
	}
	return args
}

func (c *cli) printPins(pins []profile.Pin) {
	if len(pins) == 0 {
		fmt.Fprintln(c.out, "\nNothing is pinned. To fix words in a file: relic-sync rules pin FILE TEXT")
		return
	}
	fmt.Fprintln(c.out, "\nPinned, so these words stay in their file:")
	for _, pin := range pins {
		fmt.Fprintf(c.out, "  %s: \"%s\"\n", plain.Line(pin.Path), plain.Line(pin.Text))
	}
	fmt.Fprintln(c.out, "To change these: relic-sync rules pin, relic-sync rules unpin")
}
