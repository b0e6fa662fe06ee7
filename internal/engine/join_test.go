package engine_test

import (
	"context"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (p *laptop) profile() (name string) {
	p.view(func(view *history.View) { name = view.Rules.Profile() })
	return name
}

func TestARemoteWithOnlyAReadmeSetsNoProfile(t *testing.T) {
	l := newLab(t)
	l.clone(hub).push("Start", map[string]string{"README.md": "# Mine\n", "LICENSE": "MIT\n"})
	a, b := l.pairWith(workspace(nil))
	assert.Equal(t, "openclaw", a.profile())
	assert.Equal(t, "openclaw", b.profile())
}

func TestARemoteThatAFilterEncryptsIsRefused(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"git-crypt, still empty": {".gitattributes": "* filter=git-crypt diff=git-crypt\n"},
		"another filter":         {memory: "U2FsdGVkX1", "SESSIONS/.gitattributes": "*.md\tfilter=crypt\r\n"},
		"set outside the tree":   {memory: "\x00GITCRYPT\x00abc"},
	} {
		l := newLab(t)
		web := l.clone(hub)
		tip := web.push("Lock", files)
		a := l.laptop("a", disktest.Linux, testBrain())
		assert.ErrorContains(t, a.tryJoin(remotes.Connection{URL: hub}), "encrypts it", name)
		assert.Equal(t, tip, web.pull().tip, name)
		assert.Equal(t, testBrain(), a.files(), name)
		assert.Empty(t, a.Config().Remotes, name)
	}
}

func TestAFilterThatIsAddedLaterStopsTheRemoteUntilItGoes(t *testing.T) {
	l := newLab(t)
	a, _ := l.pair()
	web := l.clone(hub)
	tip := web.push("Lock", map[string]string{".gitattributes": "*.md filter=git-crypt\n"})
	a.append(session, "private\n")
	assert.ErrorContains(t, a.trySync(), "git-crypt")
	assert.Equal(t, tip, web.pull().tip)

	web.push("Unlock", map[string]string{".gitattributes": "*.png filter=lfs\n# *.md filter=git-crypt\n"})
	a.sync()
}

func TestABrainsOwnAttributesAreOnlyAFile(t *testing.T) {
	files := workspace(map[string]string{".gitattributes": "*.md filter=git-crypt\n"})
	_, b := newLab(t).pairWith(files)
	assert.Equal(t, files, b.files())
}

func TestAChosenSoulIsNoConflictOnAnyLaptop(t *testing.T) {
	for _, side := range []remotes.Side{remotes.Local, remotes.Remote} {
		l := newLab(t)
		a, b := l.pair()
		c := l.laptop("c", disktest.Linux, map[string]string{soul: strings.Replace(testBrain()[soul], "Moss", "Flint", 1)})
		require.NoError(t, c.tryJoin(remotes.Connection{URL: hub, Soul: side}))
		converge(a, b, c)
		assert.Equal(t, side == remotes.Local, strings.Contains(a.read(soul), "Flint"))
		for _, p := range []*laptop{a, b, c} {
			assert.Empty(t, p.heard(event.Conflict), "%s on %s", side, p.name)
			assert.Empty(t, p.Notebook.Notes().Clashes)
			assert.Empty(t, p.rejected())
		}
	}
}

func TestAHermesHomeNeverSyncsUnderAnotherProfile(t *testing.T) {
	home := map[string]string{soul: "Be brief.\n", "memories/MEMORY.md": "Likes rye.", "config.yaml": "model: x\n", "sessions/1.json": "{}\n"}
	l := newLab(t)
	l.pair()
	assert.ErrorContains(t, l.laptop("c", disktest.Linux, home).tryJoin(remotes.Connection{URL: hub}), "is a Hermes home")

	l = newLab(t)
	l.clone(hub).push(olderCommit, map[string]string{".relic-sync/rules.toml": "profile = 'generic'\n", soul: home[soul], "memories/USER.md": "Ida."})
	a := l.laptop("a", disktest.Linux, home).join(hub)
	assert.Equal(t, "hermes", a.profile())
	assert.Equal(t, "Ida.", a.read("memories/USER.md"))
	assert.Empty(t, a.committed("sessions/1.json"))
}

func TestJoiningUnderAnotherProfileLetsNothingOut(t *testing.T) {
	l := newLab(t)
	l.laptop("a", disktest.Linux, nil).join(hub)
	b := l.laptop("b", disktest.Linux, workspace(map[string]string{".gitignore": "*.yaml\n", "router.yaml": "x\n"}))
	require.ErrorContains(t, b.tryJoin(remotes.Connection{URL: hub}), "router.yaml would sync")
	require.NoError(t, b.Init(context.Background(), engine.Setup{Remote: &remotes.Connection{Name: "hub", URL: hub}, Patterns: []string{"*.yaml"}}, nil))
	assert.Empty(t, b.committed("router.yaml"))
}

func TestTheOwnerHearsWhereAnIdentityThatGaveWayIs(t *testing.T) {
	l := newLab(t)
	l.laptop("a", disktest.Linux, workspace(map[string]string{"USER.md": "Ida.\n"})).join(hub)
	fresh := map[string]string{"IDENTITY.md": "- **Name:**\n", "BOOTSTRAP.md": "Pick a name.\n", "USER.md": strings.Repeat("Something about them.\n", 8)}
	b := l.laptop("b", disktest.Linux, fresh).join(hub)
	assert.Equal(t, workspace(map[string]string{"USER.md": "Ida.\n"}), b.files())
	assert.Contains(t, strings.Join(b.heard(event.Note), "\n"), "relic-sync show USER.md --at ")
}
