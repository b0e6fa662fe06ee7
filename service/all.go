package service

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/relic-sync/relic-sync/watcher"
)

// RunAll serves every brain of the home, also those that are set up later, until ctx ends. It adopts no folder.
// A fault in one brain is reported and tried again, and a brain that another process serves is taken over when that stops.
// It fails only if it cannot start, as when another RunAll has the home.
func RunAll(ctx context.Context, options Options) error {
	home, err := state.HomeAt(options.Home)
	if err == nil {
		err = serveHome(ctx, home, options.Output)
	}
	if err != nil {
		control.Log(home.Service(), event.New(event.Problem, err.Error())) // Some service managers throw standard error away.
	}
	return err
}

func serveHome(ctx context.Context, home state.Home, output io.Writer) error {
	dir, err := home.MakeBrainsDir()
	if err != nil {
		return brain.NewProblem(brain.BadState, home.Path, "cannot make the state folder: "+err.Error(), "set RELIC_SYNC_HOME to a folder you can write")
	}
	own := home.Service()
	unlock, err := lockAsService(ctx, own, "all brains of this laptop")
	if unlock == nil {
		return err
	}
	defer unlock()
	stores, _ := home.StateFolders() // follow reports it.
	for _, store := range stores {
		_ = store.EndStop() // Its status says that it is not served.
	}
	f := &fleet{process: newProcess(output, true), home: home, keepers: map[string]*keeper{}}
	defer f.close()
	answer := control.Server{Store: own, Report: func() control.Live {
		return control.Live{Watching: true, Version: version.String(), Process: os.Getpid(), Settled: f.settled()}
	}}.Listen()
	f.running.Go(func() { answer(ctx) })
	f.follow(ctx, dir)
	endsInTime(ended(&f.running))
	return nil
}

// fleet has a keeper for each state folder of a home.
type fleet struct {
	*process
	home    state.Home
	keepers map[string]*keeper
	running sync.WaitGroup
}

// follow reads only the home, so that no brain's disk can hold it up.
func (f *fleet) follow(ctx context.Context, dir string) {
	events := &event.Bus{}
	events.Subscribe(f.printer.print)
	events.Subscribe(func(e event.Event) { control.Log(f.home.Service(), e) })
	events.Send(event.Note, "serving every brain that is set up in "+f.home.Path)
	failure := repeatedFailure{events: events, prefix: "the brains cannot be listed: "}
	w := watcher.Watch(ctx, dir, watcher.Options{MaxWait: eventMaxWait, Ignored: func(path string) bool {
		_, name, isInside := strings.Cut(path, "/")
		return isInside && !state.IsSettingsFile(name)
	}})
	for batch, more := (watcher.Batch{}), true; more; batch, more = <-w.Batches() {
		failure.note(f.muster(ctx))
		for _, path := range batch.Paths {
			if id, _, _ := strings.Cut(path, "/"); f.keepers[id] != nil {
				f.keepers[id].changed.raise()
			}
		}
		if batch.Rescan {
			for _, k := range f.keepers {
				k.changed.raise()
			}
		}
	}
}

// muster starts a keeper for each new state folder, and stops that of one which is gone.
func (f *fleet) muster(ctx context.Context) error {
	stores, err := f.home.StateFolders()
	if err != nil {
		return err
	}
	old := f.keepers
	f.keepers = make(map[string]*keeper, len(stores))
	for _, store := range stores {
		k := old[store.ID]
		if k == nil {
			keeping, stop := context.WithCancel(ctx)
			k = &keeper{process: f.process, store: store, changed: newSignal(), dismiss: stop}
			f.running.Go(func() { k.run(keeping) })
		}
		f.keepers[store.ID] = k
		delete(old, store.ID)
	}
	for _, k := range old {
		k.dismiss()
	}
	return nil
}
