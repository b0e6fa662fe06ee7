package service_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/relic-sync/relic-sync/service"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fleet is a running RunAll, and what it has printed.
type fleet struct {
	t    *testing.T
	home state.Home
	stop func()

	mu     sync.Mutex
	output strings.Builder
}

func runAll(t *testing.T, system disk.System) *fleet {
	home, err := state.DefaultHome()
	require.NoError(t, err)
	f := &fleet{t: t, home: home}
	home.System = system
	f.stop = inBackground(t, func(ctx context.Context) error { return service.ServeHome(ctx, home, f) })
	f.awaitOutput("serving every brain")
	return f
}

func inBackground(t *testing.T, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, run(ctx)) })
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func (f *fleet) Write(text []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.output.Write(text)
}

func (f *fleet) count(text string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Count(f.output.String(), text)
}

func (f *fleet) awaitOutput(text string) {
	(&laptop{t: f.t}).await(text+" in the output", func() bool { return f.count(text) > 0 })
}

// requireGuarded proves that a service commits what is written.
func (p *laptop) requireGuarded(text string) {
	p.await("watching", func() bool { return p.live().Watching })
	p.remember(text)
	p.awaitCommit(text)
}

// faultyDisk calls trouble before any folder is opened.
type faultyDisk struct {
	disk.System
	trouble func(path string)
}

func (d faultyDisk) OpenDir(path string) (disk.Dir, error) {
	d.trouble(path)
	return d.System.OpenDir(path)
}

func TestAllFollowsBrainsThatComeGoAndMove(t *testing.T) {
	isolate(t)
	f := runAll(t, disk.OS)
	assert.ErrorContains(t, service.RunAll(t.Context(), service.Options{}), "already running for all brains")
	hub := &remotes.Connection{Name: "origin", URL: filepath.Join(t.TempDir(), "hub.git")}
	a, b := newLaptop(t, hub), newLaptop(t, hub)
	a.requireGuarded("set up later")
	b.awaitMemory("set up later")
	f.awaitOutput("committed [" + a.store.Brain + "] ")
	f.awaitOutput("received  [" + b.store.Brain + "] ")

	require.NoError(t, control.Leave(t.Context(), a.store, control.Observer{}))
	f.awaitOutput(a.store.Brain + " was left")
	assert.False(t, a.live().Watching)
	b.requireGuarded("while the other is left")
	require.NoError(t, a.do(control.Request{Op: control.Init}))
	a.requireGuarded("taken up again")
	b.awaitMemory("taken up again")

	moved := filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.Rename(a.store.Brain, moved))
	a.store.Brain = moved
	require.NoError(t, a.do(control.Request{Op: control.Sync}))
	a.requireGuarded("after the move")
	assert.Equal(t, moved, a.live().Brain)

	require.NoError(t, control.Repair(t.Context(), b.store, control.Observer{}))
	b.requireGuarded("after the repair")
}

func TestAllAdoptsNothing(t *testing.T) {
	isolate(t)
	home, err := state.DefaultHome()
	require.NoError(t, err)
	begun, err := home.FindOrCreate(filepath.Join(t.TempDir(), "brain"))
	require.NoError(t, err)
	other := newLaptop(t, nil)
	f := runAll(t, disk.OS)
	other.requireGuarded("meanwhile")
	f.stop()
	assert.NoDirExists(t, begun.Brain)
	assert.NoDirExists(t, begun.Repository())
	assert.Zero(t, f.count(begun.Brain))
}

func TestAllTakesOverFromAnotherService(t *testing.T) {
	isolate(t)
	a := newLaptop(t, nil)
	stop := inBackground(t, func(ctx context.Context) error { return service.Run(ctx, service.Options{Brain: a.store.Brain}) })
	a.requireGuarded("by the first")
	f := runAll(t, disk.OS)
	f.awaitOutput("another relic-sync serves this brain")
	stop()
	a.requireGuarded("by the second")
	assert.Equal(t, 1, f.count("another relic-sync"))
}

func TestAllSurvivesBrokenBrainsAndServesThemOnceMended(t *testing.T) {
	isolate(t)
	sound, unreadable, damaged, missing := newLaptop(t, nil), newLaptop(t, nil), newLaptop(t, nil), newLaptop(t, nil)
	away := []string{unreadable.store.ConfigPath(), damaged.store.Repository(), missing.store.Brain}
	for _, path := range away {
		require.NoError(t, os.Rename(path, path+".away"))
	}
	require.NoError(t, os.WriteFile(away[0], []byte("nonsense"), 0o600))
	var attempts atomic.Int64
	f := runAll(t, faultyDisk{disk.OS, func(path string) {
		if path == damaged.store.Repository() {
			attempts.Add(1)
		}
	}})
	sound.requireGuarded("regardless")
	sound.await("a retry", func() bool { return attempts.Load() > 1 })
	for _, label := range []string{unreadable.store.Path, damaged.store.Brain, missing.store.Brain} {
		f.awaitOutput("problem   [" + label + "]")
		assert.Equal(t, 1, f.count("problem   ["+label+"]"))
	}
	for _, path := range away {
		require.NoError(t, os.Rename(path+".away", path))
	}
	for _, mended := range []*laptop{unreadable, damaged, missing} {
		mended.requireGuarded("mended")
	}
}

func TestAllSurvivesAPanic(t *testing.T) {
	for name, place := range map[string]func(store state.Store, hub string) string{
		"opening the history": func(store state.Store, _ string) string { return store.Repository() },
		"guarding":            func(store state.Store, _ string) string { return store.Brain },
		"syncing":             func(_ state.Store, hub string) string { return hub },
	} {
		t.Run(name, func(t *testing.T) {
			isolate(t)
			hub := &remotes.Connection{Name: "origin", URL: filepath.Join(t.TempDir(), "hub.git")}
			sound, buggy := newLaptop(t, nil), newLaptop(t, hub)
			var mended atomic.Bool
			f := runAll(t, faultyDisk{disk.OS, func(path string) {
				if path == place(buggy.store, hub.URL) && !mended.Load() {
					panic("a planted bug")
				}
			}})
			f.awaitOutput("a planted bug")
			sound.requireGuarded("regardless")
			buggy.remember("meanwhile")
			mended.Store(true)
			buggy.awaitCommit("meanwhile")
		})
	}
}

func TestADiskThatHangsHoldsUpNoOtherBrainAndKeepsItsLock(t *testing.T) {
	isolate(t)
	hung := newLaptop(t, nil)
	var hangs atomic.Bool
	answer := make(chan struct{})
	mend := sync.OnceFunc(func() { close(answer) })
	defer mend()
	runAll(t, faultyDisk{disk.OS, func(path string) {
		if path == hung.store.Brain {
			hangs.Store(true)
			<-answer
		}
	}})
	hung.await("the hang", hangs.Load)
	newLaptop(t, nil).requireGuarded("regardless")
	unlock, err := hung.store.TryLock()
	require.NoError(t, err)
	require.Nil(t, unlock)
	mend()
	hung.requireGuarded("once it answers")
}
