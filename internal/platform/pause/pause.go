// Package pause is a sleep that a context can end.
package pause

import (
	"context"
	"time"
)

// For waits, or returns ctx's error.
func For(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
