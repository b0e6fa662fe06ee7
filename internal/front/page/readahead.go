package page

import (
	"net/http"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/diary"
)

// indexPatience is how long a screen waits for the index before it says why.
const indexPatience = 250 * time.Millisecond

// readAhead does a brain's slow reading once, in the background. A screen that meets a failure again reports it.
type readAhead struct {
	begin   sync.Once
	running sync.WaitGroup
	indexed chan struct{}
	texts   diary.Texts
}

// isIndexed is false while a long history is read for the first time.
func (b *shownBrain) isIndexed() bool {
	b.ahead.begin.Do(func() {
		b.ahead.indexed = make(chan struct{})
		b.ahead.running.Go(func() {
			_, _, _ = b.chronicle.Sources()
			close(b.ahead.indexed)
			_, _ = b.Matches(app.Search{Texts: &b.ahead.texts})
		})
	})
	select {
	case <-b.ahead.indexed:
		return true
	case <-time.After(indexPatience):
		return false
	}
}

// sendWaiting has the browser ask again.
func sendWaiting(w http.ResponseWriter) {
	w.Header().Set("Refresh", "1")
	send(w, http.StatusAccepted, bare("Reading the history…", para("waiting", "A long one takes a few seconds, the first time only.")))
}
