package watcher

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

// platform is what the watcher needs from the OS besides reading folders.
type platform struct {
	open func(root string, in *inbox) (source, error)
	// silentDisk names the filesystem of a folder if changes can reach it without an event.
	silentDisk func(dir string) string
	// removable reports whether a folder is on a disk that the user may want to eject.
	removable func(dir string) bool
	// budget is how many descriptors we may hold where each watched file takes one; 0 elsewhere.
	budget int
	// held is how much of the budget all watchers together have spent.
	held *atomic.Int64
	wall func() time.Time
}

var heldByProcess atomic.Int64

func thisPlatform() platform {
	return platform{
		open:       openSource,
		silentDisk: silentDisk,
		removable:  removable,
		budget:     descriptorBudget(),
		held:       &heldByProcess,
		wall:       func() time.Time { return time.Now().Round(0) },
	}
}

// source sends the events of single folders to an inbox.
type source interface {
	Add(dir string) error
	Remove(dir string) error
	WatchList() []string
	Close() error
}

// openNotifier drains fsnotify on a goroutine that does nothing else: on Windows, Add waits for the thread that
// sends events, so the goroutine that adds watches must not be the one that receives.
func openNotifier(in *inbox) (source, error) {
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			select {
			case event, open := <-notifier.Events:
				if !open {
					return
				}
				in.put(event)
			case _, open := <-notifier.Errors:
				if !open {
					return
				}
				in.lose()
			}
		}
	}()
	return notifier, nil
}

// inbox is a bounded queue of events that never makes its sender wait.
type inbox struct {
	ready chan struct{}

	mu     sync.Mutex
	events []fsnotify.Event
	lost   bool
}

func newInbox() *inbox { return &inbox{ready: make(chan struct{}, 1)} }

func (in *inbox) put(event fsnotify.Event) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.events) < maxPaths {
		in.events = append(in.events, event)
	} else {
		in.lost = true
	}
	in.signal()
}

// lose records that events went missing, as in an overflow.
func (in *inbox) lose() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.lost = true
	in.signal()
}

func (in *inbox) signal() {
	select {
	case in.ready <- struct{}{}:
	default:
	}
}

func (in *inbox) take() (events []fsnotify.Event, lost bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	events, lost = in.events, in.lost
	in.events, in.lost = nil, false
	return events, lost
}
