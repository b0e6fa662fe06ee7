package history

import (
	"os"
	"path/filepath"
	"time"

	"github.com/relic-sync/relic-sync/internal/store/state"
)

// MayHaveRejected is false if the rejection log has not grown since a time. It does not open the history.
func MayHaveRejected(store state.Store, since time.Time) bool {
	const coarsestFileClock = 2 * time.Second
	info, err := os.Stat(filepath.Join(store.Repository(), RejectionsRef))
	return err == nil && info.ModTime().After(since.Add(-coarsestFileClock))
}
