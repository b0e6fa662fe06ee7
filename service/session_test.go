package service

import (
	"io/fs"
	"syscall"
	"testing"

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
