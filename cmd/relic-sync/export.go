package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/bundle"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/spf13/cobra"
)

type exportOptions struct {
	out, at              string
	level                bundle.Level
	asSoul, allowSecrets bool
}

func newExportCommand(a *app) *cobra.Command {
	var options exportOptions
	var level, format string
	command := &cobra.Command{
		Use:     "export OUT",
		GroupID: groupHistory,
		Short:   "Copy the brain into one .relic file, or into a soul/1 folder",
		Long: `Copy the brain into one .relic file (a zip), or into a soul/1 folder.

  soul      who the AI is, who you are, and its memories
  standard  also its skills and projects
  full      everything, with whole conversations (never in a soul/1 folder)

A credential in any of it stops the export.`,
		Example: `  relic-sync export backup.relic --level full
  relic-sync export march.relic --at 2026-03-31
  relic-sync export ./soul --format soul`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if options.level, err = bundle.ParseLevel(level); err != nil {
				return usageError{err}
			}
			if options.asSoul = format == "soul"; !options.asSoul && format != "relic" {
				return usagef("--format takes relic or soul, not %q", format)
			}
			if options.out, err = localPath(args[0]); err != nil {
				return err
			}
			return a.export(command.Context(), options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&level, "level", string(bundle.Standard), "how `much`: soul, standard or full")
	flags.StringVar(&format, "format", "relic", "the `kind` of copy: relic or soul")
	flags.StringVar(&options.at, "at", "", "the brain as it was `when`: "+when.Examples)
	flags.BoolVar(&options.allowSecrets, "allow-secrets", false, "export even if a file has a credential")
	_ = command.RegisterFlagCompletionFunc("level", cobra.FixedCompletions([]string{"soul", "standard", "full"}, cobra.ShellCompDirectiveNoFileComp))
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"relic", "soul"}, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (a *app) export(ctx context.Context, options exportOptions) error {
	view, err := a.exportView(ctx, options)
	if err != nil {
		return err
	}
	defer view.Close()
	replaces, err := checkOut(view.Store, options)
	if err != nil {
		return err
	}
	tree, committed, err := exportedState(view, options.at)
	if err != nil {
		return err
	}
	files, err := bundle.Select(tree, view.Rules, options.level)
	if err != nil {
		return err
	}
	sources, work := files, bundle.NewWorkspace(view.Repo, nil)
	if options.asSoul {
		soul, err := bundle.ToSoul(tree, work, view.Rules, options.level, committed)
		if err != nil {
			return err
		}
		files, sources = soul.Files, soul.Sources
		a.printSome("Left out, since soul/1 takes only Markdown:", soul.LeftOut)
	}
	if len(files) == 0 {
		return fmt.Errorf("the %s level has none of this brain's files; try --level full", options.level)
	}
	if !options.allowSecrets {
		if err := refuseSecrets(sources, work); err != nil {
			return err
		}
	}
	if err := a.confirmExport(ctx, options, replaces); err != nil {
		return err
	}
	if err := a.writeExport(options, files, work, committed); err != nil {
		return fmt.Errorf("%s could not be written: %w", options.out, err)
	}
	fmt.Fprintf(a.out, "Exported %s to %s\n", plain.Count(len(files), "file", "files"), plain.Line(options.out))
	return nil
}

// exportView takes in unsaved work if it can: a brain whose folder is gone can still be exported.
func (a *app) exportView(ctx context.Context, options exportOptions) (*history.View, error) {
	view, err := a.view()
	if err != nil || options.at != "" {
		return view, err
	}
	defer view.Close()
	if err := a.do(ctx, view.Store, control.Request{Op: control.Capture}); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		fmt.Fprintln(a.errOut, "Exporting the last commit, because the folder could not be taken in:", plain.Text(err.Error()))
	}
	return history.OpenView(view.Store)
}

// exportedState has held changes too, so that their credentials stop the export rather than their files go missing.
func exportedState(view *history.View, at string) (brain.Tree, time.Time, error) {
	if at != "" {
		then, err := snapshot.Find(view, at, time.Now())
		return view.Repo.Tree(then.Tree), then.Time, err
	}
	head, err := view.Repo.ReadCommit(view.Head)
	return view.Files(), head.Time, err
}

// checkOut reports whether writing OUT would replace something.
func checkOut(store state.Store, options exportOptions) (replaces bool, err error) {
	out := options.out
	if _, inside := disk.Relative(store.Brain, out); inside {
		return false, fmt.Errorf("%s is inside the brain, which would sync it; choose a place outside", out)
	}
	switch info, err := os.Lstat(out); {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(out)); err != nil {
			return false, fmt.Errorf("there is no folder %s to export into; make it first", filepath.Dir(out))
		}
		return false, nil
	case err != nil:
		return false, err
	case options.asSoul && info.IsDir():
		entries, err := os.ReadDir(out)
		return len(entries) > 0, err
	case options.asSoul:
		return false, fmt.Errorf("%s is not a folder, and a soul/1 bundle is one; choose another name", out)
	case !info.Mode().IsRegular():
		return false, fmt.Errorf("%s is not a plain file; name the file to write, such as brain.relic", out)
	}
	return true, nil
}

func refuseSecrets(files brain.MapTree, blobs brain.Blobs) error {
	const most = 20
	found, err := bundle.FindSecrets(files, blobs)
	if err != nil || len(found) == 0 {
		return err
	}
	var places strings.Builder
	for _, secret := range found[:min(len(found), most)] {
		fmt.Fprintf(&places, "\n  %s, line %d: %s", plain.Line(secret.Path), secret.Line, secret.Kind)
	}
	return fmt.Errorf("nothing was exported, because it would hold %s:%s\n"+
		"Remove each with `relic-sync edit FILE` (or `relic-sync secrets redact`, if it is held), or add --allow-secrets",
		plain.Count(len(found), "credential", "credentials"), places.String())
}

func (a *app) confirmExport(ctx context.Context, options exportOptions, replaces bool) error {
	var warnings []string
	if options.level == bundle.Full && !options.asSoul {
		warnings = append(warnings, "Privacy warning: a full export has whole private conversations, unencrypted. Do not share it.")
	}
	if replaces && options.asSoul {
		warnings = append(warnings, plain.Line(options.out)+" exists. Its files of the same names will be replaced; the others stay.")
	} else if replaces {
		warnings = append(warnings, plain.Line(options.out)+" exists, and will be replaced.")
	}
	if len(warnings) == 0 {
		return nil
	}
	fmt.Fprintln(a.errOut, strings.Join(warnings, "\n"))
	return a.confirm(ctx, "Export anyway?")
}

func (a *app) writeExport(options exportOptions, files brain.MapTree, blobs brain.Blobs, committed time.Time) error {
	parent, err := disk.OS.OpenDir(filepath.Dir(options.out))
	if err != nil {
		return err
	}
	defer parent.Close()
	out := filepath.Base(options.out)
	if options.asSoul {
		return files.Walk("", func(name string, file brain.File) error {
			data, err := blobs.ReadBlob(file.ID)
			if err != nil {
				return err
			}
			if err := disk.MkdirAll(parent, path.Join(out, path.Dir(name)), 0o700); err != nil {
				return err
			}
			return disk.WriteFile(parent, path.Join(out, name), data, bundle.PrivateMode(file))
		})
	}
	display := a.newDisplay()
	defer display.close()
	var zipped bytes.Buffer
	if err := bundle.WriteZip(&zipped, files, blobs, committed, display.progress); err != nil {
		return err
	}
	return disk.WriteFile(parent, out, zipped.Bytes(), 0o600)
}
