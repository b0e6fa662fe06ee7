// Package deadline bounds work that cannot be interrupted, as a call to a lost disk cannot.
package deadline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/relic-sync/relic-sync/internal/platform/fault"
)

// ErrLate matches the error for work that was left behind.
var ErrLate = errors.New("it had no answer")

// Within leaves behind work that takes too long, and turns its panic into an error.
func Within[T any](ctx context.Context, limit time.Duration, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var result outcome
		result.err = fault.Catch(func() (err error) {
			result.value, err = work()
			return err
		})
		done <- result
	}()
	var nothing T
	select {
	case result := <-done:
		return result.value, result.err
	case <-time.After(limit):
		return nothing, fmt.Errorf("%w after %v", ErrLate, limit)
	case <-ctx.Done():
		return nothing, ctx.Err()
	}
}
