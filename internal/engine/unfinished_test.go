package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// overwriteTailFirst calls between when the first half is written.
func overwriteTailFirst(p *laptop, name, text string, between func()) {
	end := len(p.read(name))
	file, err := p.disk.Hold(p.path(name))
	require.NoError(p.t, err)
	defer file.Close()
	file.WriteAt(text[end:], end)
	between()
	file.WriteAt(text[:end], 0)
}

func withEarlyLine(name string) string {
	return strings.Replace(testBrain()[name], "\n\n", "\n\n"+nuts, 1)
}

func TestTornFileIsNotCommittedWhileItsWriterIsAtIt(t *testing.T) {
	for _, name := range []string{memory, user, skill} {
		a := newLab(t).alone()
		head := a.head()
		overwriteTailFirst(a, name, withEarlyLine(name), func() {
			for range 30 {
				a.notice(name)
				a.wait(100 * time.Millisecond)
			}
			a.sync()
			assert.Equal(t, head, a.head(), name)
		})
		a.notice(name)
		assert.Equal(t, withEarlyLine(name), a.committed(name))
		assert.Empty(t, a.rejected())
	}
}

func TestFinishedWriteWinsWhereOpenFilesAreHidden(t *testing.T) {
	for _, name := range []string{memory, user, skill} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			a, b := l.laptop("a", disktest.MacOS, testBrain()).join(hub), l.laptop("b", disktest.Linux, nil).join(hub)
			overwriteTailFirst(a, name, withEarlyLine(name), func() {
				converge(a, b)
				b.append(name, oboe)
				b.sync()
			})
			converge(a, b)
			assert.Equal(t, withEarlyLine(name)+oboe, strings.Replace(b.read(name), "Entries: 5", "Entries: 3", 1))
			assert.Empty(t, a.rejected())
			assert.Empty(t, b.rejected())
		})
	}
}

func TestEditOfTheSameLengthTakesBackNoAppend(t *testing.T) {
	for _, edit := range [][2]string{{"nine", "five"}, {"sacks\n", "sacks "}, {"**Ida**: ok", "**Ida**: no"}} {
		a := newLab(t).alone()
		for _, line := range []string{"**Ida**: ok\n", "**Moss**: more?\n**Ida**: ok\n"} {
			a.append(session, line)
			a.sync()
		}
		want := a.read(session)
		a.replace(session, edit[0], edit[1])
		a.sync()
		assert.True(t, strings.HasPrefix(a.read(session), want), "%q left:\n%s", edit, a.read(session))
		requireOnce(t, a, session, "more?")
	}
}

func TestLogThatIsKeptOpenIsCommittedAndMerged(t *testing.T) {
	a, b := newLab(t).pair()
	held, err := a.disk.Hold(a.path(session))
	require.NoError(t, err)
	held.Append(bike)
	a.notice(session)
	assert.Equal(t, time.Second, runUntilQuiet(a, func() bool { return strings.Contains(a.committed(session), bike) }))

	b.append(session, nuts)
	b.sync()
	held.Append(oboe)
	a.notice(session)
	require.NoError(t, a.Exchange(t.Context(), "hub", false, nil))
	assert.Contains(t, a.read(session), nuts)
	runUntilQuiet(a, func() bool { return strings.Contains(a.read(session), oboe) })
	requireOnce(t, a, session, bike, nuts, oboe)
}

func TestOnlyWholeLinesOfAStreamAreCommittedUntilItRests(t *testing.T) {
	a := newLab(t).alone()
	whole := a.read(session) + "**Ida**: and rye?\n"
	a.append(session, "**Ida**: and rye?\n**Moss**: tw")
	for range 5 {
		a.notice(session)
		assert.Equal(t, whole, a.committed(session))
		a.wait(500 * time.Millisecond)
		a.append(session, "o")
	}
	a.notice(session)
	assert.Equal(t, time.Second, runUntilQuiet(a, func() bool { return a.committed(session) == a.read(session) }))
}

func TestMergeCutsNoLineThatIsBeingWritten(t *testing.T) {
	for _, name := range filesThatAgentsThinkAbout {
		for _, theirs := range [][]string{{nuts, "", ""}, {"- Aller", "gic to ", "walnuts\n"}} {
			a, b := newLab(t).pair()
			for i, piece := range []string{"- Plays the", " oboe on", " Sundays\n"} {
				a.append(name, piece)
				b.append(name, theirs[i])
				a.wait(time.Second)
				converge(a, b)
			}
			added := strings.TrimPrefix(strings.Replace(b.read(name), "Entries: 5", "Entries: 3", 1), testBrain()[name])
			assert.Contains(t, []string{oboe + nuts, nuts + oboe}, added, name)
			assert.Empty(t, append(a.rejected(), b.rejected()...), name)
		}
	}
}

func TestAppendIsNotGluedToAnotherLaptopsHalfLine(t *testing.T) {
	a, b := newLab(t).pair()
	a.append(session, "**Moss**: let me")
	converge(a, b)
	b.append(session, "hello\n")
	a.append(session, " count\n")
	converge(a, b)
	assert.Equal(t, testBrain()[session]+"**Moss**: let me count\nhello\n", b.read(session))
}

