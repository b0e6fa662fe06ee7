package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine"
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
		"an addition":            {memory, testBrain()[memory] + entry("new"), 0},
		"an edit":                {skill, strings.Replace(testBrain()[skill], "Bread", "Loaves", 1), 0},
		"a new ending":           {skill, strings.Replace(testBrain()[skill], "Bake", "Fry", 1), 0},
		"most of a rewrite":      {skill, "# Loaves\n\n1. Mix\n2. Rest\n3. Fold\n", 250 * time.Millisecond},
		"the start of a rewrite": {skill, "# Bread\n", 250 * time.Millisecond},
		"a new file":             {"INBOX/new.md", "new\n", 250 * time.Millisecond},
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

func TestAnEditRestsUnlessItsFileIsKnownToBeClosed(t *testing.T) {
	edited := strings.Replace(testBrain()[skill], "Bread", "Loaves", 1)
	t.Run("the OS cannot say", func(t *testing.T) {
		a := newLab(t).laptop("a", disktest.MacOS, testBrain())
		require.NoError(t, a.Init(t.Context(), engine.Setup{}, nil))
		a.write(skill, edited)
		a.notice(skill)
		assert.Equal(t, 250*time.Millisecond, runUntilQuiet(a, func() bool { return a.committed(skill) == edited }))
	})
	t.Run("it is open", func(t *testing.T) {
		a := newLab(t).alone()
		a.write(skill, edited)
		held, err := a.disk.Hold(a.path(skill))
		require.NoError(t, err)
		a.notice(skill)
		assert.NotEqual(t, edited, a.committed(skill))
		held.Close()
		assert.Equal(t, time.Millisecond, runUntilQuiet(a, func() bool { return a.committed(skill) == edited }), "closing is no event")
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

func TestAppendsToASpoiledFileAreKept(t *testing.T) {
	for title, c := range map[string]struct{ path, spoiled string }{
		"edited ledger": {memory, strings.Replace(testBrain()[memory], "rye", "spelt", 1)},
		"wiped ledger":  {memory, ""},
		"edited log":    {session, strings.Replace(testBrain()[session], "how much", "what", 1)},
	} {
		t.Run(title, func(t *testing.T) {
			a := newLab(t).alone()
			a.write(c.path, c.spoiled)
			a.notice(c.path)
			appended := ""
			for n := range 30 {
				a.wait(100 * time.Millisecond)
				appended += entry(fmt.Sprint("meanwhile ", n))
				a.append(c.path, entry(fmt.Sprint("meanwhile ", n)))
				a.notice(c.path)
			}
			runUntilQuiet(a, func() bool { return len(a.rejected()) > 0 })
			want := strings.Replace(testBrain()[c.path], "Entries: 3", "Entries: 33", 1) + appended
			assert.Equal(t, want, a.read(c.path))
			assert.Len(t, a.files(), len(testBrain()))
		})
	}
}

func TestSlowIllegalRewriteIsPutBackWhole(t *testing.T) {
	edited := strings.Replace(testBrain()[session], "Flour", "Meal", 1)
	for cut := 0; cut < len(edited)-20; cut += 5 {
		a := newLab(t).alone()
		for _, text := range []string{edited[:cut], edited} {
			a.write(session, text)
			a.notice(session)
		}
		runUntilQuiet(a, func() bool { return len(a.rejected()) > 0 })
		assert.Equal(t, testBrain(), a.files(), "paused after %d bytes", cut)
	}
}

func TestSaveThatASwapOvertookLosesNothing(t *testing.T) {
	for _, name := range []string{memory, session, skill, soul} {
		t.Run(name, func(t *testing.T) {
			a, b := newLab(t).pair()
			a.append(name, entry("note 0 of a"))
			converge(a, b)
			read := a.read(name)
			for _, text := range []string{"note 1 of b", "note 2 of b"} {
				b.append(name, entry(text))
				b.sync()
				a.sync()
			}
			require.NoError(t, a.disk.Save(a.path(name), read+entry("note 1 of a")))
			a.notice(name)
			for _, text := range []string{"note 1 of a", "note 1 of b", "note 2 of b"} {
				assert.Equal(t, 1, strings.Count(a.read(name), text), text)
			}
			assert.Empty(t, a.rejected())
		})
	}
}

func TestSecondBadWriteIsNotTakenForAnAdditionToTheFirst(t *testing.T) {
	a := newLab(t).alone()
	whole := testBrain()[memory]
	for _, text := range []string{
		"", whole[:30], strings.Replace(whole, entry("Likes rye"), "", 1), strings.Replace(whole, "Likes rye", "Likes ryes", 1),
		"wiped\n", "wiped\nagain\n",
	} {
		a.write(memory, text)
		a.sync()
		assert.Equal(t, whole, a.read(memory))
	}
	assert.Len(t, a.rejected(), 6)
}

func TestNothingIsPutBackUnderALongRemoval(t *testing.T) {
	const other = "SESSIONS/2026-06/2026-06-02.md"
	a := newLab(t).alone()
	a.write(other, "# Yeast\n")
	a.sync()
	want := a.files()
	for _, name := range []string{session, other} {
		a.remove(name)
		a.notice(name)
		a.wait(500 * time.Millisecond)
	}
	a.notice()
	assert.Empty(t, a.read(session))
	a.wait(250 * time.Millisecond)
	a.notice()
	assert.Equal(t, want, a.files())
}
