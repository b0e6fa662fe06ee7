package control

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newBrain(t *testing.T) state.Store {
	store, err := state.Home{System: disk.OS, Path: t.TempDir()}.FindOrCreate(filepath.Join(t.TempDir(), "brain"))
	require.NoError(t, err)
	require.NoError(t, Do(t.Context(), store, Request{Op: Init}, Observer{}))
	return store
}

// serve holds the lock and answers, as the service does, until the test ends or a command asks for the lock.
func serve(t *testing.T, store state.Store) {
	unlock, err := store.TryLock()
	require.NoError(t, err)
	e, err := OpenEngine(store)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	answer := Server{
		Store: store, Engine: e, Served: func() {}, Touched: &Touched{}, Report: func() Live { return Live{Version: "v7"} },
		Restart: func(string, <-chan struct{}) { stop() },
	}.Listen()
	var serving sync.WaitGroup
	serving.Go(func() {
		defer unlock()
		answer(ctx)
		assert.NoError(t, e.Close())
	})
	t.Cleanup(serving.Wait)
}

func bothWays(t *testing.T, test func(*testing.T, state.Store)) {
	t.Run("in this process", func(t *testing.T) { test(t, newBrain(t)) })
	t.Run("through the socket", func(t *testing.T) {
		store := newBrain(t)
		serve(t, store)
		test(t, store)
	})
	t.Run("through a port", func(t *testing.T) { test(t, servedOnPort(t)) })
}

func TestEventsReachTheCommand(t *testing.T) {
	bothWays(t, func(t *testing.T, store state.Store) {
		require.NoError(t, os.WriteFile(filepath.Join(store.Brain, "note.md"), []byte("hello\n"), 0o600))
		var heard []event.Event
		require.NoError(t, Do(t.Context(), store, Request{Op: Capture}, Observer{Event: func(e event.Event) { heard = append(heard, e) }}))
		require.Len(t, heard, 1)
		assert.Equal(t, event.Committed, heard[0].Kind)
		assert.Contains(t, heard[0].Text, "note.md: new")
	})
}

func TestAProblemArrivesWhole(t *testing.T) {
	bothWays(t, func(t *testing.T, store state.Store) {
		inside := filepath.Join(store.Brain, "hub.git")
		err := Do(t.Context(), store, Request{Op: AddRemote, Connection: remotes.Connection{Name: "usb", URL: inside}}, Observer{})
		assert.ErrorIs(t, err, brain.BadRequest)
		assert.Equal(t, brain.Refuse(inside, inside+" is inside the brain or its state folder", "put the remote somewhere else"),
			brain.ProblemOf(err))

		require.NoError(t, os.RemoveAll(store.Brain))
		assert.ErrorIs(t, Do(t.Context(), store, Request{Op: Sync}, Observer{}), brain.FolderAway)
	})
}

// A service keeps running while its program is upgraded, so the two ends may be of different releases.
func TestFailuresAreUnderstoodAcrossReleases(t *testing.T) {
	var released frame
	require.NoError(t, json.Unmarshal([]byte(`{"done":true,"error":{"text":"not the same AI","kind":"soul"}}`), &released))
	assert.Equal(t, brain.NewProblem(brain.OtherSoul, "", "not the same AI", ""), released.Error.err())

	sent, err := json.Marshal(failureOf(brain.NewProblem(brain.PublicRemote, "", "it is public", "hide it")))
	require.NoError(t, err)
	var read struct{ Text, Kind string }
	require.NoError(t, json.Unmarshal(sent, &read))
	assert.Equal(t, []string{"it is public; hide it", "public"}, []string{read.Text, read.Kind})

	assert.ErrorContains(t, Do(t.Context(), newBrain(t), Request{Op: "dream"}, Observer{}), "restart it")
}

func TestOnlyARunningServiceReports(t *testing.T) {
	store := newBrain(t)
	_, answered := Ask(store)
	assert.False(t, answered)
	serve(t, store)
	live, _ := Ask(store)
	assert.Equal(t, "v7", live.Version)
}

func TestRepairTakesTheLockFromTheService(t *testing.T) {
	store := newBrain(t)
	serve(t, store)
	require.NoError(t, Repair(t.Context(), store, Observer{}))
	kept, err := filepath.Glob(filepath.Join(store.Path, "history.damaged-*"))
	require.NoError(t, err)
	assert.Len(t, kept, 1)
}

func TestWaitingForTheLockCanBeInterrupted(t *testing.T) {
	store := newBrain(t)
	unlock, err := store.TryLock()
	require.NoError(t, err)
	defer unlock()
	ctx, interrupt := context.WithCancel(t.Context())
	err = Do(ctx, store, Request{Op: Capture}, Observer{Progress: func(string, int, int) { interrupt() }})
	assert.ErrorIs(t, err, context.Canceled)
}