func TestTokenStreamedAcrossAMergeIsHeld(t *testing.T) {
	for cut := range len(token) / 4 {
		a, b := newLab(t).pair()
		for _, piece := range []string{"**Moss**: it is " + token[:cut], token[cut:20], token[20:] + "\n"} {
			a.append(session, piece)
			a.sync()
			a.wait(time.Second)
			b.append(session, "**Ida**: go on\n")
			b.sync()
			a.sync()
		}
		b.sync()
		assert.NotContains(t, b.read(session), token[10:20], cut)
		assert.Contains(t, a.read(session), token, cut)
	}
}

func TestStaleWriteCutsNoLineThatIsBeingWritten(t *testing.T) {
	const mat = "under the mat that is by the back door"
	for name, key := range map[string]string{memory: mat, session: mat, user: token, skill: token} {
		a, b := newLab(t).pair()
		buffer := a.read(name)
		a.append(name, "- The key is "+key[:30])
		a.sync()
		a.write(name, buffer+oboe)
		a.sync()
		b.sync()
		assert.NotContains(t, b.read(name), token[:8], name)
		a.append(name, key[30:]+"\n")
		a.sync()
		requireOnce(t, a, name, oboe, "- The key is "+key+"\n")
	}
}

func TestStaleBufferSavedWordByWordIsOneLine(t *testing.T) {
	for _, name := range []string{session, user} {
		a, b := newLab(t).pair()
		buffer := a.read(name)
		b.append(name, nuts)
		converge(b, a)
		want := a.read(name) + "The key is " + token + "\n"
		for _, piece := range []string{"The ", "key is ", token[:37], token[37:] + "\n"} {
			buffer += piece
			a.write(name, buffer)
			a.sync()
			b.sync()
			require.NotContains(t, b.read(name), token[:8], name)
		}
		assert.Equal(t, want, a.read(name))
	}
}

func TestMergeCutsNoLineOfANewLog(t *testing.T) {
	const name = "SESSIONS/2026-06/new.md"
	a, b := newLab(t).pair()
	a.write(name, "**Moss**: this is ")
	converge(a, b)
	b.append(name, "**Ida**: hello\n")
	converge(b, a)
	a.append(name, "**very** good\n")
	converge(a, b)
	assert.Equal(t, "**Moss**: this is **very** good\n**Ida**: hello\n", b.read(name))
}

func TestFileThatIsRewrittenWithoutEndHoldsUpNoRound(t *testing.T) {
	a := newLab(t).alone()
	for n := range 100 {
		a.write(skill, fmt.Sprintf("draft %d\n", n))
		a.Glimpse([]string{skill})
	}
	a.sync()
	assert.Equal(t, "draft 99\n", a.committed(skill))
	a.view(func(view *history.View) {
		for n := range 100 {
			_, err := view.Repo.BlobSize(brain.BlobID(fmt.Appendf(nil, "draft %d\n", n)))
			require.NoError(t, err, "draft %d is not kept", n)
		}
		all, err := view.Repo.Compare(view.Head, brain.ID{})
		require.NoError(t, err)
		assert.Less(t, len(all.Ours), 20)
	})
}

func TestFinishedWriteDoesNotWaitForTheNextWriter(t *testing.T) {
	a := newLab(t).alone()
	a.append(memory, nuts)
	a.Glimpse([]string{memory})
	_, err := a.disk.Hold(a.path(memory))
	require.NoError(t, err)
	a.notice(memory)
	assert.Contains(t, a.committed(memory), nuts)
}

func TestAppendIsNoFragmentOfAWriteOfTheSameSize(t *testing.T) {
	const rye, oat = "- Grinds rye on Fridays\n", "- Sells oats on Mondays\n"
	a := newLab(t).alone()
	next := strings.Replace(a.read(user), "## Habits\n\n", "## Habits\n\n"+oat, 1)
	a.append(user, rye)
	file, err := a.disk.Hold(a.path(user))
	require.NoError(t, err)
	a.notice(user)
	file.WriteAt(next, 0)
	file.Close()
	a.sync()
	requireOnce(t, a, user, rye, oat)
}

func TestBoldWordIsNotCutFromItsEnd(t *testing.T) {
	a, b := newLab(t).pair()
	a.append(session, "**Moss")
	a.wait(time.Second)
	converge(a, b)
	b.append(session, nuts)
	converge(b, a)
	a.append(session, "**: yes\n")
	converge(a, b)
	requireOnce(t, b, session, "**Moss**: yes\n", nuts)
}

func TestTwoEditsThatKeepTheSizeAreNoTornWrite(t *testing.T) {
	a := newLab(t).alone()
	for _, text := range []string{"one\ntwo\nsix\nten\n", "one\nten\nsix\nten\n", "one\nnil\nsix\nten\n"} {
		a.write("PROJECTS/table.txt", text)
		a.sync()
		assert.Equal(t, text, a.committed("PROJECTS/table.txt"))
		assert.Empty(t, a.message().Finished)
	}
}
