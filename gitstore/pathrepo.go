package gitstore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/relic-sync/relic-sync/gitstore/internal/gitdir"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/refs"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/branch"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// pathRepo is the repository of a path remote. It is open for one operation at a time, so that its disk can be ejected.
type pathRepo struct {
	path    string
	dir     gitdir.Dir
	refs    refs.Store
	objects *odb.DB

	// head is the branch that HEAD names, and branch the one to sync.
	head, branch string
	// isChosen is set if the branch was asked for, whatever HEAD names.
	isChosen bool
	tip      brain.ID
}

// openPathRepo takes "" for the default branch.
func openPathRepo(system disk.System, path, chosen string) (*pathRepo, error) {
	dir, err := system.OpenDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder %s is not there; connect its disk or, if it has moved, follow it with relic-sync remote set-url", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, withCure(err))
	}
	head, err := disk.ReadFile(dir, "HEAD")
	if errors.Is(err, fs.ErrNotExist) {
		_, err := dir.Lstat(".git/HEAD")
		if dir.Close(); err == nil {
			return openPathRepo(system, filepath.Join(path, ".git"), chosen)
		}
		return nil, fmt.Errorf("the folder %s holds no git repository; connect its disk, or add the remote again with an empty folder", path)
	}
	p := &pathRepo{path: path, dir: gitdir.Dir{Dir: dir}, branch: chosen, isChosen: chosen != ""}
	if err == nil {
		err = p.load(string(head))
	}
	if err != nil {
		dir.Close()
		return nil, fmt.Errorf("cannot use the repository %s: %w", path, withCure(err))
	}
	return p, nil
}

// withCure explains what commonly goes wrong with a remote's folder.
func withCure(err error) error {
	switch {
	case errors.Is(err, refs.ErrUnreadable):
		return fmt.Errorf("%s; delete that file, and a sync will set it again", err.Error())
	case errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS):
		return fmt.Errorf("%w; check that this user may read and write there", err)
	case errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("%w; make room on that disk", err)
	}
	return err
}

func (p *pathRepo) close() {
	p.objects.Close()
	p.dir.Close()
}

// sharedDir makes new files follow the folder's own mode, so that whoever can use it can use them.
func sharedDir(dir disk.Dir) (gitdir.Dir, error) {
	info, err := dir.Lstat(".")
	return gitdir.Dir{Dir: dir, Mode: info.Mode&(fs.ModePerm|fs.ModeSetgid) | gitdir.Private}, err
}

func (p *pathRepo) load(head string) (err error) {
	if p.dir, err = sharedDir(p.dir.Dir); err != nil {
		return err
	}
	p.refs, p.objects = refs.Store{Dir: p.dir, EmptyIsMissing: true}, odb.Open(p.dir)
	if err := p.checkFormat(); err != nil {
		return err
	}
	if name, symbolic := strings.CutPrefix(strings.TrimSpace(head), "ref: "); symbolic && strings.HasPrefix(name, "refs/heads/") && !branch.IsShared(name) {
		p.head = name
	}
	if p.isChosen {
		p.tip, err = p.refs.Read(p.branch)
		return err
	}
	if p.head != "" {
		if p.tip, err = p.refs.Read(p.head); err != nil || !p.tip.IsZero() {
			p.branch = p.head
			return err
		}
	}
	// HEAD often names a master that nobody has made, beside the main that everyone uses.
	p.branch = Branch
	if p.head != Branch {
		p.tip, err = p.refs.Read(Branch)
	}
	if p.tip.IsZero() && p.head != "" {
		p.branch = p.head
	}
	return err
}

// setting returns a value from the repository's config in lower case, or "".
func (p *pathRepo) setting(section, key string) (string, error) {
	text, err := disk.ReadFile(p.dir, "config")
	if err != nil || !bytes.Contains(bytes.ToLower(text), []byte(section)) {
		return "", disk.IgnoreMissing(err)
	}
	parsed := config.New()
	if err := config.NewDecoder(bytes.NewReader(text)).Decode(parsed); err != nil {
		return "", fmt.Errorf("its config file is unreadable: %w", err)
	}
	return strings.ToLower(parsed.Section(section).Option(key)), nil
}

