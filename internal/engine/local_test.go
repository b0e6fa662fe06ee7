package engine_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	day         = "memory/2026-06-01.md"
	database    = brain.DatabaseHeader + "pages"
	olderCommit = "Save\n\nRelic-Machine: old\nRelic-Replica: old\nRelic-Rules: 1"
)

func workspace(more map[string]string) map[string]string {
	files := map[string]string{"IDENTITY.md": "- **Name:** Moss\n", memory: "# Memory\n\n- Likes rye\n", day: "# Monday\n\n- Baked\n"}
	maps.Copy(files, more)
	return files
}

func (l *lab) pairWith(files map[string]string) (a, b *laptop) {
	return l.laptop("a", disktest.Linux, files).join(hub), l.laptop("b", disktest.Linux, nil).join(hub)
}

func (p *laptop) setPatterns(patterns ...string) {
	require.NoError(p.t, p.Init(context.Background(), engine.Setup{Patterns: patterns}, nil))
}

func TestLocalFilesAreNeverReadSyncedOrPutBack(t *testing.T) {
	locals := map[string]string{
		".env": "A=1\n", "memory/index.sqlite": database, "memory/index.sqlite-wal": "frames", "memory/store": database, "memory/store-journal": "\x00",
		"agent.lock": "7\n", "memory/.dreams/chat.txt": "private\n", "router.yaml": "x\n", "skills/a/out/b.bin": "x\n",
	}
	shared := workspace(map[string]string{".gitignore": "*.yaml\nmemory/\nMEMORY.md\n", "skills/a/.gitignore": "out/\n", "skills/a/out/notes.md": "x\n"})
	l := newLab(t)
	a, b := l.pairWith(workspace(shared))
	for name, text := range locals {
		a.write(name, text)
	}
	head := a.head()
	a.sync()
	b.sync()
	assert.Equal(t, shared, b.files())
	for name := range locals {
		a.remove(name)
	}
	converge(a, b)
	assert.Equal(t, head, a.head())
	assert.Empty(t, a.rejected())
	assert.Empty(t, a.problems())
}

func TestADatabaseWrittenOverAMemoryIsPutBack(t *testing.T) {
	a := newLab(t).alone()
	a.write(memory, database)
	a.sync()
	assert.Equal(t, testBrain()[memory], a.read(memory))
}

func TestWhatAnOlderReleaseCommittedStaysAsEachLaptopHasIt(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	pushed := map[string]string{".env": "A=1\n", "PROJECTS/index.db-wal": "frames", "PROJECTS/store": database}
	own := map[string]string{".env": "A=2\n", "PROJECTS/store": database + " of its own"}
	for name, text := range own {
		a.write(name, text)
	}
	old := l.clone(hub)
	old.push(olderCommit, pushed)
	a.sync()
	a.append(session, "more\n")
	a.sync()
	c := l.laptop("c", disktest.Linux, nil).join(hub)
	for name, text := range pushed {
		assert.Equal(t, own[name], a.read(name), name)
		assert.Empty(t, c.read(name), name)
		assert.Equal(t, text, old.pull().read(name), "%s must not change, or the older release would follow", name)
	}
	old.push(olderCommit, map[string]string{".env": "", "PROJECTS/store": ""})
	a.sync()
	for name, text := range own {
		assert.Equal(t, text, a.read(name), name)
	}
}

func TestAFileThatTurnsIntoADatabaseStopsSyncing(t *testing.T) {
	a, b := newLab(t).pairWith(workspace(map[string]string{"store": ""}))
	a.write("store", database)
	b.write("store", "text\n")
	for _, p := range []*laptop{a, b, a} {
		p.sync()
	}
	assert.Equal(t, database, a.read("store"))
	assert.Equal(t, "text\n", b.read("store"))
}

func TestIgnoringKeepsEveryCopyAndIncludingMergesThem(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	a.replace(skill, "Mix", "Mix well")
	a.setPatterns("SKILLS")
	b.sync()
	b.replace(skill, "Bake", "Bake hot")
	c := l.laptop("c", disktest.Linux, nil).join(hub)
	for _, p := range []*laptop{b, a, b} {
		p.sync()
	}
	assert.Equal(t, testBrain()[skill], a.committed(skill), "not even the write that was unsaved")
	assert.Empty(t, c.read(skill))

	a.setPatterns(profile.Include("SKILLS"))
	converge(a, b, c)
	assert.Equal(t, "# Bread\n\n1. Mix well\n2. Rest\n3. Fold\n4. Shape\n5. Bake hot\n", c.read(skill))
}

