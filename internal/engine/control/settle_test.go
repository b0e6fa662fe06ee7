package control

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/wine"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/memo"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveAsAnEarlierRelease holds the lock and knows no Op but release.
func serveAsAnEarlierRelease(t *testing.T, store state.Store) {
	wine.Lacks(t, "AF_UNIX")
	unlock, err := store.TryLock()
	require.NoError(t, err)
	listener, err := listen(store)
	require.NoError(t, err)
	stop := sync.OnceFunc(func() {
		_ = listener.Close()
		removeSocket(store)
		unlock()
	})
	t.Cleanup(stop)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			var request envelope
			if _ = json.NewDecoder(conn).Decode(&request); request.Op == release {
				stop()
				send(conn, frame{Done: true, Retry: true})
			} else {
				send(conn, frame{Done: true, Error: &failure{Text: "the running service does not know how to " + string(request.Op)}})
			}
		}
	}()
}

func TestRememberHasAnEarlierReleasesServiceStandAside(t *testing.T) {
	store := newBrain(t)
	serveAsAnEarlierRelease(t, store)
	require.NoError(t, Remember(t.Context(), store, memo.Note{Text: "Bakes"}))
	ledger, err := os.ReadFile(filepath.Join(store.Brain, "MEMORY.md"))
	require.NoError(t, err)
	assert.Contains(t, string(ledger), "- Bakes [agent]")
}

func TestSettleWaitsForAnEarlierReleasesService(t *testing.T) {
	store := newBrain(t)
	serveAsAnEarlierRelease(t, store)
	require.NoError(t, Settle(t.Context(), store, nil))

	require.NoError(t, os.Remove(filepath.Join(store.Brain, "MEMORY.md")))
	assert.ErrorIs(t, Settle(t.Context(), store, nil), context.DeadlineExceeded)
	assert.NoFileExists(t, filepath.Join(store.Brain, "MEMORY.md"), "only the holder of the lock writes")
}

func TestManyTouchedPathsBecomeTheWholeBrain(t *testing.T) {
	var touched Touched
	for i := range 3 * mostTouched {
		touched.Add(fmt.Sprint(i))
	}
	assert.Equal(t, map[string]bool{"": true}, touched.paths)
}

func TestAServiceThatCannotBeReachedIsAnError(t *testing.T) {
	defer func(previous time.Duration) { unreachableAfter = previous }(unreachableAfter)
	unreachableAfter = 0
	store := newBrain(t)
	require.NoError(t, store.Write(socketName, nil))
	unlock, err := store.TryLock()
	require.NoError(t, err)
	assert.ErrorIs(t, Do(t.Context(), store, Request{Op: Sync}, Observer{}), brain.ServiceFault)
	assert.ErrorContains(t, Leave(t.Context(), store, Observer{}), "cannot be reached from here")
	unlock()

	// The socket of a service that was killed does not make a command look like one.
	unlock, err = AwaitLock(t.Context(), store, nil)
	require.NoError(t, err)
	defer unlock()
	ctx, cancel := context.WithTimeout(t.Context(), 5*LockPoll)
	defer cancel()
	assert.ErrorIs(t, Do(ctx, store, Request{Op: Sync}, Observer{}), context.DeadlineExceeded)
}
