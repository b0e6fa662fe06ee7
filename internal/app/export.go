package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/bundle"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// secretsNamed is how many credentials the refusal of an export names.
const secretsNamed = 20

// Export says what copy of the brain to make.
type Export struct {
	// Out is the absolute path of the file or folder to write, and At a commit or a time; "" is now.
	Out, At string
	Level   bundle.Level
	// AsSoul asks for a soul/1 folder in place of a .relic file.
	AsSoul, AllowSecrets bool
}

// PlanExport copies the brain. It takes in unsaved work if it can: a brain whose folder is gone can still be exported.
func (b Brain) PlanExport(ctx context.Context, export Export) (Plan, error) {
	var unsaved error
	if export.At == "" {
		// A history that cannot be read is for the owner to hear of, not for the writer to try.
		if _, err := b.Rules(); err != nil {
			return Plan{}, err
		}
		if unsaved = b.capture(ctx); ctx.Err() != nil {
			return Plan{}, ctx.Err()
		}
	}
	return b.plan(func(p *Plan) error {
		if unsaved != nil {
			p.note(Warning, "Exporting the last commit, because the folder could not be taken in: "+unsaved.Error())
		}
		return b.proposeExport(p, export)
	})
}

func (b Brain) proposeExport(p *Plan, export Export) error {
	replaces, err := export.checkOut(b.Folder())
	if err != nil {
		return err
	}
	// Held changes are exported too, so that their credentials stop the export rather than their files go missing.
	then, err := snapshot.Find(p.view, export.At, time.Now())
	if err != nil {
		return err
	}
	tree := p.view.Repo.Tree(then.Tree)
	files, err := bundle.Select(tree, p.view.Rules, export.Level)
	if err != nil {
		return err
	}
	sources, work := files, bundle.NewWorkspace(p.view.Repo, nil)
	if export.AsSoul {
		soul, err := bundle.ToSoul(tree, work, p.view.Rules, export.Level, then.Time)
		if err != nil {
			return err
		}
		files, sources = soul.Files, soul.Sources
		p.list("Left out, since soul/1 takes only Markdown:", soul.LeftOut)
	}
	if len(files) == 0 {
		return brain.Refuse("", fmt.Sprintf("the %s level has none of this brain's files", export.Level), "try --level full")
	}
	if !export.AllowSecrets {
		if err := refuseSecrets(sources, work); err != nil {
			return err
		}
	}
	if warnings := export.warnings(replaces); len(warnings) > 0 {
		p.note(Warning, warnings...)
		p.Question = "Export anyway?"
	}
	p.apply = func(context.Context) (string, error) {
		if err := b.writeExport(export, files, work, then.Time); err != nil {
			return "", fmt.Errorf("%s could not be written: %w", export.Out, err)
		}
		return fmt.Sprintf("Exported %s to %s", plain.Count(len(files), "file", "files"), export.Out), nil
	}
	return nil
}

// checkOut reports whether writing Out would replace something.
func (e Export) checkOut(folder string) (replaces bool, err error) {
	if _, inside := disk.Relative(folder, e.Out); inside {
		return false, brain.Refuse(e.Out, e.Out+" is inside the brain, which would sync it", "choose a place outside")
	}
	switch info, err := os.Lstat(e.Out); {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(e.Out)); err != nil {
			return false, brain.Refuse(e.Out, "there is no folder "+filepath.Dir(e.Out)+" to export into", "make it first")
		}
		return false, nil
	case err != nil:
		return false, err
	case e.AsSoul && info.IsDir():
		entries, err := os.ReadDir(e.Out)
		return len(entries) > 0, err
	case e.AsSoul:
		return false, brain.Refuse(e.Out, e.Out+" is not a folder, and a soul/1 bundle is one", "choose another name")
	case !info.Mode().IsRegular():
		return false, brain.Refuse(e.Out, e.Out+" is not a plain file", "name the file to write, such as brain.relic")
	}
	return true, nil
}

func refuseSecrets(files brain.MapTree, blobs brain.Blobs) error {
	found, err := bundle.FindSecrets(files, blobs)
	if err != nil || len(found) == 0 {
		return err
	}
	var places strings.Builder
	for _, secret := range found[:min(len(found), secretsNamed)] {
		fmt.Fprintf(&places, "\n  %s, line %d: %s", plain.Line(secret.Path), secret.Line, secret.Kind)
	}
	return brain.NewProblem(brain.WouldExpose, "", "nothing was exported, because it would hold "+plain.Count(len(found), "credential", "credentials")+":"+places.String(),
		"Remove each with `relic-sync edit FILE` (or `relic-sync secrets redact`, if it is held), or add --allow-secrets")
}

func (e Export) warnings(replaces bool) (warnings []string) {
	if e.Level == bundle.Full && !e.AsSoul {
		warnings = append(warnings, "Privacy warning: a full export has whole private conversations, unencrypted. Do not share it.")
	}
	if replaces && e.AsSoul {
		warnings = append(warnings, plain.Line(e.Out)+" exists. Its files of the same names will be replaced; the others stay.")
	} else if replaces {
		warnings = append(warnings, plain.Line(e.Out)+" exists, and will be replaced.")
	}
	return warnings
}

func (b Brain) writeExport(export Export, files brain.MapTree, blobs brain.Blobs, committed time.Time) error {
	parent, err := disk.OS.OpenDir(filepath.Dir(export.Out))
	if err != nil {
		return err
	}
	defer parent.Close()
	if export.AsSoul {
		return bundle.WriteFolder(parent, filepath.Base(export.Out), files, blobs)
	}
	observer, done := b.options.Observe()
	defer done()
	var zipped bytes.Buffer
	if err := bundle.WriteZip(&zipped, files, blobs, committed, observer.Progress); err != nil {
		return err
	}
	return disk.WriteFile(parent, filepath.Base(export.Out), zipped.Bytes(), 0o600)
}
