package gitstore

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// peer is a repository with one remote.
type peer struct {
	*Remote
	t *testing.T
}

func openPeer(t *testing.T, system disk.System, path string, config RemoteConfig) peer {
	t.Helper()
	repo, err := Init(system, path)
	require.NoError(t, err)
	t.Cleanup(func() { _ = repo.Close() })
	require.NoError(t, repo.Recover())
	config.Name = "origin"
	remote, err := repo.Remote(config)
	require.NoError(t, err)
	if encrypted, ok := remote.link.(*encryptedLink); ok {
		encrypted.partSize = 1000
	}
	return peer{remote, t}
}

func newPeer(t *testing.T, config RemoteConfig) peer {
	t.Helper()
	return openPeer(t, disk.OS, filepath.Join(t.TempDir(), "repo"), config)
}

// commit stores a child of parent with one file changed, and moves the branch to it.
func (p peer) commit(parent brain.ID, name, text string) brain.ID {
	p.t.Helper()
	next := Commit{Parents: nonZero(parent), Author: "Hermes-Wren", Time: time.Unix(1776000000, 0), Message: "Change " + name + "\n"}
	if !parent.IsZero() {
		old, err := p.repo.ReadCommit(parent)
		require.NoError(p.t, err)
		next.Tree = old.Tree
	}
	blob, err := p.repo.PutBlob([]byte(text))
	require.NoError(p.t, err)
	next.Tree, err = p.repo.EditTree(next.Tree, brain.Edits{name: {ID: blob}})
	require.NoError(p.t, err)
	id, err := p.repo.PutCommit(next)
	require.NoError(p.t, err)
	require.NoError(p.t, p.repo.Flush(id))
	old, err := p.repo.Ref(Branch)
	require.NoError(p.t, err)
	require.NoError(p.t, p.repo.SetRef(Branch, old, id))
	return id
}

func (p peer) fetched() brain.ID {
	p.t.Helper()
	tip, err := p.Fetch(p.t.Context(), nil)
	require.NoError(p.t, err)
	return tip
}

func (p peer) fetchError() error {
	_, err := p.Fetch(p.t.Context(), nil)
	return err
}

// publish fetches, commits on top and pushes.
func (p peer) publish(name, text string) brain.ID {
	p.t.Helper()
	id := p.commit(p.fetched(), name, text)
	require.NoError(p.t, p.Push(p.t.Context(), id, nil))
	return id
}

// testTwoPeers takes an empty remote through a lost race, and returns its tip.
func testTwoPeers(t *testing.T, config RemoteConfig) brain.ID {
	t.Helper()
	a, b := newPeer(t, config), newPeer(t, config)
	first := a.publish("MEMORY.md", strings.Repeat("Hates voicemail\n", 100))
	require.Equal(t, first, b.fetched())
	a.publish("USER.md", "Likes tea\n")
	require.ErrorIs(t, b.Push(t.Context(), b.commit(first, "SOUL.md", "Patient\n"), nil), ErrMoved)
	tip := b.publish("SOUL.md", "Patient\n")
	require.Equal(t, tip, a.fetched())
	require.NoError(t, a.repo.Verify(t.Context(), nil))
	return tip
}

func TestNetworkRemotes(t *testing.T) {
	gittest.Isolate(t)
	t.Run("ssh, encrypted", func(t *testing.T) {
		server := gittest.StartSSH(t)
		gittest.Setenv(t, server.Env())
		hub := gittest.Bare(t, filepath.Join(server.Home, "brain.git"), "main")
		testTwoPeers(t, RemoteConfig{URL: "hub:~/brain.git", Key: newTestKey(t)})
		gittest.Git(t, hub, "fsck", "--strict")
	})
	t.Run("https, beside stock git", func(t *testing.T) {
		server := gittest.StartHTTPS(t)
		gittest.Setenv(t, server.Env())
		hub := gittest.Bare(t, filepath.Join(server.Root, "brain.git"), "master")
		config := RemoteConfig{URL: server.URL("brain.git"), Token: gittest.Token}
		tip := testTwoPeers(t, config)
		gittest.Git(t, hub, "fsck", "--strict")

		c, clone := newPeer(t, config), t.TempDir()
		require.Equal(t, tip, c.fetched())
		gittest.Git(t, clone, "clone", "--quiet", server.URLWithToken("brain.git"), ".")
		theirs := gittest.Commit(t, clone, "MEMORY.md", strings.Repeat("Hates voicemail\n", 101))
		gittest.Git(t, clone, "push", "--quiet")

		server.Intercept(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				server.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", r.Header.Get("Accept"))
			_, _ = io.WriteString(w, "0008NAK\n0009\x01PACK0000")
		})
		require.Error(t, c.fetchError(), "a tip without its objects")
		server.Intercept(nil)
		require.Equal(t, theirs, c.fetched().String())

		server.Requests.Store(0)
		c.fetched()
		assert.EqualValues(t, 1, server.Requests.Load(), "an idle poll")

		assert.False(t, c.IsPublic(t.Context()))
		require.ErrorIs(t, newPeer(t, RemoteConfig{URL: config.URL}).fetchError(), ErrNeedsCredentials)
		server.Public.Store(true)
		assert.True(t, c.IsPublic(t.Context()))
	})
}
