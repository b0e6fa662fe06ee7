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
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// hub is the repository of a path remote. It is open for one operation at a time, so that its disk can be ejected.
type hub struct {
	path    string
	dir     gitdir.Dir
	refs    refs.Store
	objects *odb.DB

	// head is the branch that HEAD names, and branch the one to sync.
	head, branch string
	tip          brain.ID
}

func openHub(system disk.System, path string) (*hub, error) {
	dir, err := system.OpenDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder %s is not there; connect its disk, or add the remote again if it has moved", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, withCure(err))
	}
	head, err := disk.ReadFile(dir, "HEAD")
	if errors.Is(err, fs.ErrNotExist) {
		_, err := dir.Lstat(".git/HEAD")
		if dir.Close(); err == nil {
			return openHub(system, filepath.Join(path, ".git"))
		}
		return nil, fmt.Errorf("the folder %s holds no git repository; connect its disk, or add the remote again with an empty folder", path)
	}
	h := &hub{path: path, dir: gitdir.Dir{Dir: dir}}
	if err == nil {
		err = h.load(string(head))
	}
	if err != nil {
		dir.Close()
		return nil, fmt.Errorf("cannot use the repository %s: %w", path, withCure(err))
	}
	return h, nil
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

func (h *hub) close() {
	h.objects.Close()
	h.dir.Close()
}

// sharedDir makes new files follow the folder's own mode, so that whoever can use it can use them.
func sharedDir(dir disk.Dir) (gitdir.Dir, error) {
	info, err := dir.Lstat(".")
	return gitdir.Dir{Dir: dir, Mode: info.Mode&(fs.ModePerm|fs.ModeSetgid) | gitdir.Private}, err
}

func (h *hub) load(head string) (err error) {
	if h.dir, err = sharedDir(h.dir.Dir); err != nil {
		return err
	}
	h.refs, h.objects = refs.Store{Dir: h.dir, EmptyIsMissing: true}, odb.Open(h.dir)
	if err := h.checkFormat(); err != nil {
		return err
	}
	if name, symbolic := strings.CutPrefix(strings.TrimSpace(head), "ref: "); symbolic && strings.HasPrefix(name, "refs/heads/") {
		h.head = name
		if h.tip, err = h.refs.Read(name); err != nil || !h.tip.IsZero() {
			h.branch = name
			return err
		}
	}
	// HEAD often names a master that nobody has made, beside the main that everyone uses.
	h.branch = Branch
	if h.head != Branch {
		h.tip, err = h.refs.Read(Branch)
	}
	if h.tip.IsZero() && h.head != "" {
		h.branch = h.head
	}
	return err
}

// setting returns a value from the repository's config in lower case, or "".
func (h *hub) setting(section, key string) (string, error) {
	text, err := disk.ReadFile(h.dir, "config")
	if err != nil || !bytes.Contains(bytes.ToLower(text), []byte(section)) {
		return "", disk.IgnoreMissing(err)
	}
	parsed := config.New()
	if err := config.NewDecoder(bytes.NewReader(text)).Decode(parsed); err != nil {
		return "", fmt.Errorf("its config file is unreadable: %w", err)
	}
	return strings.ToLower(parsed.Section(section).Option(key)), nil
}

func (h *hub) checkFormat() error {
	const cure = "which relic-sync cannot read; use an empty folder, and relic-sync will make a repository there"
	hash, err := h.setting("extensions", "objectformat")
	if err != nil {
		return err
	}
	if hash != "" && hash != "sha1" {
		return errors.New("it has SHA-256 object ids, " + cure)
	}
	if h.dir.Exists("reftable") {
		return errors.New("it keeps its refs in the reftable format, " + cure)
	}
	return nil
}

func (h *hub) hasWorkTree() bool {
	return filepath.Base(h.path) == ".git" || h.dir.Exists("index")
}

// checkPushable refuses a branch that is checked out, whose files would then look edited.
func (h *hub) checkPushable() error {
	checkedOut := h.head == h.branch && h.hasWorkTree()
	if checkedOut {
		bare, err := h.setting("core", "bare")
		if err != nil {
			return err
		}
		checkedOut = bare != "true"
	}
	others, err := h.dir.Names("worktrees")
	checkedOut = checkedOut || slices.ContainsFunc(others, func(name string) bool {
		head, _ := disk.ReadFile(h.dir, "worktrees/"+name+"/HEAD")
		return strings.TrimSpace(string(head)) == "ref: "+h.branch
	})
	if checkedOut {
		return fmt.Errorf("the branch %s is checked out in %s, so pushing would upset its files; use a bare repository or an empty folder",
			strings.TrimPrefix(h.branch, "refs/heads/"), strings.TrimSuffix(h.path, string(filepath.Separator)+".git"))
	}
	return disk.IgnoreMissing(err)
}

// pointHead makes a plain git clone check the branch out.
func (h *hub) pointHead() error {
	if h.head == h.branch || h.hasWorkTree() {
		return nil
	}
	file, err := h.dir.WriteTemp(".", []byte("ref: "+h.branch+"\n"))
	if err != nil {
		return err
	}
	if err := h.dir.Sync(file); err != nil {
		return err
	}
	return h.dir.Rename(file, "HEAD")
}

// createHub makes a repository in a folder that is missing, empty, or left by an interrupted call.
func createHub(system disk.System, path string) error {
	dir, err := system.OpenDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		dir, err = makeHubFolder(system, path)
	}
	if err != nil {
		return disk.IgnoreMissing(err)
	}
	defer dir.Close()
	names, err := dir.Names(".")
	if err != nil || slices.ContainsFunc(names, isOccupant) {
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

// isOccupant reports whether a folder with this entry is already a repository, or somebody's files.
func isOccupant(name string) bool {
	return !gitdir.IsTemp(name) && !slices.Contains([]string{"objects", "refs", "config", "lost+found", ".DS_Store", "Thumbs.db", "desktop.ini"}, name)
}

// makeHubFolder makes a private folder, unless its parent is set up for a group to share.
func makeHubFolder(system disk.System, path string) (disk.Dir, error) {
	opened, err := system.OpenDir(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	parent, err := sharedDir(opened)
	if err != nil {
		return nil, err
	}
	if parent.Mode&0o022 != 0o020 {
		parent.Mode = gitdir.Private
	}
	parent.Mode &^= 0o007
	if err := parent.MakeFolder(filepath.Base(path)); err != nil {
		return nil, err
	}
	return system.OpenDir(path)
}