func TestAHeldFileThatBecomesLocalIsNeverReleased(t *testing.T) {
	a, _ := newLab(t).pair()
	a.write("PROJECTS/keys.txt", token+"\n")
	a.sync()
	a.setPatterns("keys.txt")
	require.NoError(t, a.AddRemote(context.Background(), remotes.Connection{Name: "vault", URL: "/net/vault.git", Encrypt: true}, nil))
	require.NoError(t, a.RemoveRemote(context.Background(), "hub"))
	a.sync()
	a.view(func(view *history.View) { assert.Empty(t, view.Held) })
	assert.Empty(t, a.committed("PROJECTS/keys.txt"))

	a.setPatterns(profile.Include("keys.txt"))
	assert.Equal(t, token+"\n", a.read("PROJECTS/keys.txt"))
	assert.Equal(t, token+"\n", a.committed("PROJECTS/keys.txt"))
}

func TestAGitignoreHidesUntilItsChangeIsAccepted(t *testing.T) {
	a, b := newLab(t).pairWith(map[string]string{"STATEFILE.json": "{}", ".gitignore": "*.yaml\n*.json\n", "router.yaml": "x\n"})
	assert.Equal(t, []string{".gitignore", "STATEFILE.json"}, slices.Sorted(maps.Keys(b.files())))
	a.remove(".gitignore")
	a.sync()
	assert.Empty(t, a.committed("router.yaml"))

	a.write(".gitignore", "*.json\n")
	a.sync()
	b.sync()
	assert.Equal(t, "x\n", b.read("router.yaml"))
}

func TestACredentialFileInTheHistoryKeepsItFromAnotherPlainRemote(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	l.clone(hub).push(olderCommit, map[string]string{"auth.json": "{}\n"})
	a.sync()
	second := remotes.Connection{Name: "usb", URL: "/net/usb.git"}
	require.ErrorContains(t, a.AddRemote(context.Background(), second, nil), "auth.json (credential file)")
	second.AllowSecrets = true
	assert.NoError(t, a.AddRemote(context.Background(), second, nil))
}

func TestOnlyEventsOfLocalFilesArePassedOver(t *testing.T) {
	a := newLab(t).alone()
	a.write("PROJECTS/run.log", "x")
	a.write("PROJECTS/ship.log/monday.md", "x")
	assert.True(t, a.Unwatched("PROJECTS/run.log"))
	assert.True(t, a.Unwatched("PROJECTS/node_modules"))
	assert.False(t, a.Unwatched("PROJECTS/ship.log"))
}

func TestWhatOlderRulesLetThroughIsNotRepaired(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	old := l.clone(hub)
	old.push("By hand", map[string]string{archive: ""})
	tip := old.push(olderCommit, map[string]string{memory: "# Memory\n"})
	a.sync()
	assert.Equal(t, tip, a.head())
	assert.Empty(t, a.rejected())

	old.push("By hand again", map[string]string{session: ""})
	a.sync()
	assert.Equal(t, testBrain()[session], a.read(session))
}

func TestAnotherLaptopsGitignoreLetsNothingOutFromHere(t *testing.T) {
	const rules, secret = "skills/mail/.gitignore", "skills/mail/config.json"
	a, b := newLab(t).pairWith(workspace(map[string]string{rules: "config.json\n"}))
	b.write(secret, "{}\n")
	a.remove(rules)
	for _, p := range []*laptop{a, b, b} {
		p.sync()
	}
	assert.Empty(t, b.committed(secret))
	assert.Equal(t, []string{rules}, b.problems())

	b.setPatterns(secret)
	assert.Empty(t, b.read(rules))
	assert.Empty(t, b.problems())
	assert.Empty(t, b.committed(secret))
}

func TestACredentialFileCommittedBeforeTheUpgradeIsNotPushedUnasked(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	// The older release's commit reaches the branch, and not the hub.
	const usb = "/net/usb.git"
	a.join(usb)
	l.clone(usb).push(strings.Replace(olderCommit, "Replica: old", "Replica: a", 1), map[string]string{".env": "A=1\n"})
	require.NoError(t, a.Exchange(context.Background(), "usb", remotes.Poll, nil))
	require.ErrorContains(t, a.start().trySync(), ".env (credential file)")
	assert.Empty(t, l.clone(hub).read(".env"))
	assert.NoError(t, a.AddRemote(context.Background(), remotes.Connection{Name: "hub", URL: hub, AllowSecrets: true}, nil))
}
