package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app/bundle"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

// importPart bounds the contents of one commit of an import, and so its memory.
const importPart = 64 << 20

type importOptions struct {
	in, soul string
	again    bool
}

func newImportCommand(a *app) *cobra.Command {
	var options importOptions
	command := &cobra.Command{
		Use:     "import IN",
		GroupID: groupOwner,
		Short:   "Unite a .relic file, a brain folder or a soul/1 bundle with this brain",
		Long: `Unite a .relic file, a brain folder or a soul/1 bundle with this brain.

Whatever either has stays. In a clash your file keeps its name and the other is kept as a copy.
A soul/1 bundle is converted for a Relic brain, and its originals are archived.
Importing the same contents a second time changes nothing.`,
		Example: `  relic-sync import backup.relic
  relic-sync import ~/old-laptop/brain --soul local`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if side := remotes.Side(options.soul); side != "" && side != remotes.Local && side != remotes.Remote {
				return usagef("--soul takes local or remote, not %q", options.soul)
			}
			options.in = args[0]
			return a.importBrain(command.Context(), options)
		},
	}
	command.Flags().StringVar(&options.soul, "soul", "", "if IN has another name or mission, keep this `side`'s: local, or remote for IN's")
	command.Flags().BoolVar(&options.again, "again", false, "unite IN even if it was imported before")
	_ = command.RegisterFlagCompletionFunc("soul", cobra.FixedCompletions([]string{"local", "remote"}, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (a *app) importBrain(ctx context.Context, options importOptions) error {
	view, err := a.freshView(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	refuse := func(err error) error { return fmt.Errorf("nothing was imported from %s: %w", options.in, err) }
	source, closer, err := a.openSource(options.in, view.Rules)
	if closer != nil {
		defer closer.Close()
	}
	if err != nil {
		return refuse(err)
	}
	plan, err := bundle.NewImport(source, view.Files(), view.Repo, view.Rules)
	if err != nil {
		return refuse(err)
	}
	earlier, err := source.ImportedIn(view)
	if err != nil {
		return err
	}
	if !earlier.IsZero() && !options.again {
		tallies, err := plan.Tallies(nil)
		a.printTallies(tallies)
		fmt.Fprintf(a.out, "Nothing to do: commit %s imported this already. To unite it afresh, add --again.\n", earlier.Short())
		return err
	}
	edits, err := a.planImport(ctx, plan, remotes.Side(options.soul))
	if err != nil {
		return err
	}
	var changes []brain.Change
	for path := range edits {
		changes = append(changes, brain.Change{Path: path})
	}
	local, err := unwritable(view, changes)
	if err != nil {
		return err
	}
	maps.DeleteFunc(edits, func(path string, _ brain.File) bool { return local[path] != "" })
	a.printSome("Left out, as local:", append(source.Ignored, slices.Sorted(maps.Keys(local))...))
	if len(edits) == 0 {
		fmt.Fprintln(a.out, "Nothing to do: the brain has all of it.")
		return nil
	}
	if err := a.confirm(ctx, "Import it?"); err != nil {
		return err
	}
	return a.commitImport(ctx, view, plan, edits, source.Subject(plain.Cut(plain.Line(filepath.Base(options.in)), 40)))
}

// openSource checks all of a zip or folder. The closer, if there is one, ends the source's use.
func (a *app) openSource(in string, rules *profile.Rules) (*bundle.Source, io.Closer, error) {
	path, err := localPath(in)
	if err != nil {
		return nil, nil, err
	}
	display := a.newDisplay()
	defer display.close()
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, errors.New("there is no such file or folder; check the path")
	case err != nil:
		return nil, nil, err
	case info.IsDir():
		dir, err := disk.OS.OpenDir(path)
		if err != nil {
			return nil, nil, err
		}
		source, err := bundle.ReadFolder(dir, rules, display.progress)
		return source, dir, err
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is neither a file nor a folder; save it as a file first")
	default:
		file, err := os.Open(path)
		if err != nil {
			return nil, nil, err
		}
		source, err := bundle.ReadZip(file, info.Size(), rules, display.progress)
		return source, file, err
	}
}

// planImport settles differing core fields, and shows what the import would do.
func (a *app) planImport(ctx context.Context, plan *bundle.Import, side remotes.Side) (brain.Edits, error) {
	differences, err := plan.Differences()
	if err != nil {
		return nil, err
	}
	if len(differences) > 0 && side == "" {
		if side, err = a.chooseSoul(ctx, differences); err != nil {
			return nil, err
		}
	}
	edits, err := plan.Unite(differences, side == remotes.Remote)
	if err != nil {
		return nil, err
	}
	tallies, err := plan.Tallies(edits)
	if err != nil {
		return nil, err
	}
	a.printTallies(tallies)
	changed, copies := plan.Notable(edits)
	a.printSome("Files of yours that change:", changed)
	a.printSome("Versions kept as copies:", copies)
	if plan.Converted {
		fmt.Fprintln(a.out, "Converted from soul/1; the originals go to ARCHIVE/raw/.")
	}
	return edits, nil
}

func (a *app) chooseSoul(ctx context.Context, differences []reconcile.Difference) (remotes.Side, error) {
	problem := reconcile.OtherSoul("this brain (local) and the import (remote)", differences)
	if !a.canAsk() {
		return "", problem
	}
	fmt.Fprintln(a.errOut, problem.Cause)
	return a.askSide(ctx)
}

func (a *app) printTallies(tallies []bundle.Tally) {
	for _, t := range tallies {
		line := fmt.Sprintf("%-12s %s", t.Category+":", plain.Count(t.Items, "item", "items"))
		if t.Items > 0 || t.New > 0 {
			line += fmt.Sprintf(", %d new", t.New)
		}
		fmt.Fprintln(a.out, line)
	}
}

// printSome lists the first few paths, if there are any.
func (a *app) printSome(heading string, paths []string) {
	const most = 10
	if len(paths) == 0 {
		return
	}
	lines := []string{heading}
	for _, path := range paths[:min(len(paths), most)] {
		lines = append(lines, plain.Line(path))
	}
	if len(paths) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(paths)-most))
	}
	fmt.Fprintln(a.out, strings.Join(lines, "\n  "))
}

func (a *app) commitImport(ctx context.Context, view *history.View, plan *bundle.Import, edits brain.Edits, subject string) error {
	return plan.Amendments(edits, importPart, func(amendment amend.Amendment, last bool) error {
		if amendment.Subject = subject; last {
			return a.change(ctx, view, control.Request{Op: control.Amend, Amendment: amendment})
		}
		amendment.Subject += ", in part"
		return a.do(ctx, view.Store, control.Request{Op: control.Amend, Amendment: amendment})
	})
}
