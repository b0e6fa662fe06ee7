package engine_test

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (p *laptop) troubles() (all string) {
	for _, problem := range p.Notebook.Notes().Problems {
		all += problem.Path + ": " + problem.Message + "\n"
	}
	return all
}

// A flush of the drive's cache takes about 20 ms on a Mac.
func TestACommitFlushesEachDriveOnce(t *testing.T) {
	for drives := 1; drives <= 2; drives++ {
		l := newLab(t)
		a := l.laptop("a", disktest.MacOS, nil)
		if drives == 2 {
			require.NoError(t, l.disk.Mount(a.path(""), disktest.MacOS))
		}
		for name, text := range testBrain() {
			a.write(name, text)
		}
		a.join(hub)
		for _, text := range []string{"Likes figs", "Likes dates"} {
			before, _ := a.process.Flushes()
			a.append(memory, entry(text))
			require.NoError(t, a.Capture(nil))
			after, cached := a.process.Flushes()
			assert.Equal(t, drives, after-before)
			assert.Empty(t, cached)
			assert.Contains(t, a.committed(memory), text)
		}
		a.sync()
		_, cached := a.process.Flushes()
		assert.NotContains(t, cached, "/net", "a push is durable, and only its tracking ref need not be")
	}
}

func TestANameThatADriverRefusesIsReported(t *testing.T) {
	for _, answer := range []error{syscall.ENOENT, syscall.EINVAL} {
		a, b := newLab(t).pair()
		b.process.SetHook(func(op disktest.Op) error {
			if op.Writes() && strings.Contains(op.Path+op.To, ":") {
				return answer
			}
			return nil
		})
		for _, name := range []string{"PROJECTS/10:30.md", "PROJECTS/a:b/plan.md", "PROJECTS/plain.md"} {
			a.write(name, "text of "+name+"\n")
		}
		a.sync()
		b.sync()
		assert.Contains(t, b.troubles(), "PROJECTS/10:30.md: this disk cannot hold that name")
		assert.Contains(t, b.troubles(), "PROJECTS/a:b/plan.md: this disk cannot hold that name")
		assert.NotEmpty(t, b.read("PROJECTS/plain.md"))
		b.sync()
		assert.NotEmpty(t, b.committed("PROJECTS/10:30.md"))
	}
}

func TestAFileThatAnotherProgramHoldsIsReadAgain(t *testing.T) {
	a := newLab(t).alone()
	a.append(memory, entry("Likes figs"))
	a.process.SetHook(func(op disktest.Op) error {
		if op.Kind == disktest.Open && op.Path == a.path(memory) {
			return disk.ErrBusy
		}
		return nil
	})
	a.notice(memory)
	assert.Contains(t, a.troubles(), "another program has it open")
	require.False(t, a.NextDue().IsZero())

	a.process.SetHook(nil)
	for range 2 {
		a.wait(5 * time.Second)
		a.notice()
	}
	assert.Contains(t, a.committed(memory), "Likes figs")
	assert.Empty(t, a.troubles())
}
