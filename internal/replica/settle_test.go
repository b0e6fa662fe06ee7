package replica_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runUntilQuiet plays the service's timer, and returns how long it took.
func runUntilQuiet(p *laptop, done func() bool) time.Duration {
	start := p.now()
	for !done() {
		due := p.NextDue()
		require.False(p.t, due.IsZero(), "nothing is due, but the work is not done")
		require.Less(p.t, due.Sub(start), time.Minute)
		p.wait(due.Sub(p.now()))
		p.notice()
	}
	return p.now().Sub(start)
}

func TestHowLongAWriteMustRest(t *testing.T) {
	for name, c := range map[string]struct {
		path, text string
		rest       time.Duration
	}{
		"an addition": {memory, testBrain()[memory] + entry("new"), 0},
		"an edit":     {skill, "# Bread\n", 250 * time.Millisecond},
		"a new file":  {"INBOX/new.md", "new\n", 250 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			a := newLab(t).alone()
			a.write(c.path, c.text)
			a.notice(c.path)
			assert.Equal(t, c.rest, runUntilQuiet(a, func() bool { return a.committed(c.path) == c.text }))
			assert.True(t, a.NextDue().IsZero(), "an idle replica has a timer running")
		})
	}
	t.Run("a violation", func(t *testing.T) {
		a := newLab(t).alone()
		a.write(session, "gone\n")
		a.notice(session)
		assert.Equal(t, 750*time.Millisecond, runUntilQuiet(a, func() bool { return a.read(session) == testBrain()[session] }))
	})
}

func TestEditsThatNeverStopAreStillCommitted(t *testing.T) {
	a := newLab(t).alone()
	for n := range 15 {
		a.write(skill, fmt.Sprintf("draft %d\n", n))
		a.notice(skill)
		a.wait(100 * time.Millisecond)
	}
	assert.Contains(t, a.committed(skill), "draft")
}

func TestSlowEditorIsNotRejected(t *testing.T) {
	a := newLab(t).alone()
	grown := testBrain()[memory] + entry("new")
	a.write(memory, grown[:20])
	a.notice(memory)
	a.wait(700 * time.Millisecond)
	a.notice()
	a.write(memory, grown)
	a.notice(memory)
	assert.Equal(t, grown, a.committed(memory))
	assert.Empty(t, a.rejected())
}

func TestEditorTooSlowForTheGuardDoublesNothing(t *testing.T) {
	a := newLab(t).alone()
	grown := testBrain()[session] + "**Ida**: thanks\n"
	a.write(session, "")
	held, err := a.disk.Hold(a.path(session))
	require.NoError(t, err)
	a.sync()
	for _, part := range []string{grown[:12], grown[12:]} {
		held.Append(part)
		a.sync()
	}
	assert.Equal(t, grown, a.read(session))
}

func TestGoodWriteDoesNotWaitForABadOne(t *testing.T) {
	a := newLab(t).alone()
	a.remove(archive)
	a.append(memory, entry("new"))
	a.notice(archive, memory)
	assert.Contains(t, a.committed(memory), "new")
	assert.Empty(t, a.read(archive))
}

func TestEndsOfAMoveAreCommittedTogether(t *testing.T) {
	a := newLab(t).alone()
	require.NoError(t, a.disk.Rename(a.path("SKILLS/bread"), a.path("SKILLS/loaf")))
	a.notice("SKILLS/bread", "SKILLS/loaf")
	runUntilQuiet(a, func() bool { return a.committed("SKILLS/loaf/README.md") != "" })
	assert.Empty(t, a.committed(skill))
	assert.Equal(t, skill+": moved to SKILLS/loaf/README.md", a.message().Subject)
	assert.Empty(t, a.rejected())
}

func TestConsolidationWaitsForItsArchive(t *testing.T) {
	a := newLab(t).alone()
	compact := "# Memory\n\n## Preferences\n\n" + entry("Has tastes")
	// Overwriting an archive is a violation, so the copy that excuses the ledger is made only after 750 ms.
	a.write(archive, testBrain()[memory])
	a.write(memory, compact)
	a.notice(archive, memory)
	runUntilQuiet(a, func() bool { return a.read(archive) == testBrain()[archive] })
	assert.Equal(t, compact, a.read(memory))
	assert.Equal(t, compact, a.committed(memory))
}

func TestMergeLeavesAnUnfinishedWriteAlone(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	b.append(memory, entry("from b"))
	b.sync()
	grown := testBrain()[memory] + entry("from a")
	a.write(memory, grown[:20])
	a.notice(memory)
	require.NoError(t, a.Exchange(t.Context(), "hub", false, nil))
	require.Equal(t, grown[:20], a.read(memory))
	a.write(memory, grown)
	a.notice(memory)
	assert.Contains(t, a.read(memory), "from a")
	assert.Contains(t, a.read(memory), "from b")
	assert.Empty(t, a.rejected())
}
