package engine_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var leak = entry("The deploy key is " + token)

// requireNoLeak reads every version of every file that the hub's branch has had.
func requireNoLeak(l *lab) {
	c := l.clone(hub)
	for commit, err := range c.repo.Commits(c.tip) {
		require.NoError(l.t, err)
		require.NotContains(l.t, commit.Message, token)
		require.NoError(l.t, c.repo.Tree(commit.Tree).Walk("", func(path string, file brain.File) error {
			data, err := c.repo.ReadBlob(file.ID)
			require.NotContains(l.t, string(data), token, path)
			return err
		}))
	}
}

func TestHeldFileStaysGuardedWhileTheRestSyncs(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	a.append(memory, leak+entry("harmless"))
	a.append(session, "goes on\n")
	b.append(memory, entry("from b"))
	b.sync()
	a.sync()
	b.sync()
	held := a.read(memory)
	assert.Contains(t, b.read(session), "goes on")
	assert.NotContains(t, b.read(memory), "harmless")
	assert.Contains(t, a.read(brain.OwnDir+"/NOTICES.md"), "MEMORY.md line 13")
	require.Len(t, a.heard(event.Held), 1)
	assert.NotContains(t, a.heard(event.Held)[0], token)

	a.write(memory, "wiped\n")
	a.start().sync()
	assert.Equal(t, held, a.read(memory))

	a.replace(memory, leak, "")
	converge(a, b)
	for _, text := range []string{"harmless", "from b"} {
		assert.Equal(t, 1, strings.Count(b.read(memory), text))
	}
	assert.Len(t, a.rejected(), 1)
	assert.Empty(t, b.rejected())
	requireNoLeak(l)
}

func TestAllowedSecretGoesThrough(t *testing.T) {
	a, b := newLab(t).pair()
	a.append(memory, leak)
	a.sync()
	require.NoError(t, a.AllowSecrets([]string{secrets.Find([]byte(leak))[0].Fingerprint}))
	converge(a, b)
	assert.Contains(t, b.read(memory), token)
}

func TestFirstCommitHoldsToo(t *testing.T) {
	l := newLab(t)
	a := l.laptop("a", disktest.Linux, testBrain())
	a.append(memory, leak)
	a.join(hub)
	requireNoLeak(l)
	assert.Contains(t, a.read(memory), token)
	a.remove(memory)
	a.sync()
	assert.Contains(t, a.read(memory), token, "a held file is still guarded")
}

func TestConsolidationWaitsForItsHeldArchive(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	compact := "# Memory\n\n## Preferences\n\n" + entry("Has tastes")
	a.write("ARCHIVE/new.md", testBrain()[memory]+leak)
	a.write(memory, compact)
	a.sync()
	b.sync()
	assert.Equal(t, testBrain(), b.files())
	a.wait(48 * time.Hour)
	a.replace("ARCHIVE/new.md", leak, "")
	converge(a, b)
	assert.Equal(t, compact, b.read(memory))
	assert.Empty(t, append(a.rejected(), b.rejected()...))
	requireNoLeak(l)
}

func TestRescuedTextIsHeldToo(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	a.write(memory, leak)
	a.write(session, "# Other talk\n\nfirst\nsecond\n"+leak)
	a.sync()
	assert.Contains(t, a.read(memory), "Likes rye")
	assert.Contains(t, a.read(memory), token)
	requireNoLeak(l)
}

func TestHistoryWithASecretIsNotGivenToAPlainRemote(t *testing.T) {
	l := newLab(t)
	a := l.alone()
	a.append(memory, leak)
	a.sync()
	a.replace(memory, leak, "")
	a.sync()
	err := a.tryJoin(remotes.Connection{URL: hub})
	require.ErrorContains(t, err, "MEMORY.md line 13")
	assert.NotContains(t, err.Error(), token)
	assert.Empty(t, a.Config().Remotes)
	assert.True(t, l.clone(hub).tip.IsZero())
	require.NoError(t, a.tryJoin(remotes.Connection{URL: hub, AllowSecrets: true}))
	assert.Equal(t, a.head(), l.clone(hub).tip)
}

func TestSecretFromAnEncryptedRemoteDoesNotReachAPlainOne(t *testing.T) {
	l := newLab(t)
	key, err := gitstore.NewKey()
	require.NoError(t, err)
	sealed := remotes.Connection{URL: "/net/sealed.git", Key: key}
	a, b := l.laptop("a", disktest.Linux, testBrain()).join(hub), l.laptop("b", disktest.Linux, nil)
	require.NoError(t, a.tryJoin(sealed))
	require.NoError(t, b.tryJoin(sealed))
	b.append(memory, leak)
	b.sync()
	b.view(func(view *history.View) { assert.Empty(t, view.Held) })
	require.ErrorContains(t, a.Sync(t.Context(), nil), "--allow-secrets")
	assert.Contains(t, a.read(memory), token)
	requireNoLeak(l)
}

