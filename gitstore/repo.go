// Package gitstore keeps a brain's history in a bare git repository and exchanges it with remotes.
package gitstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/relic-sync/relic-sync/gitstore/internal/gitdir"
	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/refs"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Branch is the local branch, which HEAD names. It is always a loose ref after SetRef.
const Branch = "refs/heads/main"

var (
	// ErrDamaged matches every error caused by a missing or corrupt object or ref in the local repository.
	ErrDamaged = errors.New("the history is damaged")
	// ErrMoved means that a ref, here or on a remote, no longer had the expected value: a lost race.
	ErrMoved = refs.ErrMoved
)

// Repo is a bare repository. It is safe for concurrent use, beside readers in other processes and stock git gc.
// No lock that local work needs is ever held across a call to a remote, or for long while packing.
//
// New objects are staged: readable at once (by every method), stored only by Flush. One goroutine at a time
// drives staging, though it may call PutBlob from many. Staging takes bounded memory: past a few MiB it streams to a pack.
type Repo struct {
	system disk.System
	path   string
	dir    gitdir.Dir
	refs   refs.Store

	// stored leaves out the staged objects, which objects can read too.
	stored, objects *odb.DB
	stage           *odb.Stage
	folders         *lru.Cache[folder]
	// blobs holds a few large stored blobs: this save's new version is the next save's old one.
	blobs       *lru.Cache[[]byte]
	lately      atomic.Pointer[lru.Cache[[]byte]]
	generations *generations

	packing sync.Mutex

	mu       sync.Mutex
	prepared []refs.Value
	links    map[io.Closer]bool
}

const (
	headText   = "ref: " + Branch + "\n"
	configText = "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"
)

// Init makes the repository (mode 0700), or finishes making it.
func Init(system disk.System, path string) (*Repo, error) {
	dir, err := disk.MakeDir(system, path, gitdir.Private)
	if err != nil {
		return nil, fmt.Errorf("cannot make the repository %s: %w", path, err)
	}
	if err := layOut(system, path, gitdir.Dir{Dir: dir, Mode: gitdir.Private}); err != nil {
		return nil, fmt.Errorf("cannot make the repository %s: %w", path, errors.Join(err, dir.Close()))
	}
	return newRepo(system, path, dir), nil
}

// layOut writes HEAD last, so a folder that has one is a whole repository.
func layOut(system disk.System, path string, dir gitdir.Dir) error {
	if head, _ := disk.ReadFile(dir, "HEAD"); string(head) == headText && dir.Exists("objects") && dir.Exists("refs") {
		return dir.Sync(".")
	}
	if err := errors.Join(syncParent(system, path), dir.MakeFolder("objects/pack"), dir.MakeFolder("refs/heads")); err != nil {
		return err
	}
	config, err := dir.WriteTemp(".", []byte(configText))
	if err != nil {
		return err
	}
	head, err := dir.WriteTemp(".", []byte(headText))
	if err != nil {
		return err
	}
	if err := dir.Sync(config, head, "objects", "refs"); err != nil {
		return err
	}
	for _, file := range [][2]string{{config, "config"}, {head, "HEAD"}} {
		if err := dir.Rename(file[0], file[1]); err != nil {
			return err
		}
		if err := dir.Sync("."); err != nil {
			return err
		}
	}
	return nil
}

// syncParent makes a folder's own name durable, whoever made it.
func syncParent(system disk.System, path string) error {
	parent, err := system.OpenDir(filepath.Dir(path))
	if err == nil {
		defer parent.Close()
		err = parent.Sync(".")
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil // then it was not we who made it
	}
	return err
}

// Open opens an existing repository and writes nothing.
func Open(system disk.System, path string) (*Repo, error) {
	dir, err := system.OpenDir(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the repository %s: %w", path, err)
	}
	if _, err := dir.Lstat("HEAD"); err != nil {
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		return nil, fmt.Errorf("cannot open the repository %s: %w", path, errors.Join(err, dir.Close()))
	}
	return newRepo(system, path, dir), nil
}

func newRepo(system disk.System, path string, opened disk.Dir) *Repo {
	dir := gitdir.Dir{Dir: opened, Mode: gitdir.Private}
	stored := odb.Open(dir)
	stage := odb.NewStage(stored)
	r := &Repo{
		system: system, path: path, dir: dir, refs: refs.Store{Dir: dir},
		stored: stored, objects: stage.View, stage: stage,
		folders:     lru.New[folder](folderCacheSize, keptFolders),
		blobs:       lru.New[[]byte](4*maxKeptBlob, 0),
		generations: &generations{dir: dir},
		links:       map[io.Closer]bool{},
	}
	r.forgetLately()
	return r
}

// Close forgets what is staged, and closes the repository and its remotes.
func (r *Repo) Close() error {
	r.Discard()
	r.keepPrepared(nil, 0)
	r.mu.Lock()
	links := r.links
	r.links = map[io.Closer]bool{}
	r.mu.Unlock()
	var err error
	for link := range links {
		err = errors.Join(err, link.Close())
	}
	r.stored.Close()
	return errors.Join(err, r.dir.Close())
}

// damaged marks an error that comes from the state of the local repository, rather than from the disk.
func damaged(err error) error {
	if (odb.IsDamage(err) || errors.Is(err, refs.ErrUnreadable)) && !errors.Is(err, ErrDamaged) {
		return fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	return err
}

// The names that a program outside this module needs in order to call the package.
type (
	// ID is a git object id. The zero ID stands for no object, and for the empty tree.
	ID = brain.ID
	// File is one version of a file. The zero File means that there is none.
	File = brain.File
	// Edits maps paths to their new versions; the zero File removes a path.
	Edits = brain.Edits
)

// OS is the real filesystem, for Init and Open.
var OS = disk.OS
