package gitstore

import (
	"cmp"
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

const incompleteFile = "relic-incomplete"

// incompleteMark is the file that a laptop leaves on finding the branch's objects missing, for the others to put them back.
func (p *pathRepo) incompleteMark() string {
	if p.isChosen {
		return incompleteFile + "-" + path.Base(p.branch)
	}
	return incompleteFile
}

// pathLink reaches a remote that is a folder.
type pathLink struct {
	system disk.System
	path   string
	// branch is "" for the default one.
	branch string
	// branchDir is where the branch was last seen to live.
	branchDir atomic.Pointer[string]
	// maintained is the tip at which packing was last found not to be due.
	maintained brain.ID
}

func newPathLink(system disk.System, path, branch string) *pathLink {
	return &pathLink{system: system, path: filepath.Clean(path), branch: branch}
}

func (l *pathLink) create() error {
	if err := createPathRepo(l.system, l.path); err != nil {
		return fmt.Errorf("cannot make a repository in %s: %w", l.path, withCure(err))
	}
	return nil
}

func (l *pathLink) open() (*pathRepo, error) {
	p, err := openPathRepo(l.system, l.path, l.branch)
	if err == nil {
		l.branchDir.Store(new(filepath.Join(p.path, filepath.FromSlash(path.Dir(p.branch)))))
	}
	return p, err
}

// watchDir does no I/O, which could hang on a lost NAS.
func (l *pathLink) watchDir() string {
	if dir := l.branchDir.Load(); dir != nil {
		return *dir
	}
	return filepath.Join(l.path, filepath.FromSlash(path.Dir(cmp.Or(l.branch, Branch))))
}

func (l *pathLink) fetch(ctx context.Context, local *Repo, complete []brain.ID, progress brain.Progress) (brain.ID, error) {
	p, err := l.open()
	if err != nil {
		return brain.ID{}, err
	}
	defer p.close()
	if p.tip.IsZero() || slices.Contains(complete, p.tip) {
		return p.tip, nil
	}
	source := p.objects.Or(local.stored).Bulk()
	list, err := local.objectsBeyond(ctx, source, []brain.ID{p.tip}, local.known(complete))
	if err == nil && len(list.items) > 0 {
		job := odb.Copy{Items: list.items, Bases: list.replaced, Limits: &limitTransfer, Step: "Receiving", Progress: progress}
		err = local.withPrepared([]brain.ID{p.tip}, func(values []string) error { return local.stored.Import(ctx, source, job, values...) })
	}
	if odb.IsDamage(err) {
		if file, err := p.dir.NewFile(p.incompleteMark()); err == nil {
			file.Close()
		}
	}
	if err != nil {
		return brain.ID{}, fmt.Errorf("cannot fetch from %s: %w", l.path, withCure(remoteFault(err)))
	}
	return p.tip, nil
}

func (l *pathLink) push(ctx context.Context, local *Repo, old, next brain.ID, progress brain.Progress) error {
	p, err := l.open()
	if err != nil {
		return err
	}
	defer p.close()
	if err := p.checkPushable(); err != nil {
		return err
	}
	if p.tip != old {
		return ErrMoved
	}
	if err := p.receive(ctx, local, next, progress); err != nil {
		return fmt.Errorf("cannot push to %s: %w", l.path, damaged(withCure(err)))
	}
	return nil
}

// syncBranch finishes a push that moved the branch and was then interrupted.
func (l *pathLink) syncBranch() {
	if p, err := l.open(); err == nil {
		defer p.close()
		_ = p.refs.Sync(p.branch) // a read-only remote must still be fetched from
	}
}

// receive copies what next has beyond the remote's tip, and then moves the branch.
func (p *pathRepo) receive(ctx context.Context, local *Repo, next brain.ID, progress brain.Progress) error {
	if err := p.restoreLost(ctx, local); err != nil {
		return err
	}
	source := local.objects.Bulk()
	list, err := local.objectsBeyond(ctx, source, []brain.ID{next}, []brain.ID{p.tip})
	if err != nil {
		return err
	}
	value, err := p.refs.Prepare(next)
	if err != nil {
		return err
	}
	unsynced := []string{value.File}
	if p.tip.IsZero() {
		unsynced = append(unsynced, ".") // its maker may have died before HEAD was durable
	}
	mayPack, _ := p.mayPack()
	job := odb.Copy{Items: list.items, Bases: list.replaced, KeepPacks: !mayPack, Step: "Sending", Progress: progress}
	if err := p.objects.Import(ctx, source, job, unsynced...); err != nil {
		p.dir.Discard(value.File)
		return err
	}
	if err := p.refs.Move(ctx, p.branch, p.tip, value); err != nil {
		return err
	}
	return errors.Join(p.refs.Sync(p.branch), p.pointHead())
}

// restoreLost puts back the objects that the remote has lost, if there is a sign of that. local has all of the remote's history.
func (p *pathRepo) restoreLost(ctx context.Context, local *Repo) error {
	if p.tip.IsZero() || !p.dir.Exists(p.incompleteMark()) && !odb.IsDamage(local.checkTip(p.objects, p.tip)) {
		return nil
	}
	source := local.stored.Bulk()
	list, err := local.objectsBeyond(ctx, source, []brain.ID{p.tip}, nil)
	if err != nil {
		return err
	}
	lost, err := p.objects.Bulk().Damaged(ctx, list.items)
	if err == nil && len(lost) > 0 {
		err = p.objects.Import(ctx, source, odb.Copy{Items: lost})
	}
	if err == nil {
		p.dir.Discard(p.incompleteMark())
	}
	return err
}

// maintain mends and packs the remote. It looks further than the tip only if that has moved.
func (l *pathLink) maintain(ctx context.Context, local *Repo) error {
	p, err := l.open()
	if err != nil {
		return err
	}
	defer p.close()
	if complete, _ := local.completeTips(); slices.Contains(complete, p.tip) {
		err = p.restoreLost(ctx, local)
	}
	if err == nil && p.tip != l.maintained {
		err = p.pack(ctx, local)
	}
	if odb.IsDamage(err) {
		// It is not the local history that is damaged, and trying again at once would not help.
		l.maintained, err = p.tip, incompleteError{err}
	}
	if err != nil {
		return fmt.Errorf("cannot pack %s: %w", l.path, err)
	}
	l.maintained = p.tip
	return nil
}

// mayPack is false for a repository that someone works in, or whose objects must not be touched.
func (p *pathRepo) mayPack() (bool, error) {
	precious, err := p.setting("extensions", "preciousobjects")
	return err == nil && precious != "true" && !p.hasWorkTree() && !p.dir.Exists("objects/info/alternates"), err
}

func (p *pathRepo) pack(ctx context.Context, local *Repo) error {
	if may, err := p.mayPack(); !may {
		return err
	}
	packed, err := local.packDue(ctx, p.objects)
	if err != nil || !packed {
		return err
	}
	now, err := p.dir.Now()
	if err != nil {
		return err
	}
	const abandonedAfter = 24 * time.Hour
	return p.dir.Sweep(func(file disk.Info) bool { return now.Sub(time.Unix(0, file.ModTime)) > abandonedAfter })
}
