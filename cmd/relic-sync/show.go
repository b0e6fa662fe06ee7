package main

import (
	"fmt"
	"io"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

func newShowCommand(a *app) *cobra.Command {
	var at string
	command := &cobra.Command{
		Use:     "show PATH",
		GroupID: groupHistory,
		Short:   "Print a file as it is or was, or list a folder",
		Long: `Print a file from the history, or list the files of a folder.

Into a pipe or a file go the exact bytes, unless the file is held back for a credential.
Then, and on a terminal, credentials are masked. On a terminal, control characters are escaped too.`,
		Example:           "  relic-sync show MEMORY.md --at yesterday\n  relic-sync show SOUL.md --at 1a2b3c4 > old-soul.md",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePaths,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.read(func(out io.Writer, view *history.View) error { return a.show(out, view, args[0], at) })
		},
	}
	a.addWhenFlag(command, &at, "at", "as it was at `WHEN`")
	return command
}

func (a *app) show(out io.Writer, view *history.View, typed, at string) error {
	path, err := knownPath(view, typed)
	if err != nil {
		return err
	}
	then := snapshot.Snapshot{Tree: view.Current}
	if at != "" {
		if then, err = snapshot.Find(view, at, time.Now()); err != nil {
			return err
		}
	}
	tree := view.Repo.Tree(then.Tree)
	switch found, err := diary.Has(tree, path); {
	case err != nil:
		return err
	case !found && at == "":
		return removedPath(view, path)
	case !found:
		return diary.NotThen(path, then.Label)
	}
	return tree.Walk(path, func(name string, file brain.File) (err error) {
		if _, held := view.Held[name]; held && name == path && at == "" {
			return a.printHeld(out, view, name, file)
		}
		if name == path {
			return a.printFile(out, view, name, file)
		}
		if name != brain.RulesPath {
			_, err = fmt.Fprintln(out, plain.Line(name))
		}
		return err
	})
}

func (a *app) printFile(out io.Writer, view *history.View, path string, file brain.File) error {
	data, err := view.Repo.ReadBlob(file.ID)
	if err != nil {
		return err
	}
	return a.printData(out, path, data)
}

// printHeld masks even for a pipe, which may lead to an agent and so to its session log.
func (a *app) printHeld(out io.Writer, view *history.View, path string, file brain.File) error {
	data, err := view.Repo.ReadBlob(file.ID)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.errOut, plain.Line(path), "is held back, so its credentials are masked here; the file in the brain has them.")
	return a.printData(out, path, secrets.Redact(data, func(secrets.Finding) bool { return true }))
}

func (a *app) printData(out io.Writer, path string, data []byte) error {
	if isTerminal(a.out) {
		if text.IsBinary(data) {
			return fmt.Errorf("%s is not text; send it to a file with >", path)
		}
		data = []byte(plain.Text(text.Of(data)))
	}
	_, err := out.Write(data)
	return err
}
