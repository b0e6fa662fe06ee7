package replica

import (
	"context"
	"time"

	"github.com/relic-sync/relic-sync/internal/platform/pause"
)

// AwaitVerdicts goes on with the writes that Notice left waiting, each when it is due, so that none is cut short.
// It returns when none waits, or none that is about to be refused, or when the next is due after ctx ends.
func (r *Replica) AwaitVerdicts(ctx context.Context, onlyRefused bool) (waited bool, err error) {
	for ; err == nil; waited = true {
		next := r.NextVerdict(onlyRefused)
		if end, ends := ctx.Deadline(); next.IsZero() || ends && next.After(end) || pause.For(ctx, next.Sub(r.Now())) != nil {
			return waited, nil
		}
		err = r.Notice(nil)
	}
	return waited, err
}

// NextVerdict is when the first such write is due, or zero.
func (r *Replica) NextVerdict(onlyRefused bool) time.Time {
	r.turn.Lock()
	defer r.turn.Unlock()
	return r.writer.intake.NextVerdict(onlyRefused)
}
