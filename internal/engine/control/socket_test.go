package control

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func set[T any](t *testing.T, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

func withoutSockets(t *testing.T) {
	set(t, &listenUnix, func(string) (net.Listener, error) { return nil, errors.ErrUnsupported })
}

func servedOnPort(t *testing.T) state.Store {
	withoutSockets(t)
	store := newBrain(t)
	serve(t, store)
	return store
}

func holdLock(t *testing.T, store state.Store) {
	unlock, err := store.TryLock()
	require.NoError(t, err)
	t.Cleanup(unlock)
}

func TestADiskWithoutSocketsKeepsTheFirstReleasesWay(t *testing.T) {
	store, real := newBrain(t), listenUnix
	probe, err := listenInTemp(store)
	if err != nil {
		t.Skip("this system has no AF_UNIX, as Wine has none:", err)
	}
	probe.close()
	set(t, &listenUnix, func(path string) (net.Listener, error) {
		if filepath.Dir(path) == store.Path {
			return nil, errors.ErrUnsupported
		}
		return real(path)
	})
	serve(t, store)
	path, err := store.Read("socket.address")
	require.NoError(t, err)
	conn, err := net.Dial("unix", string(path))
	require.NoError(t, err)
	defer conn.Close()
	last, err := converse(t.Context(), conn, envelope{Request: Request{Op: report}}, Observer{})
	require.NoError(t, err)
	assert.Equal(t, "v7", last.Live.Version)
}

func TestADeletedSocketComesBack(t *testing.T) {
	set(t, &reopenEvery, 20*time.Millisecond)
	bothWays(t, func(t *testing.T, store state.Store) {
		for _, path := range []string{address(store), filepath.Join(store.Path, portName)} {
			_ = os.Remove(path)
		}
		require.NoError(t, Do(t.Context(), store, Request{Op: Sync}, Observer{}))
	})
}

func TestAServiceWithNoWayInSaysSoAndKeepsTrying(t *testing.T) {
	set(t, &reopenEvery, 20*time.Millisecond)
	withoutSockets(t)
	store := newBrain(t)
	obstacle := filepath.Join(store.Path, portName)
	require.NoError(t, os.MkdirAll(filepath.Join(obstacle, "full"), 0o700))
	serve(t, store)
	log, err := os.ReadFile(store.LogPath())
	require.NoError(t, err)
	assert.Contains(t, string(log), "commands cannot reach the service")
	require.NoError(t, os.Rename(obstacle, obstacle+".away"))
	require.NoError(t, Do(t.Context(), store, Request{Op: Sync}, Observer{}))
}

func TestThePortAnswersOnlyWhoKnowsTheSecret(t *testing.T) {
	store := servedOnPort(t)
	if info, err := os.Stat(filepath.Join(store.Path, portName)); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.EqualValues(t, 0o600, info.Mode().Perm())
	}
	real, _ := readPort(store)
	_, err := port{real.Number, "a guess"}.dial()
	require.Error(t, err)

	conn, err := net.Dial("tcp", loopback(real.Number).String())
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, json.NewEncoder(conn).Encode(envelope{Request{Op: report}, store.Brain + store.Path}))
	heard, _ := io.ReadAll(conn)
	assert.LessOrEqual(t, len(heard), sha256.Size, "no more than the challenge")
	assert.True(t, Answers(store))
}

func TestACommandTellsNothingToWhoeverTookThePort(t *testing.T) {
	store := newBrain(t)
	taken, err := listenOnPort(store)
	require.NoError(t, err)
	defer taken.close()
	heard := make(chan []byte, 1)
	go func() {
		defer close(heard)
		if conn, err := taken.Accept(); err == nil {
			defer conn.Close()
			_, _ = conn.Write(make([]byte, 2*sha256.Size))
			all, _ := io.ReadAll(conn)
			heard <- all
		}
	}()
	assert.False(t, Answers(store))
	assert.Len(t, <-heard, 2*sha256.Size, "a challenge and a proof")
}

func TestNoCommandWaitsWithoutLimit(t *testing.T) {
	set(t, &lockPatience, 50*time.Millisecond)
	set(t, &probeEvery, time.Millisecond)
	t.Run("for a holder with no socket", func(t *testing.T) {
		store := newBrain(t)
		holdLock(t, store)
		assert.ErrorContains(t, Do(t.Context(), store, Request{Op: Sync}, Observer{}), "takes no calls")
		assert.ErrorContains(t, Repair(t.Context(), store, Observer{}), "takes no calls")
	})
	t.Run("for a service that has gone silent", func(t *testing.T) {
		ours, silent := net.Pipe()
		defer silent.Close()
		_, err := call(context.Background(), newBrain(t), ours, Request{Op: Sync}, Observer{})
		assert.ErrorIs(t, err, brain.ServiceFault)
		assert.ErrorContains(t, err, "has stopped answering")
	})
}
