package watcher

import (
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"
)

// listingLife lets the checks of all watchers, which come together, share one list of the kernel's watches.
const listingLife = time.Second

// instances has the process's inotify instances, of which a user has only 128 for all programs. There is one for each
// device, because placing a watch on a disk that hangs holds up all events of its instance.
var instances = struct {
	sync.Mutex
	byDevice map[uint64]*instance
}{byDevice: map[uint64]*instance{}}

// fileID tells a folder from another at the same path.
type fileID struct{ device, inode uint64 }

func identifyFile(path string) (fileID, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return fileID{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return fileID{uint64(stat.Dev), stat.Ino}, nil //nolint:unconvert // Dev has 32 bits on some processors.
}

// instance passes the events of one inotify instance to the shares that watch each folder.
type instance struct {
	notifier source
	device   uint64
	closed   chan struct{}
	// shares is guarded by the lock of instances.
	shares map[*share]bool

	mu     sync.Mutex
	byPath map[string]*sharedWatch
	byID   map[fileID]*sharedWatch
	// live is what the kernel watched at listedAt.
	live     map[string]bool
	listedAt time.Time
}

type sharedWatch struct {
	dir   string
	id    fileID
	users map[*share]bool
}

// share is one Watcher's part of an instance.
type share struct {
	*instance
	inbox *inbox
	dirs  map[string]bool
}

func openSource(root string, in *inbox) (source, error) {
	id, _ := identifyFile(root) // If it has just gone, any instance will do.
	instances.Lock()
	defer instances.Unlock()
	i := instances.byDevice[id.device]
	if i == nil {
		all := newInbox()
		notifier, err := openNotifier(all)
		if err != nil {
			return nil, err
		}
		i = &instance{
			notifier: notifier, device: id.device, closed: make(chan struct{}),
			shares: map[*share]bool{}, byPath: map[string]*sharedWatch{}, byID: map[fileID]*sharedWatch{},
		}
		go i.route(all)
		instances.byDevice[id.device] = i
	}
	s := &share{i, in, map[string]bool{}}
	i.shares[s] = true
	return s, nil
}

// route reads from an inbox, since fsnotify may hold the lock that Add waits for until it has sent.
func (i *instance) route(all *inbox) {
	for {
		select {
		case <-i.closed:
			return
		case <-all.ready:
		}
		events, lost := all.take()
		for _, event := range events {
			i.put(event)
		}
		if lost {
			i.lose()
		}
	}
}

// put gives an event to those that watch the folder it is in, or the folder it is about.
func (i *instance) put(event fsnotify.Event) {
	i.mu.Lock()
	defer i.mu.Unlock()
	parent := i.users(filepath.Dir(event.Name))
	for s := range parent {
		s.inbox.put(event)
	}
	for s := range i.users(event.Name) {
		if i.live = nil; !parent[s] {
			s.inbox.put(event)
		}
	}
}

func (i *instance) users(dir string) map[*share]bool {
	if watch := i.byPath[dir]; watch != nil {
		return watch.users
	}
	return nil
}

func (i *instance) lose() {
	instances.Lock()
	defer instances.Unlock()
	for s := range i.shares {
		s.inbox.lose()
	}
}

// drop ends a watch. Users that it still has miss it at their next check, and place it anew.
func (i *instance) drop(watch *sharedWatch) {
	_ = i.notifier.Remove(watch.dir) // Often the kernel has dropped it already.
	delete(i.byPath, watch.dir)
	delete(i.byID, watch.id)
}

func (s *share) Add(dir string) error {
	id, err := identifyFile(dir)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The kernel has one watch for a folder and fsnotify one for a path, so what is left from before a move gives way.
	if old := s.byID[id]; old != nil && old.dir != dir {
		s.drop(old)
	}
	if old := s.byPath[dir]; old != nil && old.id != id {
		s.drop(old)
	}
	s.live = nil
	if err := s.notifier.Add(dir); err != nil {
		return err
	}
	if s.byPath[dir] == nil {
		watch := &sharedWatch{dir, id, map[*share]bool{}}
		s.byPath[dir], s.byID[id] = watch, watch
	}
	s.byPath[dir].users[s], s.dirs[dir] = true, true
	return nil
}

func (s *share) Remove(dir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.dirs, dir)
	if watch := s.byPath[dir]; watch != nil {
		if delete(watch.users, s); len(watch.users) == 0 {
			s.drop(watch)
		}
	}
	return nil
}

func (s *share) WatchList() (dirs []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live == nil || time.Since(s.listedAt) > listingLife {
		s.live, s.listedAt = make(map[string]bool, len(s.byPath)), time.Now()
		for _, dir := range s.notifier.WatchList() {
			s.live[dir] = true
		}
	}
	for dir := range s.dirs {
		if s.live[dir] && s.users(dir)[s] {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (s *share) Close() error {
	for dir := range s.dirs {
		_ = s.Remove(dir)
	}
	instances.Lock()
	delete(s.shares, s)
	last := len(s.shares) == 0
	if last {
		delete(instances.byDevice, s.device)
	}
	instances.Unlock()
	if last {
		close(s.closed)
		return s.notifier.Close()
	}
	return nil
}
