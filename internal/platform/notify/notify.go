// Package notify shows desktop notifications, a few at most, and never makes its caller wait.
package notify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gen2brain/beeep"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
)

const (
	// gather lets the notices of one burst become one notification.
	gather = time.Second
	// spacing is the least time between two notifications.
	spacing = 30 * time.Second
	// repeatAfter is how long a notice that was shown is not shown again.
	repeatAfter = 10 * time.Minute
)

type notice struct{ title, body string }

// Notifier is safe for concurrent use.
type Notifier struct {
	show    func(title, body string)
	stop    context.CancelFunc
	waiting chan struct{}

	mu     sync.Mutex
	first  notice // of those waiting
	count  int
	recent map[notice]time.Time
}

// New starts a Notifier. With no desktop it shows nothing.
func New() *Notifier { return start(showOnDesktop) }

func start(show func(title, body string)) *Notifier {
	ctx, stop := context.WithCancel(context.Background())
	n := &Notifier{show: show, stop: stop, waiting: make(chan struct{}, 1), recent: map[notice]time.Time{}}
	go n.run(ctx)
	return n
}

// Notify shows a notice soon. Of several that come close together, the first is shown and the rest are counted.
func (n *Notifier) Notify(title, body string) {
	next := notice{plain(title), plain(body)}
	n.mu.Lock()
	defer n.mu.Unlock()
	if at, seen := n.recent[next]; seen && time.Since(at) < repeatAfter {
		return
	}
	if n.count++; n.count > 1 {
		return
	}
	for old, at := range n.recent {
		if time.Since(at) >= repeatAfter {
			delete(n.recent, old)
		}
	}
	n.first, n.recent[next] = next, time.Now()
	n.waiting <- struct{}{} // Never full: count stays above 0 until this is received.
}

// Close drops what is waiting. It does not wait for a desktop that hangs.
func (n *Notifier) Close() { n.stop() }

func (n *Notifier) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-n.waiting:
		}
		if pause.For(ctx, gather) != nil {
			return
		}
		n.show(n.take())
		if pause.For(ctx, spacing-gather) != nil {
			return
		}
	}
}

func (n *Notifier) take() (title, body string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	title, body = n.first.title, n.first.body
	if n.count > 1 {
		body += fmt.Sprintf(" (and %d more: see relic-sync status)", n.count-1)
	}
	n.count = 0
	return title, body
}

var nameApp = sync.OnceFunc(func() { beeep.AppName = "relic-sync" })

func showOnDesktop(title, body string) {
	if hasDesktop() {
		nameApp()
		_ = beeep.Notify(title, body, "") // The same facts are in the log and in status.
	}
}

// hasDesktop keeps beeep from launching a D-Bus daemon of its own on a machine with no session.
func hasDesktop() bool {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" ||
		os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" || os.Getenv("DISPLAY") != "" {
		return true
	}
	session := os.Getenv("XDG_RUNTIME_DIR")
	_, err := os.Stat(filepath.Join(session, "bus"))
	return session != "" && err == nil
}