func TestHeldFileThatMovesIsNotDeletedElsewhere(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	a.append(skill, leak)
	a.append(memory, leak)
	a.sync()
	require.NoError(t, l.disk.Rename(a.path(skill), a.path("SKILLS/moved.md")))
	a.write("ARCHIVE/new.md", a.read(memory))
	a.write(memory, "# Memory\n\n## Preferences\n\n"+entry("Has tastes"))
	a.sync()
	b.sync()
	assert.Equal(t, testBrain(), b.files())

	a.replace("SKILLS/moved.md", leak, "")
	a.replace("ARCHIVE/new.md", leak, "")
	converge(a, b)
	assert.Equal(t, testBrain()[skill], b.read("SKILLS/moved.md"))
	assert.Empty(t, b.read(skill))
	assert.Empty(t, append(a.rejected(), b.rejected()...))
	requireNoLeak(l)
}

// interrupting runs a function whenever a fetch checks whether it should go on.
type interrupting struct {
	context.Context
	interrupt func()
}

func (c interrupting) Err() error {
	c.interrupt()
	return c.Context.Err()
}

func TestRemoteThatIsBeingRemovedGetsNoReleasedSecret(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	require.NoError(t, a.tryJoin(remotes.Connection{URL: "/net/sealed.git", Encrypt: true}))
	a.append(memory, leak)
	a.sync()
	b.append(session, "more\n")
	b.sync()
	removed := make(chan error)
	configured := make(chan struct{})
	a.Events.Subscribe(func(e event.Event) {
		if e.Kind == event.RemotesChanged {
			close(configured)
		}
	})
	midFetch := interrupting{t.Context(), sync.OnceFunc(func() {
		go func() { removed <- a.RemoveRemote(t.Context(), "hub") }()
		<-configured
	})}
	require.NoError(t, a.Exchange(midFetch, "hub", remotes.Poll, nil))
	require.NoError(t, <-removed)
	require.Contains(t, a.committed(memory), token)
	requireNoLeak(l)
}

func TestHoldOutlastsAChangeOfRemote(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	a.append(memory, leak)
	a.sync()
	require.NoError(t, a.RemoveRemote(t.Context(), "hub"))
	a.sync()
	a.join(hub)
	requireNoLeak(l)
}

func TestStreamedTokenLeavesInNoPiece(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	long := "sk-" + "ant-api03-" + strings.Repeat(token[4:], 2)
	for _, c := range "**Moss**: it is " + long + "\n" {
		a.append(session, string(c))
		a.sync()
		require.NotContains(t, l.clone(hub).read(session), "ant-a")
	}
	require.Len(t, a.heard(event.Held), 1)
	assert.Contains(t, a.heard(event.Held)[0], "line 5 (Anthropic key)")
}

func TestHarmlessEndIsReleasedByItself(t *testing.T) {
	a, b := newLab(t).pair()
	for name, rest := range map[string]string{session: "earn\n", skill: "earn\n", memory: "earn [Host-Moss] | Importance: low\n"} {
		a.append(name, "- Uses sk-l")
		b.append(name, entry("from b"))
		b.sync()
		a.sync()
		require.NotContains(t, a.committed(name), "sk-l")
		a.append(name, rest)
		converge(a, b)
		want := strings.Replace(testBrain()[name], "Entries: 3", "Entries: 5", 1) + entry("from b") + "- Uses sk-l" + rest
		assert.ElementsMatch(t, strings.Split(want, "\n"), strings.Split(b.read(name), "\n"))
	}
	assert.Empty(t, append(a.rejected(), b.rejected()...))
	assert.Empty(t, a.heard(event.Held))
}

func TestOwnerHearsOnceOfAStartThatRests(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	a.append(session, "it is "+token[:9])
	a.sync()
	assert.Empty(t, a.heard(event.Held))
	l.wait(a.NextDue().Sub(l.now()))
	a.notice()
	require.Len(t, a.heard(event.Held), 1)
	assert.Contains(t, a.heard(event.Held)[0], "line 5 (unfinished GitHub token)")
	a.append(session, token[9:12])
	a.sync()
	assert.Len(t, a.heard(event.Held), 1)
	assert.Zero(t, a.NextDue())

	require.NoError(t, a.AllowSecrets([]string{secrets.Find([]byte(token[:12]))[0].Fingerprint}))
	converge(a, b)
	assert.Contains(t, b.read(session), token[:12])
	a.append(session, token[12:]+"\n")
	a.sync()
	requireNoLeak(l)
}

