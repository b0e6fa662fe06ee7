package control

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	// SettleTime bounds Settle. It has room for a violation to rest, and for its writer to go on once.
	SettleTime = 2 * time.Second
	// settlePoll is how often the folder is looked at while a writer that cannot be asked has it.
	settlePoll = 100 * time.Millisecond
	// mostTouched is how many paths are remembered before the whole brain stands for them.
	mostTouched = 64
)

// Settle returns once the guard has put back what it refuses of the writes so far, at these paths or, with none, at any.
// Unlike Capture it gives each write its time to finish, and leaves one that goes on for long. It asks no remote.
func Settle(ctx context.Context, store state.Store, paths []string) error {
	ctx, cancel := context.WithTimeout(ctx, SettleTime)
	defer cancel()
	if conn, err := dial(store); err == nil {
		last, err := converse(ctx, conn, envelope{Request{Op: settle, Paths: paths}, store.Brain}, Observer{})
		if _ = conn.Close(); err != nil || last.Error == nil && !last.Retry {
			return err
		}
	}
	if len(paths) == 0 {
		paths = position.WholeBrain
	}
	// Whoever has the lock, be it a command or an earlier release's service, will judge the folder too.
	for {
		if unsaved, err := hasUnsaved(store, paths); !unsaved {
			return err
		}
		if unlock, err := tryLock(store); err != nil {
			return err
		} else if unlock != nil {
			defer unlock()
			return settleHere(ctx, store)
		}
		if err := pause.For(ctx, settlePoll); err != nil {
			return err
		}
	}
}

// hasUnsaved needs no lock, and writes nothing.
func hasUnsaved(store state.Store, paths []string) (bool, error) {
	view, err := history.OpenView(store)
	if err != nil {
		return false, err
	}
	reader, err := position.NewReader(view, time.Now)
	if err != nil {
		return false, err
	}
	defer reader.Close()
	changes, _, err := reader.Unsaved(paths)
	return len(changes) > 0, err
}

// settleHere waits for the legal writes too, since nobody else will commit them.
func settleHere(ctx context.Context, store state.Store) error {
	if err := store.RefuseLeft(); err != nil {
		return err
	}
	opened, err := OpenEngine(store)
	if err != nil {
		return err
	}
	if err = opened.Notice(position.WholeBrain); err == nil {
		_, err = opened.AwaitVerdicts(ctx, false)
	}
	return errors.Join(err, opened.Close())
}

// Touched has the paths with an event since the last Settle, which thus need not wait for the watcher or scan the brain.
type Touched struct {
	// judging is held from taking the paths until they are judged, so that a second caller does not overtake the first.
	judging, mu sync.Mutex
	paths       map[string]bool
	// events counts them. If it is one less than settledBelow, nothing has happened since a Settle that left no refusal waiting.
	events, settledBelow atomic.Uint64
}

// IsSettled reports whether a Settle would find nothing to do.
func (t *Touched) IsSettled() bool { return t.events.Load() < t.settledBelow.Load() }

// Add never waits for the writer.
func (t *Touched) Add(path string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.events.Add(1)
	switch {
	case t.paths == nil:
		t.paths = map[string]bool{path: true}
	case len(t.paths) == mostTouched:
		t.paths = map[string]bool{"": true}
	case !t.paths[""]:
		t.paths[path] = true
	}
}

func (t *Touched) judge(also []string, notice func(paths []string) error) (judged bool, err error) {
	t.judging.Lock()
	defer t.judging.Unlock()
	t.mu.Lock()
	paths := slices.AppendSeq(also, maps.Keys(t.paths))
	t.paths = nil
	t.mu.Unlock()
	if len(paths) == 0 {
		return false, nil
	}
	return true, notice(paths)
}

func (s Server) settle(ctx context.Context, paths []string) error {
	ctx, cancel := context.WithTimeout(ctx, SettleTime)
	defer cancel()
	live := s.Report()
	if len(paths) == 0 && (!live.Watching || live.Polling != "") {
		paths = position.WholeBrain
	}
	events := s.Touched.events.Load()
	judged, err := s.Touched.judge(slices.Clone(paths), s.Engine.Notice)
	waited := false
	if err == nil {
		waited, err = s.Engine.AwaitVerdicts(ctx, true)
	}
	if err == nil && live.Watching && s.Engine.NextVerdict(true).IsZero() {
		s.Touched.settledBelow.Store(events + 1)
	}
	if judged || waited {
		s.Served()
	}
	return err
}
