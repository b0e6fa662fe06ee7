package service

import (
	"context"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/platform/memory"
	"github.com/relic-sync/relic-sync/internal/platform/notify"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// tidyDelay lets brains that worked together share one collection.
const tidyDelay = 500 * time.Millisecond

// process is what the brains of one service share.
type process struct {
	printer  *printer
	notifier *notify.Notifier
	folders  remoteFolders
	beat     beat
	// several is set if what is said has to name its brain.
	several bool
	tidyDue signal
	stop    context.CancelFunc
	// guarding has each *session whose guard is at work, as a key.
	guarding sync.Map
}

func newProcess(output io.Writer, several bool) *process {
	ctx, stop := context.WithCancel(context.Background())
	p := &process{
		printer: newPrinter(output), notifier: notify.New(), beat: beat{time.Now().Add(-rand.N(maxBackoff))},
		several: several, tidyDue: newSignal(), stop: stop,
	}
	go p.tidy(ctx)
	return p
}

func (p *process) close() {
	p.stop()
	p.notifier.Close()
	p.printer.close()
}

// settled saves a hook from asking each brain.
func (p *process) settled() (ids []string) {
	for key := range p.guarding.Range {
		if s := key.(*session); s.touched.IsSettled() && s.watcher.Load().Polling() == "" {
			ids = append(ids, s.store.ID)
		}
	}
	return ids
}

func (p *process) print(store state.Store, e event.Event) { p.printer.print(p.about(store, e)) }

func (p *process) about(store state.Store, e event.Event) event.Event {
	if !p.several {
		return e
	}
	return e.About(store.Label())
}

// tidy hands the memory that work took back to the system.
func (p *process) tidy(ctx context.Context) {
	for p.tidyDue.await(ctx) && pause.For(ctx, tidyDelay) == nil {
		p.tidyDue.lower()
		debug.FreeOSMemory()
		memory.ReleaseCode()
	}
}

// beat has all of a process's timers fire together, so that the machine wakes, and a remote is asked, once for all brains.
// Its start is random, which keeps laptops out of step with each other.
type beat struct{ start time.Time }

// next is the wait for the next multiple of period.
func (b beat) next(period time.Duration) time.Duration { return period - time.Since(b.start)%period }

// backoff is the wait after this many earlier failures in a row.
func (b beat) backoff(failures int) time.Duration {
	return b.next(min(firstBackoff<<min(failures, 16), maxBackoff))
}

// signal wakes a goroutine. Several raised while it is busy count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s signal) lower() {
	select {
	case <-s:
	default:
	}
}

// await reports whether it was raised before ctx ended.
func (s signal) await(ctx context.Context) bool {
	select {
	case <-s:
		return true
	case <-ctx.Done():
		return false
	}
}
