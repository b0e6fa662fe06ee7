package engine_test

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryLaptopMakesTheSameRepair(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	b.skew = 5 * time.Hour
	bad := l.clone(hub).push("Tidy up", map[string]string{archive: "", "INBOX/new.md": "new\n"})
	other := l.fork(t)
	a.sync()
	twin := other.reopen("b")
	twin.sync()
	assert.Equal(t, a.head(), twin.head())
	assert.Equal(t, bad, a.message().Repairs)
	assert.Equal(t, testBrain()[archive], a.read(archive))
	assert.Equal(t, "new\n", a.read("INBOX/new.md"))
	b.sync()
	assert.Equal(t, a.head(), b.head())
	require.Len(t, b.rejected(), 1)
	assert.Equal(t, "hub", b.rejected()[0].Remote)
	assert.Empty(t, l.laptop("c", disktest.Linux, nil).join(hub).rejected(), "an old repair is no news to a new laptop")
}

func TestBadCommitsInARowEndAtTheStateBeforeThem(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	c := l.clone(hub)
	c.push("Rename", map[string]string{soul: strings.Replace(testBrain()[soul], "Moss", "Flint", 1), session: "tampered\n"})
	c.push("Rename again", map[string]string{soul: strings.Replace(testBrain()[soul], "Moss", "Slate", 1), session: "tampered\nand more\n"})
	a.sync()
	assert.Equal(t, testBrain()[soul], a.read(soul))
	assert.Equal(t, testBrain()[session]+"and more\n", a.read(session))
}

func TestRulesChangeOnlyByTheOwner(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	rules := a.committed(brain.RulesPath)
	generic, err := profile.Named(profile.Generic)
	require.NoError(t, err)
	c := l.clone(hub)
	c.push("Loosen", map[string]string{brain.RulesPath: string(generic.Encode())})
	c.push("Use it", map[string]string{session: "rewritten\n"})
	a.sync()
	assert.Equal(t, rules, a.committed(brain.RulesPath))
	assert.Equal(t, testBrain(), a.files())
}

func TestCommitUnderNewerRulesIsNotRepaired(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	l.clone(hub).push("Something new\n\nRelic-Rules: 99", map[string]string{skill: ""})
	a.sync()
	assert.Empty(t, a.read(skill))
	assert.Equal(t, 99, a.Notebook.Notes().NewerRules)
}

func TestHistoryFromBeforeTheGuardIsTakenAsItIs(t *testing.T) {
	l := newLab(t)
	c := l.clone(hub)
	c.push("My brain", testBrain())
	c.push("Drop an old skill", map[string]string{skill: ""})
	a := l.laptop("a", disktest.Linux, nil).join(hub)
	assert.Empty(t, a.read(skill))
	assert.Empty(t, a.rejected())
	assert.Contains(t, a.committed(brain.RulesPath), "relic")

	c.pull().push("Drop the archive", map[string]string{archive: ""})
	a.sync()
	assert.Equal(t, testBrain()[archive], a.read(archive))
}

func TestWhatNoBrainCanHoldIsTakenOut(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	l.clone(hub).push("Odd files", map[string]string{
		".relic-sync/marker": "other", "INBOX/.relic-sync/marker": "other", "INBOX/fine.md": "fine\n",
	})
	a.sync()
	assert.Equal(t, "fine\n", a.read("INBOX/fine.md"))
	assert.Empty(t, a.read("INBOX/.relic-sync/marker"))
	assert.Empty(t, a.committed(".relic-sync/marker"))
	assert.Len(t, a.rejected(), 2)
	assert.Empty(t, a.problems())
}

func TestFailedPushIsMadeUpForWithNoNewEdit(t *testing.T) {
	a, b := newLab(t).pair()
	a.append(memory, entry("offline"))
	a.process.SetHook(func(op disktest.Op) error {
		if op.Writes() && brain.Within(op.Path, hub) {
			return syscall.EROFS
		}
		return nil
	})
	require.Error(t, a.trySync())
	assert.NotEmpty(t, a.Notebook.Notes().Remotes["hub"].Error)
	a.process.SetHook(nil)
	require.NoError(t, a.Exchange(t.Context(), "hub", remotes.Send, nil))
	b.sync()
	assert.Contains(t, b.read(memory), "offline")
	assert.Empty(t, a.Notebook.Notes().Remotes["hub"].Error)
}

