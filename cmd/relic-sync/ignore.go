package main

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/spf13/cobra"
)

const patternHelp = `A PATTERN is a path in the brain, and may have wildcards; put those in quotes. With no slash it matches at any depth.`

func newIgnoreCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "ignore PATTERN...",
		GroupID: groupOwner,
		Short:   "Stop syncing files, and leave them on every disk",
		Long: `Make files local, on every laptop: they are no longer synced, guarded or put back, and are deleted nowhere.
What the history already has of them stays there.

` + patternHelp,
		Example: "  relic-sync ignore PROJECTS/cache.json\n  relic-sync ignore '*.bak' build",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.changePatterns(command.Context(), args, nil)
		},
	}
}

func newIncludeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "include PATTERN...",
		GroupID: groupOwner,
		Short:   "Sync files that would stay on this laptop",
		Long: `Sync local files after all, on every laptop. relic-sync status lists them.

` + patternHelp + `
A credential file, database, lock or log is included only by a pattern that names its kind, such as .env or '*.log'.`,
		Example: "  relic-sync include config.yaml\n  relic-sync include 'PROJECTS/survey/*.log'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.changePatterns(command.Context(), nil, args)
		},
	}
}

// ignoreLines turns what was typed into lines of the rules' ignore list. Includes come last, and so win.
func ignoreLines(folder string, ignored, included []string) ([]string, error) {
	lines := slices.Concat(ignored, included)
	for i, typed := range lines {
		pattern, err := patternOf(folder, typed)
		if err != nil {
			return nil, err
		}
		if err := profile.CheckPattern(pattern); err != nil {
			return nil, usageError{err}
		}
		if lines[i] = pattern; i >= len(ignored) {
			lines[i] = profile.Include(pattern)
		}
	}
	return lines, nil
}

// patternOf anchors a path that was typed from the current folder, or in full, at the top of the brain.
// Another pattern that starts with a slash starts there already, as in .gitignore.
func patternOf(folder, typed string) (string, error) {
	pattern := filepath.ToSlash(typed)
	start, _, _ := strings.Cut(pattern, "/")
	if !filepath.IsAbs(typed) && !slices.Contains([]string{"~", ".", ".."}, start) {
		return pattern, nil
	}
	full, err := absolute(typed)
	switch below, inside := disk.Relative(folder, full); {
	case inside:
		return "/" + below, err
	case start == "" || start == ".":
		return strings.TrimPrefix(pattern, "."), err
	}
	return "", usagef("%s is outside the brain %s", typed, folder)
}

func (a *app) changePatterns(ctx context.Context, ignored, included []string) error {
	store, err := a.store()
	if err != nil {
		return err
	}
	patterns, err := ignoreLines(store.Brain, ignored, included)
	if err != nil {
		return err
	}
	seen, text, err := a.currentRules()
	if err != nil {
		return err
	}
	edited, err := profile.Edit(text, "", patterns)
	if err != nil {
		return err
	}
	if bytes.Equal(edited, text) {
		fmt.Fprintln(a.out, "Nothing to do: the rules say that already.")
		return nil
	}
	if err := a.printPatternEffects(store, patterns); err != nil {
		return err
	}
	subject := "Ignore " + strings.Join(ignored, ", ")
	if len(included) > 0 {
		subject = "Include " + strings.Join(included, ", ")
	}
	return a.amendRules(ctx, subject, seen, edited)
}

func (a *app) printPatternEffects(store state.Store, patterns []string) error {
	before, err := engine.Foresee(store.Home(), store.Brain, engine.Setup{})
	if err != nil {
		return err
	}
	after, err := engine.Foresee(store.Home(), store.Brain, engine.Setup{Patterns: patterns})
	if err != nil {
		return err
	}
	stopping, starting := before.SyncedBeyond(after.Inventory), after.SyncedBeyond(before.Inventory)
	a.printSome("These stop syncing, and stay on every disk that has them:", stopping)
	a.printSome("These start syncing:", starting)
	if len(stopping)+len(starting) == 0 {
		fmt.Fprintln(a.out, "No file that is here now is affected by", plain.Line(strings.TrimPrefix(strings.Join(patterns, " "), "!"))+".")
	}
	return nil
}