func TestAgentMayRemoveAStart(t *testing.T) {
	a, b := newLab(t).pair()
	a.append(session, "it is "+token[:9])
	a.sync()
	a.write(session, testBrain()[session])
	converge(a, b)
	assert.Equal(t, testBrain(), b.files())
	assert.Empty(t, a.rejected())
}

func TestPiecesInHistoryCountByWhatTheyBecame(t *testing.T) {
	for want, versions := range map[string][]string{
		"":                                 {"use sk-l", "use sk-le", "use sk-learn\n"},
		"line 6 (unfinished GitHub token)": {token[:9], token[:37], "gone\n"},
		"line 6 (GitHub token)":            {token[:9], token[:37], token, token + "a\n"},
	} {
		a := newLab(t).alone()
		for _, version := range versions {
			a.write(skill, "1\n2\n3\n4\n5\n"+version)
			a.sync()
		}
		if err := a.tryJoin(remotes.Connection{URL: hub}); want == "" {
			assert.NoError(t, err)
		} else {
			require.ErrorContains(t, err, want)
			assert.Equal(t, 1, strings.Count(err.Error(), skill))
		}
	}
}

func TestAPushedCredentialMovesWithItsText(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	l.clone(hub).push(olderCommit, map[string]string{"notes/old.md": leak})
	converge(a, b)
	a.remove("notes/old.md")
	a.write("notes/new.md", leak)
	converge(a, b)
	assert.Equal(t, leak, b.read("notes/new.md"))
	assert.Empty(t, a.heard(event.Held))
	assert.Empty(t, b.rejected())
}

func TestANewFilesMoveWaitsForItsHeldEnd(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	const text = "one fact\nanother\na third\n"
	a.write("notes/old.md", text)
	converge(a, b)
	a.remove("notes/old.md")
	a.write("notes/new.md", text+leak)
	a.sync()
	b.sync()
	assert.Equal(t, text, b.read("notes/old.md"))
	a.replace("notes/new.md", leak, "")
	converge(a, b)
	assert.Equal(t, text, b.read("notes/new.md"))
	assert.NotContains(t, b.files(), "notes/old.md")
	assert.Empty(t, b.rejected())
}

func TestTheOwnersMoveWaitsForItsHeldEnd(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	const text = "one fact\nanother\na third\n"
	l.clone(hub).push(olderCommit, map[string]string{"notes/old.md": text})
	converge(a, b)
	l.wait(48 * time.Hour)
	move := amend.Amendment{Subject: "Move it"}
	written := move.Content([]byte(text+leak), false)
	move.Writes = []amend.Write{{Path: "notes/old.md", Seen: brain.File{ID: brain.BlobID([]byte(text))}}, {Path: "notes/new.md", Written: written}}
	require.NoError(t, a.Amend(move, nil))
	a.sync()
	b.sync()
	assert.Equal(t, text, b.read("notes/old.md"))
	a.replace("notes/new.md", leak, "")
	converge(a, b)
	assert.Equal(t, text, b.read("notes/new.md"))
	assert.NotContains(t, b.files(), "notes/old.md")
	requireNoLeak(l)
}

func TestATokenCommittedBeforeTheUpgradeCanBeWithheld(t *testing.T) {
	l := newLab(t)
	a, b := l.pair()
	ctx := context.Background()
	const usb = "/net/usb.git"
	a.join(usb)
	l.clone(usb).push("Save\n\nRelic-Replica: a\nRelic-Rules: 2", map[string]string{"n.md": "kept\n" + leak})
	require.NoError(t, a.Exchange(ctx, "usb", remotes.Poll, nil))
	require.NoError(t, a.Disconnect(ctx, "usb"))
	require.ErrorContains(t, a.start().trySync(), "remote withhold hub FILE")
	require.ErrorContains(t, a.WithholdVersions(ctx, "hub", []string{"n.md"}, nil), "n.md line 2", "it is still in the file")
	require.Error(t, a.start().trySync())
	a.replace("n.md", leak, "")
	require.NoError(t, a.WithholdVersions(ctx, "hub", []string{"n.md"}, nil))
	converge(a, b)
	assert.Equal(t, "kept\n", b.read("n.md"))
	requireNoLeak(l)
}
