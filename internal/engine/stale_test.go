package engine_test

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	nuts = "- Allergic to walnuts\n"
	bike = "- Cycles to the market\n"
	oboe = "- Plays the oboe on Sundays\n"
)

var filesThatAgentsThinkAbout = []string{memory, session, user, skill}

func requireOnce(t *testing.T, p *laptop, name string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		require.Equal(t, 1, strings.Count(p.read(name), line), "%q in %s:\n%s", line, name, p.read(name))
	}
}

func TestStaleBufferLosesNothingHoweverOftenItIsSaved(t *testing.T) {
	for _, name := range filesThatAgentsThinkAbout {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			a, b := l.pair()
			buffer, all := a.read(name), []string{nuts}
			b.append(name, nuts)
			converge(b, a)
			for n, line := range []string{bike, oboe, "A thought, in no list.\n"} {
				l.wait(7 * time.Hour)
				steady := fmt.Sprintf("- Batch %d is out of the oven\n", n)
				a.append(name, steady)
				a.sync()
				buffer += line
				a.write(name, buffer)
				converge(a.start(), b)
				all = append(all, steady, line)
				requireOnce(t, b, name, all...)
			}
			assert.Empty(t, b.rejected())
			assert.Len(t, b.files(), len(testBrain()))
		})
	}
}

func TestReachIsNotACountOfVersions(t *testing.T) {
	a := newLab(t).alone()
	buffers := a.files()
	for n := range 600 {
		for _, name := range filesThatAgentsThinkAbout {
			a.append(name, fmt.Sprintf("- Loaf %d is sold\n", n))
		}
		a.notice(filesThatAgentsThinkAbout...)
	}
	for _, name := range filesThatAgentsThinkAbout {
		a.write(name, buffers[name]+"- Loaf 600 is sold\n")
		a.sync()
		requireOnce(t, a, name, "Loaf 0 ", "Loaf 599 ", "Loaf 600 ")
	}
}

