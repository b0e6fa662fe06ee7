// Package watcher turns filesystem events and polling into settled batches of paths. It only reads.
package watcher

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	defaultQuiet   = 10 * time.Millisecond
	defaultMaxWait = time.Second
)

// Options tune a Watcher; the zero value has the defaults.
type Options struct {
	// Ignored hides a slash-separated relative path and all below it. It is called from the watcher's goroutines.
	Ignored func(path string) bool
	// Settled is told of paths as they are put into a batch, even while the receiver is busy. It holds up the watcher.
	Settled func(paths []string)
	// Touched is told of the path of each event as it comes, before it has rested. It holds up the watcher.
	Touched func(path string)
	// LetEject leaves a root on a removable disk unwatched and unpolled, since a watch keeps Windows from ejecting it.
	// The only batches then are a Rescan when the disk returns, and on a timer.
	LetEject bool
	// Quiet is how long a path must rest before it is reported (10 ms); MaxWait bounds the wait (1 s).
	Quiet, MaxWait time.Duration
	// FirstQuiet, if set, is a shorter Quiet for a path that has not just been reported. It suits a receiver that can tell
	// whether a writer has finished: a lone save is reported at once, and a run of writes still waits.
	FirstQuiet time.Duration
}

// Batch is a hint that something changed.
type Batch struct {
	// Paths are files or folders, slash-separated and relative to the root, as spelled on disk. They may be gone.
	// A folder stands for all below it. Both ends of a rename are in one batch.
	Paths []string
	// Rescan asks for a look at everything: after an overflow, a swapped or returned root, a wake, and on a timer.
	Rescan bool
	// Woke is set after the machine slept.
	Woke bool
}

// Watcher watches a folder and all below it.
type Watcher struct {
	batches chan Batch
	polling atomic.Pointer[string]
}

// Watch returns once the watches are in place, and runs until ctx ends. It never fails: where events are not to be
// had it polls, and a missing root is looked for every 5 s.
func Watch(ctx context.Context, root string, options Options) *Watcher {
	return watch(ctx, root, options, thisPlatform())
}

func watch(ctx context.Context, root string, options Options, system platform) *Watcher {
	if options.Ignored == nil {
		options.Ignored = func(string) bool { return false }
	}
	if !options.LetEject {
		system.removable = func(string) bool { return false }
	}
	w := &Watcher{batches: make(chan Batch)}
	l := &loop{
		watcher:  w,
		settled:  options.Settled,
		touched:  options.Touched,
		wall:     system.wall,
		coverage: newCoverage(root, options.Ignored, system),
		settler:  newSettler(options),
	}
	l.start()
	go l.run(ctx)
	return w
}

// Batches delivers the batches, and is closed at the end. While the receiver is busy they are merged, never dropped.
func (w *Watcher) Batches() <-chan Batch { return w.batches }

// Polling says why some or all of the folder is polled, with the cure; "" while events cover everything.
func (w *Watcher) Polling() string { return *w.polling.Load() }
