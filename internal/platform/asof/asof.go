// Package asof says how old an answer may be, so that the brains which share a remote can share one request to it.
package asof

import (
	"context"
	"time"
)

type key struct{}

// With returns a context in which an answer will do if it was asked for after since.
func With(ctx context.Context, since time.Time) context.Context {
	return context.WithValue(ctx, key{}, since)
}

// From returns the time given to With. If it is zero, only a new answer will do.
func From(ctx context.Context) time.Time {
	since, _ := ctx.Value(key{}).(time.Time)
	return since
}
