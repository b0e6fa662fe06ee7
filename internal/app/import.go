package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/bundle"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

const (
	// importPart bounds the contents of one commit of an import, and so its memory.
	importPart = 64 << 20
	// importNameWidth is how much of the source's name the commit's subject has.
	importNameWidth = 40
)

// Import says what to unite with the brain.
type Import struct {
	// In is a .relic file, a brain folder or a soul/1 bundle.
	In string
	// Soul says whose name and mission stay if they differ. Without it, that is a problem of the kind brain.OtherSoul.
	Soul Side
	// Again unites it even if it was imported before.
	Again bool
}

// PlanImport unites another copy of a brain with this one.
func (b Brain) PlanImport(ctx context.Context, request Import) (Plan, error) {
	return b.saveAndPlan(ctx, func(p *Plan) error {
		forgettings, err := p.view.Forgettings()
		if err != nil {
			return err
		}
		source, err := b.openSource(p, request.In)
		var incoming *bundle.Import
		if err == nil {
			incoming, err = bundle.NewImport(source, p.view.Files(), p.view.Repo, p.view.Rules, forgettings...)
		}
		if err != nil {
			return fmt.Errorf("nothing was imported from %s: %w", request.In, err)
		}
		earlier, err := source.ImportedIn(p.view)
		if err != nil {
			return err
		}
		if !earlier.IsZero() && !request.Again {
			p.Tallies, err = incoming.Tallies(nil)
			return cmp.Or[error](err, owner.Nothing("commit "+earlier.Short()+" imported this already. To unite it afresh, add --again."))
		}
		edits, err := unite(p, incoming, request.Soul)
		if err != nil {
			return err
		}
		subject := source.Subject(plain.Cut(plain.Line(filepath.Base(request.In)), importNameWidth))
		p.Question = "Import it?"
		p.apply = func(ctx context.Context) (string, error) {
			return b.commitImport(ctx, p.view, incoming, edits, subject)
		}
		return b.dropLocalEdits(p, edits, source.Ignored)
	})
}

// openSource checks all of a zip or folder, which stays open as long as the plan.
func (b Brain) openSource(p *Plan, in string) (*bundle.Source, error) {
	path, err := LocalPath(in)
	if err != nil {
		return nil, err
	}
	observer, done := b.options.Observe()
	defer done()
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, brain.Refuse(path, "there is no such file or folder", "check the path")
	case err != nil:
		return nil, err
	case info.IsDir():
		dir, err := disk.OS.OpenDir(path)
		if err != nil {
			return nil, err
		}
		p.open = append(p.open, dir)
		return bundle.ReadFolder(dir, p.view.Rules, observer.Progress)
	case !info.Mode().IsRegular():
		return nil, brain.Refuse(path, "it is neither a file nor a folder", "save it as a file first")
	default:
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		p.open = append(p.open, file)
		return bundle.ReadZip(file, info.Size(), p.view.Rules, observer.Progress)
	}
}

// unite returns the import's edits to the brain, and sums them up in the plan.
func unite(p *Plan, incoming *bundle.Import, soul Side) (brain.Edits, error) {
	differences, err := incoming.Differences()
	if err != nil {
		return nil, err
	}
	if len(differences) > 0 && soul == "" {
		return nil, reconcile.OtherSoul("this brain (local) and the import (remote)", differences)
	}
	edits, err := incoming.Unite(differences, soul == RemoteSide)
	if err != nil {
		return nil, fmt.Errorf("nothing was imported: %w", err)
	}
	changed, copies := incoming.Notable(edits)
	p.list("Files of yours that change:", changed)
	p.list("Versions kept as copies:", copies)
	p.list("What you had the brain forget is left out of:", incoming.Forgotten)
	if incoming.Converted {
		p.note(Remark, "Converted from soul/1; the originals go to ARCHIVE/raw/.")
	}
	p.Tallies, err = incoming.Tallies(edits)
	return edits, err
}

// dropLocalEdits takes out the edits to local files, and notes them with the files that reading the source left out.
func (b Brain) dropLocalEdits(p *Plan, edits brain.Edits, ignored []string) error {
	var changes []brain.Change
	for path := range edits {
		changes = append(changes, brain.Change{Path: path})
	}
	local, err := b.unwritable(changes)
	maps.DeleteFunc(edits, func(path string, _ brain.File) bool { return local[path] != "" })
	p.list("Left out, as local:", slices.Concat(ignored, slices.Sorted(maps.Keys(local))))
	if err == nil && len(edits) == 0 {
		return owner.Nothing("the brain has all of it.")
	}
	return err
}

func (b Brain) commitImport(ctx context.Context, view *history.View, incoming *bundle.Import, edits brain.Edits, subject string) (outcome string, err error) {
	err = incoming.Amendments(edits, importPart, func(amendment amend.Amendment, last bool) (err error) {
		if amendment.Subject = subject; !last {
			amendment.Subject += ", in part"
		}
		outcome, err = b.change(ctx, view, control.Request{Op: control.Amend, Amendment: amendment})
		return err
	})
	return outcome, err
}
