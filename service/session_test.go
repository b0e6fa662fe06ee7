package service

import (
	"io/fs"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

func TestAFailureThatNamesAnotherFileEachTimeIsToldOnce(t *testing.T) {
	events, told := &event.Bus{}, 0
	events.Subscribe(func(event.Event) { told++ })
	failure := repeatedFailure{events: events}
	for _, name := range []string{"a.tmp", "b.tmp"} {
		failure.note(brain.NewProblem(brain.DiskFull, "", name+": no space", "free some"))
	}
	for _, name := range []string{"a.tmp", "b.tmp"} {
		failure.note(&fs.PathError{Op: "write", Path: name, Err: syscall.EIO})
	}
	assert.Equal(t, 2, told)
	assert.True(t, failure.note(nil))
}

func TestTheLockIsKeptWhileWorkIsStuck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, locked := make(chan struct{}), true
		ending{stuck: stuck}.release(func() { locked = false })
		synctest.Wait()
		assert.True(t, locked)
		close(stuck)
		synctest.Wait()
		assert.False(t, locked)
	})
}