func TestWhatAWriteMeans(t *testing.T) {
	base := testBrain()[user]
	for title, c := range map[string]struct{ since, written, want string }{
		"only removes":                {nuts + bike, base + bike, base + bike},
		"steps back":                  {nuts, base, base},
		"rewords the last line":       {"- [ ] Order the flour\n", base + "- [x] Order the flour\n", base + "- [x] Order the flour\n"},
		"goes on typing it":           {"- Or\n", base + "- Order the flour\n", base + "- Order the flour\n"},
		"ticks the next of a series":  {"- [x] Sell loaf 1\n- [ ] Sell loaf 2\n", base + "- [x] Sell loaf 1\n- [x] Sell loaf 2\n", base + "- [x] Sell loaf 1\n- [x] Sell loaf 2\n"},
		"wraps the last lines anew":   {"Up before the lark,\nand in bed by eight.\n", base + "Up before the lark, and in bed by eight.\n", base + "Up before the lark, and in bed by eight.\n"},
		"shares a field":              {"## Van\nStatus: not started\n" + nuts, base + "## Oven\nStatus: not started\n" + oboe, base + "## Van\nStatus: not started\n" + nuts + "## Oven\nStatus: not started\n" + oboe},
		"gives a field another value": {"Mood: tired\n", base + "Mood: full of plans\n", base + "Mood: full of plans\n"},
		"retypes an open line":        {"Lives in Bergen", base + "Has moved south", base + "Has moved south"},
		"has a later line":            {nuts + bike, base + bike + oboe, base + bike + oboe},
		"lacks the last line":         {nuts, base + oboe, base + nuts + oboe},
		"edits an old line":           {nuts, strings.Replace(base, "Habits", "Ways", 1), strings.Replace(base, "Habits", "Ways", 1) + nuts},
		"is like one of those":        {nuts + bike, base + "- Allergic to peanuts\n", base + nuts + bike + "- Allergic to peanuts\n"},
		"is the next of a series":     {"- Wakes at five\n", base + "- Wakes at fifty\n", base + "- Wakes at five\n- Wakes at fifty\n"},
		"has other line endings":      {nuts, crlf(base + oboe), crlf(base + nuts + oboe)},
		"was read between two >>'s":   {nuts + bike, base + nuts + oboe, base + nuts + bike + oboe},
	} {
		t.Run(title, func(t *testing.T) {
			a := newLab(t).alone()
			a.append(user, c.since)
			a.sync()
			a.write(user, c.written)
			a.sync()
			assert.Equal(t, c.want, a.read(user))
			assert.Empty(t, a.rejected())
		})
	}
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestLineOfLongAgoMayBeReplaced(t *testing.T) {
	l := newLab(t)
	a := l.alone()
	a.append(user, nuts)
	a.sync()
	l.wait(25 * time.Hour)
	a.replace(user, nuts, oboe)
	a.sync()
	assert.Equal(t, testBrain()[user]+oboe, a.read(user))
}

func TestOldCommitThatJustArrivedIsWithinReach(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	b.append(user, nuts)
	b.sync()
	l.wait(72 * time.Hour)
	buffer := a.read(user)
	a.sync()
	a.write(user, buffer+oboe)
	a.sync()
	requireOnce(t, a, user, nuts, oboe)
}

func TestNewLineOfAScriptMayBeReplaced(t *testing.T) {
	const script = "SKILLS/bread/weigh.py"
	a := newLab(t).alone()
	for _, text := range []string{"import sys\n", "import sys\nprint(1)\n", "import sys\nsys.exit(2)\n"} {
		a.write(script, text)
		a.sync()
		require.Equal(t, text, a.read(script))
	}
}

func TestEntryLikeOneThatASyncBroughtIsKept(t *testing.T) {
	a, b := newLab(t).pair()
	buffer, theirs, ours := a.read(memory), entry("Meets Ann on Monday"), entry("Meets Bob on Monday")
	b.append(memory, theirs)
	converge(b, a)
	a.write(memory, buffer+ours)
	a.sync()
	requireOnce(t, a, memory, theirs, ours)
}

func TestWhatTheOwnerRemovedStaysRemoved(t *testing.T) {
	for _, name := range filesThatAgentsThinkAbout {
		for _, added := range []string{"", oboe} {
			for _, isElsewhere := range []bool{false, true} {
				t.Run(fmt.Sprint(name, len(added), isElsewhere), func(t *testing.T) {
					a, b := newLab(t).pair()
					a.append(name, nuts)
					converge(a, b)
					buffer, owner := a.read(name), a
					if isElsewhere {
						owner = b
					}
					require.NoError(t, owner.ownerWrites(name, testBrain()[name]))
					converge(b, a)
					a.write(name, buffer+added)
					converge(a, b)
					assert.NotContains(t, b.read(name), nuts)
					assert.Contains(t, b.read(name), added)
				})
			}
		}
	}
}

func TestWhatTheOwnerRemovedMayBeLearnedAnew(t *testing.T) {
	a := newLab(t).alone()
	require.NoError(t, a.ownerWrites(memory, strings.Replace(a.read(memory), entry("Likes rye"), "", 1)))
	a.append(memory, entry("Likes rye"))
	a.sync()
	requireOnce(t, a, memory, "Likes rye")
}

func TestFileThatTheOwnerRemovedDoesNotReturnWithACopy(t *testing.T) {
	a := newLab(t).alone()
	buffers := a.files()
	for _, name := range []string{session, skill} {
		require.NoError(t, a.ownerWrites(name, ""))
		a.write(name, buffers[name])
		a.sync()
		assert.NotContains(t, a.files(), name)
		for _, added := range []string{oboe, oboe + bike} {
			a.write(name, buffers[name]+added)
			a.sync()
			assert.Equal(t, added, a.read(name))
		}
	}
}

func TestBackupRollsNothingBack(t *testing.T) {
	const picture, script = "INBOX/loaf.png", "SKILLS/bread/weigh.py"
	for _, age := range []time.Duration{time.Second, 90 * 24 * time.Hour} {
		l := newLab(t)
		a := l.alone()
		a.write(picture, "PNG\x00one")
		a.write(script, "print(1)\n")
		a.sync()
		backup, taken := a.files(), l.now()
		l.wait(time.Second)
		for name := range backup {
			a.append(name, nuts)
		}
		backup[user] = a.read(user) // No commit has this version.
		a.append(user, oboe)
		a.sync()
		want := a.files()
		l.wait(age)
		for name, text := range backup {
			require.NoError(t, l.disk.Save(a.path(name), text))
			require.NoError(t, l.disk.SetModTime(a.path(name), taken))
		}
		a.sync()
		assert.Equal(t, want, a.files(), age)
		assert.Len(t, a.rejected(), len(backup))
	}
}

func TestWriteThatIsReplacedBeforeItsTurnIsKept(t *testing.T) {
	for how, see := range map[string]func(*laptop, string){
		"waiting":  func(a *laptop, name string) { a.notice(name) },
		"glimpsed": func(a *laptop, name string) { a.Glimpse([]string{name}) },
	} {
		for _, name := range filesThatAgentsThinkAbout {
			t.Run(how+" "+name, func(t *testing.T) {
				a := newLab(t).alone()
				buffer := a.read(name)
				held, err := a.disk.Hold(a.path(name))
				require.NoError(t, err)
				held.Append(nuts)
				if how == "glimpsed" {
					held.Close()
				}
				see(a, name)
				for _, line := range []string{bike, oboe} {
					require.NoError(t, a.disk.Save(a.path(name), buffer+line))
					see(a, name)
				}
				a.sync()
				requireOnce(t, a, name, nuts, bike, oboe)
			})
		}
	}
}

func TestFileThatCannotBeJudgedHoldsUpNoOther(t *testing.T) {
	a := newLab(t).alone()
	old := brain.BlobID([]byte(a.read(session))).String()
	a.append(session, nuts)
	a.append(memory, nuts)
	a.start().process.SetHook(func(op disktest.Op) error {
		if strings.HasSuffix(op.Path, old[2:]) {
			return syscall.EIO
		}
		return nil
	})
	a.sync()
	assert.Contains(t, a.committed(memory), nuts)
	assert.Equal(t, []string{session}, a.problems())

	a.process.SetHook(nil)
	runUntilQuiet(a, func() bool { return strings.Contains(a.committed(session), nuts) })
	assert.Empty(t, a.problems())
}

func TestLineMayBeChangedBack(t *testing.T) {
	a := newLab(t).alone()
	for _, text := range []string{strings.Replace(testBrain()[skill], "Rest", "Leave overnight", 1), testBrain()[skill] + "6. Cool\n"} {
		a.write(skill, text)
		a.sync()
		require.Equal(t, text, a.read(skill))
	}
}

func TestWhatASyncBroughtToASmallFileSurvives(t *testing.T) {
	const name = "INBOX/note.md"
	for _, first := range []string{"", "Likes rye", "Likes rye\n§\nOwns a van"} {
		a, b := newLab(t).pair()
		a.write(name, first)
		converge(a, b)
		b.append(name, "\n§\nAllergic to walnuts")
		converge(b, a)
		for _, text := range []string{"\n§\nPlays the oboe", "\n§\nPlays the oboe\n§\nCycles to the market"} {
			a.write(name, first+text)
			a.sync()
		}
		requireOnce(t, a, name, "walnuts", "oboe", "Cycles")
	}
}

func TestStaleTurnMayHaveTheSameAnswer(t *testing.T) {
	const answer = "**Moss**: yes, that is done\n"
	a := newLab(t).alone()
	buffer := a.read(session)
	a.append(session, "**Ida**: is the rye ordered?\n"+answer)
	a.sync()
	want := a.read(session) + "**Ida**: and the van's tax?\n" + answer
	a.write(session, buffer+"**Ida**: and the van's tax?\n"+answer)
	a.sync()
	assert.Equal(t, want, a.read(session))
}

func TestWritesGlimpsedDuringAMergeAreKept(t *testing.T) {
	a, b := newLab(t).pair()
	buffer := a.read(user)
	b.append(user, nuts)
	b.sync()
	lines := []string{bike, oboe}
	overwrite := func(step string, _, _ int) {
		for ; step == "writing files" && len(lines) > 0; lines = lines[1:] {
			a.write(user, buffer+lines[0])
			a.Glimpse([]string{user})
		}
	}
	require.NoError(t, a.Exchange(t.Context(), "hub", false, overwrite))
	converge(a, b)
	requireOnce(t, b, user, nuts, bike, oboe)
}

func TestReplacedWriteRemovesNothing(t *testing.T) {
	a := newLab(t).alone()
	a.append(user, nuts)
	a.sync()
	want := a.read(user) + oboe
	for _, text := range []string{testBrain()[user], want} {
		a.write(user, text)
		a.Glimpse([]string{user})
	}
	a.append(user, bike)
	a.sync()
	assert.Equal(t, want+bike, a.read(user))
	assert.Equal(t, user+": 2 lines added", a.message().Subject)
}

func TestWriteThatWaitsBehindAReplacedOneIsKept(t *testing.T) {
	a := newLab(t).alone()
	buffer := a.read(user)
	a.append(user, nuts)
	a.Glimpse([]string{user})
	a.write(user, buffer+bike)
	var once sync.Once
	a.Events.Subscribe(func(event.Event) { once.Do(func() { a.write(user, buffer+oboe) }) })
	a.sync()
	requireOnce(t, a, user, nuts, bike, oboe)
}

func TestOurOwnVersionTakesBackNoWriteThatItDisplaced(t *testing.T) {
	a, b := newLab(t).pair()
	buffer := a.read(skill)
	b.append(skill, nuts)
	b.sync()
	// A file that changes under the first try is swapped at the second, whatever it holds.
	tries := [][]string{{"6. Cool\n"}, {"6. Cool\n" + bike, "6. Cool\n" + oboe}}
	require.NoError(t, a.Exchange(t.Context(), "hub", false, func(step string, _, _ int) {
		if step == "writing files" && len(tries) > 0 {
			for _, added := range tries[0] {
				a.write(skill, buffer+added)
				a.Glimpse([]string{skill})
			}
			tries = tries[1:]
		}
	}))
	converge(a, b)
	requireOnce(t, b, skill, nuts, bike, oboe)
}

func TestLateWriteThatCannotBeJudgedIsNamed(t *testing.T) {
	a, b := newLab(t).pair()
	b.append(session, nuts)
	b.sync()
	merged := brain.BlobID([]byte(b.read(session))).String()
	isSwapped := false
	a.start().process.SetHook(func(op disktest.Op) error {
		if op.Kind == disktest.Exchange && !isSwapped {
			isSwapped = true
			a.append(session, bike)
		}
		if isSwapped && strings.HasSuffix(op.Path, merged[2:]) {
			return syscall.EIO
		}
		return nil
	})
	a.sync()
	assert.Equal(t, []string{session}, a.problems())

	a.process.SetHook(nil)
	runUntilQuiet(a, func() bool { return strings.Contains(a.read(session), bike) })
	requireOnce(t, a, session, nuts, bike)
	assert.Empty(t, a.problems())
}

func TestEditorThatFormatsAndStampsAStaleBufferLosesNothing(t *testing.T) {
	stamped := func(minute int, body string) string {
		return fmt.Sprintf("---\nmodified: 2030-01-02T08:0%d\n---\n", minute) + body
	}
	for _, name := range []string{memory, user, skill} {
		a, b := newLab(t).pair()
		buffer := testBrain()[name] + bike
		a.write(name, stamped(0, buffer))
		converge(a, b)
		b.write(name, stamped(1, buffer+nuts))
		converge(b, a)
		a.write(name, stamped(2, strings.ReplaceAll(buffer+oboe, "\n- ", "\n* ")))
		converge(a, b)
		requireOnce(t, b, name, nuts[1:], "*"+bike[1:], oboe[1:], "modified:", "08:02")
	}
}

func TestStampAloneShowsAStaleBufferOnce(t *testing.T) {
	stamped := func(minute int) string {
		return fmt.Sprintf("---\nmodified: 2030-01-02T08:0%d\n---\n", minute) + testBrain()[skill]
	}
	a, b := newLab(t).pair()
	a.write(skill, stamped(0))
	converge(a, b)
	b.append(skill, nuts)
	converge(b, a)
	a.write(skill, stamped(1))
	a.sync()
	assert.Equal(t, stamped(1)+nuts, a.read(skill))
	a.write(skill, stamped(2))
	a.sync()
	assert.Equal(t, stamped(2), a.read(skill))
}

func TestOtherBufferIsToldByItsOwnLines(t *testing.T) {
	const first, second = "- The first step is done\n", "- The next step is done\n"
	a := newLab(t).alone()
	buffer := a.read(skill)
	a.append(skill, nuts)
	a.sync()
	a.write(skill, buffer+oboe)
	a.sync()
	for _, text := range []string{buffer + first, buffer + oboe + second} {
		a.write(skill, text)
		a.Glimpse([]string{skill})
	}
	a.sync()
	requireOnce(t, a, skill, nuts, oboe, first, second)
}

func TestWriteThatIsJudgedOutOfTurnRemovesNothing(t *testing.T) {
	a, b := newLab(t).pair()
	buffer := a.read(skill) + "6. Cool\n"
	b.append(skill, nuts)
	b.sync()
	const slice = "- Slices it thinly\n"
	tries := [][]string{{buffer}, {slice + buffer + bike, slice + oboe + buffer}}
	require.NoError(t, a.Exchange(t.Context(), "hub", false, func(step string, _, _ int) {
		if step == "writing files" && len(tries) > 0 {
			for _, text := range tries[0] {
				a.write(skill, text)
				a.Glimpse([]string{skill})
			}
			tries = tries[1:]
		}
	}))
	converge(a, b)
	requireOnce(t, b, skill, nuts, slice, bike, oboe)
}
