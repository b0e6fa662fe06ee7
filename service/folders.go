package service

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/watcher"
)

// remoteFolders watches the folder of each path remote once, however many brains use it. Its zero value is ready.
type remoteFolders struct {
	mu    sync.Mutex
	byDir map[string]*remoteFolder
}

type remoteFolder struct {
	// listeners has the file that each waits for, or "" for any.
	listeners map[signal]string
	placed    chan struct{}
	stop      context.CancelFunc
}

// watch returns a signal that is raised when the file in dir may have changed, or any for "", until ctx ends.
func (r *remoteFolders) watch(ctx context.Context, dir, file string) signal {
	changed := newSignal()
	folder := r.join(dir, file, changed)
	context.AfterFunc(ctx, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if delete(folder.listeners, changed); len(folder.listeners) == 0 {
			folder.stop()
			delete(r.byDir, dir)
		}
	})
	select {
	case <-folder.placed:
	case <-ctx.Done():
	}
	return changed
}

func (r *remoteFolders) join(dir, file string, changed signal) *remoteFolder {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byDir == nil {
		r.byDir = map[string]*remoteFolder{}
	}
	folder := r.byDir[dir]
	if folder == nil {
		ctx, stop := context.WithCancel(context.Background())
		folder = &remoteFolder{listeners: map[signal]string{}, placed: make(chan struct{}), stop: stop}
		r.byDir[dir] = folder
		go r.relay(ctx, dir, folder)
	}
	folder.listeners[changed] = file
	return folder
}

// relay places the watch outside the lock, since the remote's disk may hang.
func (r *remoteFolders) relay(ctx context.Context, dir string, folder *remoteFolder) {
	isLock := func(path string) bool { return strings.HasSuffix(path, ".lock") }
	// A branch is renamed into place, so there is nothing to wait for.
	w := watcher.Watch(ctx, dir, watcher.Options{Quiet: time.Nanosecond, Ignored: isLock, LetEject: true})
	close(folder.placed)
	for batch := range w.Batches() {
		r.mu.Lock()
		for changed, file := range folder.listeners {
			if file == "" || batch.Rescan || slices.Contains(batch.Paths, file) {
				changed.raise()
			}
		}
		r.mu.Unlock()
	}
}
