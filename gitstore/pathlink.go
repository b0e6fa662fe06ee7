package gitstore

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// incompleteFile is left in a remote by a laptop that found objects missing, for the others to put them back.
const incompleteFile = "relic-incomplete"

// pathLink reaches a remote that is a folder.
type pathLink struct {
	system disk.System
	path   string
	// branchDir is where the branch was last seen to live.
	branchDir atomic.Pointer[string]
	// maintained is the tip at which packing was last found not to be due.
	maintained brain.ID
}

func newPathLink(system disk.System, path string) *pathLink {
	return &pathLink{system: system, path: filepath.Clean(path)}
}

func (l *pathLink) create() error {
	if err := createHub(l.system, l.path); err != nil {
		return fmt.Errorf("cannot make a repository in %s: %w", l.path, withCure(err))
	}
	return nil
}

func (l *pathLink) open() (*hub, error) {
	h, err := openHub(l.system, l.path)
	if err == nil {
		l.branchDir.Store(new(filepath.Join(h.path, filepath.FromSlash(path.Dir(h.branch)))))
	}
	return h, err
}

// watchDir does no I/O, which could hang on a lost NAS.
func (l *pathLink) watchDir() string {
	if dir := l.branchDir.Load(); dir != nil {
		return *dir
	}
	return filepath.Join(l.path, "refs", "heads")
}

func (l *pathLink) fetch(ctx context.Context, local *Repo, complete []brain.ID, progress brain.Progress) (brain.ID, error) {
	h, err := l.open()
	if err != nil {
		return brain.ID{}, err
	}
	defer h.close()
	if h.tip.IsZero() || slices.Contains(complete, h.tip) {
		return h.tip, nil
	}
	source := h.objects.Or(local.stored).Bulk()
	list, err := local.objectsBeyond(ctx, source, []brain.ID{h.tip}, local.known(complete))
	if err == nil && len(list.items) > 0 {
		job := odb.Copy{Items: list.items, Limits: &limitTransfer, Step: "Receiving", Progress: progress}
		err = local.withPrepared([]brain.ID{h.tip}, func(values []string) error { return local.stored.Import(ctx, source, job, values...) })
	}
	if odb.IsDamage(err) {
		if file, err := h.dir.NewFile(incompleteFile); err == nil {
			file.Close()
		}
	}
	if err != nil {
		return brain.ID{}, fmt.Errorf("cannot fetch from %s: %w", l.path, withCure(remoteFault(err)))
	}
	return h.tip, nil
}

func (l *pathLink) push(ctx context.Context, local *Repo, old, next brain.ID, progress brain.Progress) error {
	h, err := l.open()
	if err != nil {
		return err
	}
	defer h.close()
	if err := h.checkPushable(); err != nil {
		return err
	}
	if h.tip != old {
		return ErrMoved
	}
	if err := h.receive(ctx, local, next, progress); err != nil {
		return fmt.Errorf("cannot push to %s: %w", l.path, damaged(withCure(err)))
	}
	return nil
}

// syncBranch finishes a push that moved the branch and was then interrupted.
func (l *pathLink) syncBranch() {
	if h, err := l.open(); err == nil {
		defer h.close()
		_ = h.refs.Sync(h.branch) // a read-only remote must still be fetched from
	}
}

// receive copies what next has beyond the hub's tip, and then moves the branch.
func (h *hub) receive(ctx context.Context, local *Repo, next brain.ID, progress brain.Progress) error {
	if err := h.mend(ctx, local); err != nil {
		return err
	}
	source := local.objects.Bulk()
	list, err := local.objectsBeyond(ctx, source, []brain.ID{next}, []brain.ID{h.tip})
	if err != nil {
		return err
	}
	value, err := h.refs.Prepare(next)
	if err != nil {
		return err
	}
	unsynced := []string{value.File}
	if h.tip.IsZero() {
		unsynced = append(unsynced, ".") // its maker may have died before HEAD was durable
	}
	if err := h.objects.Import(ctx, source, odb.Copy{Items: list.items, Step: "Sending", Progress: progress}, unsynced...); err != nil {
		h.dir.Discard(value.File)
		return err
	}
	if err := h.refs.Move(ctx, h.branch, h.tip, value); err != nil {
		return err
	}
	return errors.Join(h.refs.Sync(h.branch), h.pointHead())
}

// mend puts back the objects that the hub has lost, if there is a sign of that. local has all of the hub's history.
func (h *hub) mend(ctx context.Context, local *Repo) error {
	if h.tip.IsZero() || !h.dir.Exists(incompleteFile) && !odb.IsDamage(checkTip(h.objects, h.tip)) {
		return nil
	}
	source := local.stored.Bulk()
	list, err := local.objectsBeyond(ctx, source, []brain.ID{h.tip}, nil)
	if err != nil {
		return err
	}
	lost, err := h.objects.Bulk().Damaged(ctx, list.items)
	if err == nil && len(lost) > 0 {
		err = h.objects.Import(ctx, source, odb.Copy{Items: lost})
	}
	if err == nil {
		h.dir.Discard(incompleteFile)
	}
	return err
}

// maintain mends and packs the remote. It looks further than the tip only if that has moved.
func (l *pathLink) maintain(ctx context.Context, local *Repo) error {
	h, err := l.open()
	if err != nil {
		return err
	}
	defer h.close()
	if complete, _ := local.completeTips(); slices.Contains(complete, h.tip) {
		err = h.mend(ctx, local)
	}
	if err == nil && h.tip != l.maintained {
		err = h.pack(ctx, local)
	}
	if odb.IsDamage(err) {
		// It is not the local history that is damaged, and trying again at once would not help.
		l.maintained, err = h.tip, incompleteError{err}
	}
	if err != nil {
		return fmt.Errorf("cannot pack %s: %w", l.path, err)
	}
	l.maintained = h.tip
	return nil
}

// pack leaves alone a repository that someone works in, or whose objects must not be touched.
func (h *hub) pack(ctx context.Context, local *Repo) error {
	precious, err := h.setting("extensions", "preciousobjects")
	if err != nil || precious == "true" || h.hasWorkTree() || h.dir.Exists("objects/info/alternates") {
		return err
	}
	packed, err := local.packDue(ctx, h.objects)
	if err != nil || !packed {
		return err
	}
	now, err := h.dir.Now()
	if err != nil {
		return err
	}
	const abandonedAfter = 24 * time.Hour
	return h.dir.Sweep(func(file disk.Info) bool { return now.Sub(time.Unix(0, file.ModTime)) > abandonedAfter })
}
