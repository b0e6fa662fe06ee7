package engine_test

import (
	"context"
	"maps"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pauseLength also holds by the real clock, which views go by.
const pauseLength = 100 * 365 * 24 * time.Hour

func (p *laptop) pause() { require.NoError(p.t, p.Pause(pauseLength, nil)) }

// netChange is what resume shows.
func (p *laptop) netChange() (shown amend.Amendment) {
	require.NoError(p.t, p.Capture(nil))
	p.view(func(view *history.View) {
		changes, err := view.PausedChanges()
		require.NoError(p.t, err)
		shown = amend.Of("Keep it", changes)
	})
	return shown
}

func (p *laptop) resume() { require.NoError(p.t, p.EndPause(p.netChange(), nil)) }

// pausedVersions lists what a file held in the pauses, newest first.
func (p *laptop) pausedVersions(name string) (texts []string) {
	p.view(func(view *history.View) {
		for commit, err := range view.PausedCommits() {
			require.NoError(p.t, err)
			data, err := view.Repo.Read(commit.Tree, name)
			require.NoError(p.t, err)
			texts = append(texts, string(data))
		}
	})
	return slices.Compact(texts)
}

func (p *laptop) has(text string) (found bool) {
	p.view(func(view *history.View) {
		_, err := view.Repo.BlobSize(brain.BlobID([]byte(text)))
		found = err == nil
	})
	return found
}

func TestWhatOthersSendDuringAPauseStays(t *testing.T) {
	a, b := newLab(t).pair()
	a.pause()
	a.remove(skill)
	a.remove(archive)
	a.replace(memory, entry("Likes rye"), "")
	a.write(session, "# Flour\n")
	b.replace(skill, "Mix", "Stir")
	b.append(memory, entry("from b"))
	b.append(session, "said on b\n")
	b.write("PROJECTS/new.md", "new\n")
	b.sync()
	pushed := b.head()
	a.sync()
	b.sync()
	assert.Equal(t, pushed, b.head())
	a.resume()
	converge(a, b)
	assert.Contains(t, a.read(skill), "Stir")
	assert.Contains(t, a.read(memory), "from b")
	assert.NotContains(t, a.read(memory), "Likes rye")
	assert.Equal(t, "# Flour\nsaid on b\n", a.read(session))
	assert.Equal(t, "new\n", a.read("PROJECTS/new.md"))
	assert.Empty(t, a.read(archive))
	assert.Empty(t, slices.Concat(a.rejected(), b.rejected()))
}

func TestCredentialsAndLocalFilesOfAPauseStayHere(t *testing.T) {
	a, b := newLab(t).pair()
	a.pause()
	a.write("PROJECTS/gone.md", token+" for a moment\n")
	a.write("PROJECTS/stays.md", token+"\n")
	a.write(".env", "A=1\n")
	a.sync()
	a.write("PROJECTS/gone.md", "clean\n")
	a.resume()
	a.sync()
	b.sync()
	assert.Equal(t, "clean\n", b.read("PROJECTS/gone.md"))
	assert.True(t, a.has(token+" for a moment\n"))
	assert.False(t, b.has(token+" for a moment\n") || b.has(token+"\n") || a.has("A=1\n"))
	assert.Equal(t, token+"\n", a.read("PROJECTS/stays.md"))
	assert.Len(t, a.heard(event.Held), 1)
}

func TestAWriteAfterTheNetChangeWasShownIsJudged(t *testing.T) {
	a := newLab(t).alone()
	a.pause()
	a.replace(memory, entry("Likes rye"), "")
	shown := a.netChange()
	a.append(memory, entry("meanwhile"))
	a.remove(archive)
	require.NoError(t, a.EndPause(shown, nil))
	assert.Contains(t, a.committed(memory), "meanwhile")
	assert.NotContains(t, a.committed(memory), "Likes rye")
	assert.Equal(t, testBrain()[archive], a.read(archive))
	assert.Len(t, a.rejected(), 1)
}

func TestAPauseKeepsAVersionThatWasOnlyGlimpsed(t *testing.T) {
	a := newLab(t).alone()
	a.pause()
	for _, text := range []string{"first\n", "", "second\n"} {
		a.write(skill, text)
		a.Glimpse([]string{skill})
	}
	a.notice(skill)
	assert.Equal(t, []string{"second\n", "first\n"}, a.pausedVersions(skill))
}

func TestDeletionsInARowAreOneVersionOfAPause(t *testing.T) {
	a := newLab(t).alone()
	a.pause()
	for _, name := range []string{skill, archive} {
		a.remove(name)
		a.notice(name)
	}
	assert.Equal(t, []string{""}, a.pausedVersions(archive))
	a.wait(time.Minute)
	a.remove(session)
	a.notice(session)
	assert.Equal(t, []string{"", testBrain()[session]}, a.pausedVersions(session))
}

func TestAPauseRunsOutAcrossARestart(t *testing.T) {
	a := newLab(t).alone()
	require.NoError(t, a.Pause(time.Hour, nil))
	a.remove(archive)
	a.append(memory, entry("legal"))
	a.start().notice()
	assert.Equal(t, a.now().Add(time.Hour), a.NextDue().UTC(), "it is idle until then")
	require.NoError(t, a.ownerWrites(skill, ""))
	a.wait(time.Hour)
	shown := a.netChange()
	assert.Equal(t, testBrain()[archive], a.read(archive))
	assert.Contains(t, a.committed(memory), "legal")
	assert.Empty(t, a.read(skill), "the owner's command holds")
	assert.Len(t, a.rejected(), 1)
	assert.ErrorIs(t, a.EndPause(shown, nil), brain.BadRequest)
}

func TestAFolderThatIsLostDuringAPauseComesBackAsItWas(t *testing.T) {
	a := newLab(t).alone()
	a.pause()
	a.remove(archive)
	a.write(memory, "tidy\n")
	a.write("PROJECTS/new.md", "new\n")
	a.sync()
	want, shown := a.files(), a.netChange()
	require.NoError(t, a.disk.Rename(a.path(""), "/a/elsewhere"))
	require.ErrorIs(t, a.EndPause(shown, nil), brain.FolderAway)
	require.NoError(t, a.Rebuild(nil))
	assert.Equal(t, want, a.files())
	assert.Equal(t, shown, a.netChange())
}

func TestARepairKeepsAPauseOffTheBranch(t *testing.T) {
	a, b := newLab(t).pair()
	a.pause()
	a.write(skill, "between\n")
	a.sync()
	a.write(skill, "final\n")
	a.resume()
	require.NoError(t, a.disk.Remove(a.store().Repository()+"/refs/heads/main"))
	require.NoError(t, engine.Repair(context.Background(), a.store(), a.now, func(event.Event) {}, nil))
	converge(a.start(), b)
	assert.Equal(t, "final\n", b.read(skill))
	assert.False(t, b.has("between\n"))
	assert.Contains(t, a.pausedVersions(skill), "between\n")
}

func TestEveryFaultInAPauseHeals(t *testing.T) {
	start := newLab(t)
	a, b := start.pair()
	b.append(memory, entry("from b"))
	b.sync()
	a.pause()
	a.write(skill, "between\n")
	a.sync()
	a.replace(memory, entry("Likes rye"), "")
	a.write(skill, "tidy\n")
	a.remove(archive)
	// Each step is one that the owner would run again after a failure.
	finish := func(a *laptop) error {
		if a.IsPaused() && a.read(skill) != "edited\n" {
			if err := a.Capture(nil); err != nil {
				return err
			}
			if err := a.ownerWrites(skill, "edited\n"); err != nil {
				return err
			}
		}
		if err := a.Capture(nil); err != nil || !a.IsPaused() {
			return err
		}
		view, err := history.OpenView(a.store())
		require.NoError(a.t, err)
		defer view.Close()
		changes, err := view.PausedChanges()
		require.NoError(a.t, err)
		return a.EndPause(amend.Of("Keep it", changes), nil)
	}
	clean := start.fork(t).reopen("a")
	first := clean.process.Ops()
	require.NoError(t, finish(clean))
	last := clean.process.Ops()
	converge(clean, clean.reopen("b"))

	faults := map[string]error{"power cut": disktest.ErrKilled, "one I/O error": syscall.EIO}
	for offset, name := range slices.Sorted(maps.Keys(faults)) {
		for index := first + firstFault(t, offset); index < last; index += *faultStride {
			l := start.fork(t)
			a := l.reopen("a")
			a.process.SetHook(disktest.At(index, func(disktest.Op) error { return faults[name] }))
			_ = finish(a)
			if a.process.SetHook(nil); name == "power cut" {
				a.process.Kill()
				l.disk.PowerCut("/")
				a.start()
			}
			require.NoError(t, finish(a), "%s at %d", name, index)
			b := l.reopen("b")
			converge(a, b)
			require.Equal(t, clean.files(), a.files(), "%s at %d", name, index)
			require.Empty(t, a.rejected(), "%s at %d", name, index)
			require.Subset(t, a.pausedVersions(skill), []string{"between\n", "tidy\n"}, "%s at %d", name, index)
			require.False(t, b.has("between\n") || b.has("tidy\n"), "%s at %d", name, index)
		}
	}
}
