// Package fault keeps a panic in the work for one brain from ending the process, which may serve many.
package fault

import (
	"context"
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Bug is a panic, as an error.
type Bug struct{ cause, where string }

func (b *Bug) Error() string {
	return fmt.Sprintf("it met a bug, which is worth reporting: %s (in %s)", b.cause, b.where)
}

// Catch returns work's error, or a *Bug if it panics.
func Catch(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Bug:
			err = cause
		default:
			err = &Bug{fmt.Sprint(cause), origin()}
		}
	}()
	return work()
}

// origin names the innermost calls of the panic that is being recovered.
func origin() string {
	const ownCalls, named = 3, 4
	var calls [16]uintptr
	frames := runtime.CallersFrames(calls[:runtime.Callers(ownCalls, calls[:])])
	var places []string
	for more := true; more && len(places) < named; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			places = append(places, fmt.Sprintf("%s:%d", path.Base(frame.Function), frame.Line))
		}
	}
	return strings.Join(places, ", ")
}

// Group is a sync.WaitGroup whose goroutines hand a panic to the one that waits.
type Group struct {
	running sync.WaitGroup
	bug     atomic.Pointer[error]
}

// Go runs work in a goroutine.
func (g *Group) Go(work func()) {
	g.running.Go(func() {
		if err := Catch(func() error { work(); return nil }); err != nil {
			g.bug.CompareAndSwap(nil, &err)
		}
	})
}

// Wait returns when all have ended, or panics then if one did.
func (g *Group) Wait() {
	g.running.Wait()
	if bug := g.bug.Load(); bug != nil {
		panic(*bug)
	}
}

// Spread has this many goroutines share the calls of work for 0 up to count, and returns the first error or *Bug.
func Spread(ctx context.Context, goroutines, count int, work func(ctx context.Context, i int) error) error {
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range goroutines {
		group.Go(func() error {
			return Catch(func() (err error) {
				for i := next.Add(1) - 1; err == nil && i < int64(count); i = next.Add(1) - 1 {
					err = work(ctx, int(i))
				}
				return err
			})
		})
	}
	return group.Wait()
}
