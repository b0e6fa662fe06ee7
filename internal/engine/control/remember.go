package control

import (
	"context"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/memo"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Remember has the one writer add the note. An earlier release's service is asked to stand aside meanwhile.
func Remember(ctx context.Context, store state.Store, note memo.Note) error {
	request := Request{Op: remember, Note: note}
	err := Do(ctx, store, request, Observer{})
	if err == nil || !strings.HasPrefix(err.Error(), unknownOp) {
		return err
	}
	return alone(ctx, store, release, Observer{}, func() error { return doHere(ctx, store, request, Observer{}) })
}
