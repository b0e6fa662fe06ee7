package watcher

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/stretchr/testify/require"
)

// rig is a watcher over real folders, with events that the test sends and the clock of a synctest bubble.
type rig struct {
	t    *testing.T
	root string
	*Watcher

	// Set before start.
	options Options
	budget  int
	held    atomic.Int64
	silent  string
	onStick bool

	mu         sync.Mutex
	inbox      *inbox
	watched    map[string]bool
	maxWatches int
	openError  error
	slept      time.Duration
	beforeAdd  func(dir string)
}

// inBubble runs a test on a root that holds the given files.
func inBubble(t *testing.T, files []string, test func(r *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, root: newRoot(t), maxWatches: 1 << 20}
		writeFiles(t, r.root, files...)
		test(r)
	})
}

func newRoot(t testing.TB) string {
	parent, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	root := filepath.Join(parent, "home", "brain")
	require.NoError(t, os.MkdirAll(root, 0o700))
	return root
}

func writeFiles(t testing.TB, root string, names ...string) {
	for _, name := range names {
		file := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte("text\n"), 0o600))
	}
}

func (r *rig) start() {
	r.Watcher = watch(r.t.Context(), r.root, r.options, platform{
		open:       r.open,
		silentDisk: func(string) string { return r.silent },
		removable:  func(string) bool { return r.onStick },
		budget:     r.budget,
		held:       &r.held,
		wall: func() (now time.Time) {
			r.locked(func() { now = time.Now().Add(r.slept) })
			return now
		},
	})
}

func (r *rig) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *rig) open(_ string, in *inbox) (s source, err error) {
	r.locked(func() { r.inbox, r.watched, err = in, map[string]bool{}, r.openError })
	return r, err
}

func (r *rig) Add(dir string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.beforeAdd != nil {
		r.beforeAdd(dir)
	}
	if len(r.watched) >= r.maxWatches {
		return syscall.ENOSPC
	}
	r.watched[dir] = true
	return nil
}

func (r *rig) Remove(dir string) error {
	r.locked(func() { delete(r.watched, dir) })
	return nil
}

func (r *rig) WatchList() (dirs []string) {
	r.locked(func() { dirs = slices.Sorted(maps.Keys(r.watched)) })
	return dirs
}

func (r *rig) Close() error {
	r.locked(func() { r.watched = nil })
	return nil
}

func (r *rig) path(name string) string { return filepath.Join(r.root, name) }

func (r *rig) send(op fsnotify.Op, name string) {
	r.inbox.put(fsnotify.Event{Name: r.path(name), Op: op})
	synctest.Wait()
}

// after lets time pass and takes the batch on offer, if there is one.
func (r *rig) after(wait time.Duration) (batch Batch) {
	time.Sleep(wait)
	synctest.Wait()
	select {
	case batch = <-r.Batches():
	default:
	}
	synctest.Wait()
	slices.Sort(batch.Paths)
	return batch
}

// untilRescan returns how long the next Rescan takes to come.
func (r *rig) untilRescan() time.Duration {
	began := time.Now()
	require.True(r.t, (<-r.Batches()).Rescan)
	return time.Since(began)
}

func (r *rig) requireWatched(names ...string) {
	r.t.Helper()
	var got []string
	for _, dir := range r.WatchList() {
		got = append(got, filepath.ToSlash(strings.TrimPrefix(dir, r.root))+"/")
	}
	require.ElementsMatch(r.t, names, got)
}

func paths(names ...string) Batch { return Batch{Paths: names} }