func TestSyncPassesOnWhatOneRemoteBrings(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	c := l.laptop("c", disktest.Linux, nil)
	a.join("/net/stick.git")
	c.join("/net/stick.git")
	b.append(memory, entry("from b"))
	b.sync()
	require.NoError(t, a.Sync(t.Context(), nil))
	c.sync()
	assert.Contains(t, c.read(memory), "from b")
}

func TestJoiningAnotherSoul(t *testing.T) {
	for side, name := range map[remotes.Side]string{remotes.Local: "Flint", remotes.Remote: "Moss"} {
		t.Run(string(side), func(t *testing.T) {
			l := newLab(t)
			a := l.laptop("a", disktest.Linux, testBrain()).join(hub)
			b := l.laptop("b", disktest.Linux, testBrain())
			b.replace(soul, "Moss", "Flint")
			before := l.disk.Files(b.path(""))
			err := b.tryJoin(remotes.Connection{URL: hub})
			require.ErrorIs(t, err, brain.OtherSoul)
			assert.Contains(t, err.Error(), "local:  Flint\n    remote: Moss")
			assert.Equal(t, before, l.disk.Files(b.path("")))

			require.NoError(t, b.tryJoin(remotes.Connection{URL: hub, Soul: side}))
			converge(a, b)
			assert.Equal(t, strings.Replace(testBrain()[soul], "Moss", name, 1), a.read(soul))
			assert.Len(t, l.disk.Files(a.path("ARCHIVE/raw")), 1)
			assert.Empty(t, append(a.rejected(), b.rejected()...))
		})
	}
}

func TestStarterGivesWayToARealBrain(t *testing.T) {
	l := newLab(t)
	a := l.laptop("a", disktest.Linux, testBrain()).join(hub)
	b := l.laptop("b", disktest.Linux, nil)
	require.NoError(t, b.Init(t.Context(), engine.Setup{}, nil))
	require.Contains(t, b.read(soul), "## Name")
	converge(a, b.join(hub))
	assert.Equal(t, testBrain(), b.files())
}

func TestRepairRebuildsTheHistory(t *testing.T) {
	for name, c := range map[string]struct {
		damage  func(a *laptop)
		remotes bool
	}{
		"repository gone":       {func(a *laptop) { require.NoError(t, a.disk.Remove(a.store().Repository())) }, true},
		"objects gone":          {func(a *laptop) { require.NoError(t, a.disk.Remove(a.store().Repository()+"/objects")) }, true},
		"branch emptied":        {func(a *laptop) { require.NoError(t, a.disk.WriteFile(a.store().Repository()+"/"+gitstore.Branch, "")) }, true},
		"gone, and with no hub": {func(a *laptop) { require.NoError(t, a.disk.Remove(a.store().Repository())) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			a, b := l.pair()
			if !c.remotes {
				require.NoError(t, a.RemoveRemote(t.Context(), "hub"))
			}
			a.append(memory, entry("never pushed"))
			a.replace(memory, "Entries: 3", "Entries: 4")
			require.NoError(t, a.Capture(nil))
			a.process.Kill()
			c.damage(a)
			a.append(session, "never committed\n")
			want := a.files()

			broken, err := engine.Open(a.store(), l.now)
			if err == nil {
				err = broken.Capture(nil)
			}
			require.ErrorIs(t, err, brain.Damaged, "damage is never a fresh start")
			assert.Contains(t, err.Error(), "doctor --repair")

			require.NoError(t, engine.Repair(t.Context(), a.store(), l.now, a.hear, nil))
			converge(a.start().join(hub), b)
			assert.Equal(t, want, b.files())
			assert.Empty(t, append(a.rejected(), b.rejected()...))
		})
	}
}
