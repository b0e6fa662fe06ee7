package notebook

import (
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/require"
)

func TestAPollThatFoundNothingIsNoNews(t *testing.T) {
	store := state.Store{System: disk.OS, Path: t.TempDir()}
	n := Open(store, &event.Bus{})
	stored := func(noted state.RemoteNotes, save func()) state.RemoteNotes {
		n.Change(func(notes *state.Notes) bool {
			notes.Remotes["origin"] = noted
			return false
		})
		save()
		return store.Notes().Remotes["origin"]
	}
	first := state.RemoteNotes{LastSync: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	later := state.RemoteNotes{LastSync: first.LastSync.Add(time.Hour)}
	require.Equal(t, first, stored(first, n.SaveNews))
	require.Equal(t, first, stored(later, n.SaveNews))
	require.Equal(t, later, stored(later, n.Save))
}