func (p *pathRepo) checkFormat() error {
	const cure = "which relic-sync cannot read; use an empty folder, and relic-sync will make a repository there"
	hash, err := p.setting("extensions", "objectformat")
	if err != nil {
		return err
	}
	if hash != "" && hash != "sha1" {
		return errors.New("it has SHA-256 object ids, " + cure)
	}
	if p.dir.Exists("reftable") {
		return errors.New("it keeps its refs in the reftable format, " + cure)
	}
	return nil
}

func (p *pathRepo) hasWorkTree() bool {
	return filepath.Base(p.path) == ".git" || p.dir.Exists("index")
}

// checkPushable refuses a branch that is checked out, whose files would then look edited.
func (p *pathRepo) checkPushable() error {
	checkedOut := p.head == p.branch && p.hasWorkTree()
	if checkedOut {
		bare, err := p.setting("core", "bare")
		if err != nil {
			return err
		}
		checkedOut = bare != "true"
	}
	others, err := p.dir.Names("worktrees")
	checkedOut = checkedOut || slices.ContainsFunc(others, func(name string) bool {
		head, _ := disk.ReadFile(p.dir, "worktrees/"+name+"/HEAD")
		return strings.TrimSpace(string(head)) == "ref: "+p.branch
	})
	if checkedOut {
		name, folder := strings.TrimPrefix(p.branch, "refs/heads/"), strings.TrimSuffix(p.path, string(filepath.Separator)+".git")
		return brain.NewProblem(brain.RemoteRefused, folder, "the branch "+name+" is checked out in "+folder+", so pushing would upset its files",
			"use a bare repository or an empty folder")
	}
	return disk.IgnoreMissing(err)
}

// pointHead makes a plain git clone check the branch out.
func (p *pathRepo) pointHead() error {
	if p.head == p.branch || p.isChosen || p.hasWorkTree() {
		return nil
	}
	file, err := p.dir.WriteTemp(".", []byte("ref: "+p.branch+"\n"))
	if err != nil {
		return err
	}
	if err := p.dir.Sync(file); err != nil {
		return err
	}
	return p.dir.Rename(file, "HEAD")
}

// createPathRepo makes a repository in a folder that is missing, empty, or left by an interrupted call.
func createPathRepo(system disk.System, path string) error {
	dir, err := system.OpenDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		dir, err = makeRemoteFolder(system, path)
	}
	if err != nil {
		return disk.IgnoreMissing(err)
	}
	defer dir.Close()
	names, err := dir.Names(".")
	if err != nil || slices.ContainsFunc(names, showsOtherUse) {
		return err
	}
	if text, _ := disk.ReadFile(dir, "config"); slices.Contains(names, "config") && string(text) != configText {
		return nil
	}
	shared, err := sharedDir(dir)
	if err != nil {
		return err
	}
	return layOut(system, path, shared)
}

// showsOtherUse reports whether a folder with this entry is already a repository, or somebody's files.
func showsOtherUse(name string) bool {
	return !gitdir.IsTemp(name) && !slices.Contains([]string{"objects", "refs", "config", "lost+found", ".DS_Store", "Thumbs.db", "desktop.ini"}, name)
}

// makeRemoteFolder makes a private folder, unless its parent is set up for a group to share.
func makeRemoteFolder(system disk.System, path string) (disk.Dir, error) {
	opened, err := system.OpenDir(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	parent, err := sharedDir(opened)
	if err != nil {
		return nil, err
	}
	const groupWrites, everyoneWrites = 0o020, 0o002
	if parent.Mode&(groupWrites|everyoneWrites) != groupWrites {
		parent.Mode = gitdir.Private
	}
	parent.Mode &^= 0o007
	if err := parent.MakeFolder(filepath.Base(path)); err != nil {
		return nil, err
	}
	return system.OpenDir(path)
}
