package transport

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// laptop is a stock git repository that a Client serves.
type laptop struct {
	*Client
	t   *testing.T
	dir string
}

func newClient(t *testing.T, address, token string) *Client {
	t.Helper()
	client, err := New(address, token)
	require.NoError(t, err)
	return client
}

func newLaptop(t *testing.T, address, token string) *laptop {
	t.Helper()
	l := &laptop{Client: newClient(t, address, token), t: t, dir: t.TempDir()}
	gittest.Git(t, l.dir, "init", "--quiet", "--template=")
	return l
}

func (l *laptop) commit(text string) brain.ID {
	id, err := brain.ParseID(gittest.Commit(l.t, l.dir, "MEMORY.md", text))
	require.NoError(l.t, err)
	return id
}

func (l *laptop) push(old, next brain.ID) error {
	return l.Push(l.t.Context(), old, next, l.pack(old, next))
}

func (l *laptop) pack(old, next brain.ID) PackWriter {
	return func(w io.Writer, _ bool) error {
		revisions := next.String() + "\n"
		if !old.IsZero() {
			revisions += "^" + old.String() + "\n"
		}
		command := exec.CommandContext(l.t.Context(), "git", "-C", l.dir, "pack-objects", "--revs", "--stdout", "-q")
		command.Stdin = strings.NewReader(revisions)
		pack, err := command.Output()
		if err == nil {
			_, err = w.Write(pack)
		}
		return err
	}
}

func (l *laptop) fetch(haves ...brain.ID) (brain.ID, error) {
	return l.Fetch(l.t.Context(), func(brain.ID) (*Download, error) {
		return &Download{Haves: haves, Read: func(pack io.Reader) error {
			command := exec.CommandContext(l.t.Context(), "git", "-C", l.dir, "index-pack", "--stdin", "--fix-thin")
			command.Stdin = pack
			return command.Run()
		}}, nil
	})
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

// hub is a real server with room for repositories.
type hub struct {
	root string
	url  func(name string) string
}

func (h hub) bare(t *testing.T, name, branch string) (path, url string) {
	t.Helper()
	return gittest.Bare(t, filepath.Join(h.root, name), branch), h.url(name)
}

func startSSH(t *testing.T) *gittest.SSH {
	t.Helper()
	gittest.Isolate(t)
	server := gittest.StartSSH(t)
	gittest.Setenv(t, server.Env())
	return server
}

func startHTTPS(t *testing.T) *gittest.HTTPS {
	t.Helper()
	gittest.Isolate(t)
	server := gittest.StartHTTPS(t)
	gittest.Setenv(t, server.Env())
	return server
}

func TestRealServers(t *testing.T) {
	t.Run("ssh", func(t *testing.T) {
		server := startSSH(t)
		testServer(t, hub{server.Home, func(name string) string { return server.URL(server.Home + "/" + name) }})
	})
	t.Run("https", func(t *testing.T) {
		server := startHTTPS(t)
		testServer(t, hub{server.Root, server.URLWithToken})
	})
}

func testServer(t *testing.T, hub hub) {
	t.Helper()
	var none brain.ID
	path, url := hub.bare(t, "brain.git", "trunk")
	a := newLaptop(t, url, "")
	tip := a.commit(noise(maxBuffered))

	t.Run("the first push goes where HEAD points, and stock git trades with it", func(t *testing.T) {
		require.NoError(t, a.push(none, tip))
		clone := t.TempDir()
		gittest.Git(t, clone, "clone", "--quiet", url, ".")
		require.Equal(t, tip.String(), gittest.Git(t, clone, "rev-parse", "trunk"))
		theirs := gittest.Commit(t, clone, "USER.md", "Likes tea\n")
		gittest.Git(t, clone, "push", "--quiet")

		require.ErrorIs(t, a.push(tip, a.commit("too late")), ErrMoved)
		got, err := a.fetch(brain.BlobID([]byte("unknown there")), tip)
		require.NoError(t, err)
		require.Equal(t, theirs, got.String())
		gittest.Git(t, a.dir, "reset", "--quiet", "--hard", theirs)
		tip = got
	})
	t.Run("a race lost during the push is ErrMoved", func(t *testing.T) {
		next := a.commit("racing")
		err := a.Push(t.Context(), tip, next, func(w io.Writer, thin bool) error {
			gittest.Git(t, path, "update-ref", "HEAD", "HEAD~")
			return a.pack(tip, next)(w, thin)
		})
		require.ErrorIs(t, err, ErrMoved)
		gittest.Git(t, path, "update-ref", "HEAD", tip.String())
	})
	t.Run("a hook's refusal is quoted", func(t *testing.T) {
		gittest.WriteFile(t, filepath.Join(path, "hooks/pre-receive"), "#!/bin/sh\nprintf '\\033[31mover\\a\\nquota\\n' >&2; exit 1\n")
		err := a.push(tip, a.commit("refused"))
		require.ErrorContains(t, err, `"over quota (pre-receive hook declined)"`)
		assert.NotErrorIs(t, err, ErrMoved)
	})
	t.Run("a server that stops reading is quoted", func(t *testing.T) {
		gittest.Git(t, path, "config", "receive.maxInputSize", "1000")
		require.ErrorContains(t, a.push(tip, a.commit("x"+noise(maxBuffered))), "exceeds maximum allowed size")
	})
	t.Run("local failures pass through", func(t *testing.T) {
		full := errors.New("the disk is full")
		require.ErrorIs(t, a.Push(t.Context(), tip, a.commit("unsent"), func(io.Writer, bool) error { return full }), full)
		_, err := a.Fetch(t.Context(), func(brain.ID) (*Download, error) {
			return &Download{Read: func(io.Reader) error { return full }}, nil
		})
		require.ErrorIs(t, err, full)
	})
	t.Run("HEAD names a missing branch", func(t *testing.T) {
		gittest.Git(t, path, "symbolic-ref", "HEAD", "refs/heads/gone")
		got, err := a.Tip(t.Context())
		require.NoError(t, err)
		assert.Equal(t, tip, got)
	})
	t.Run("no such repository", func(t *testing.T) {
		_, err := newClient(t, hub.url("missing.git"), "").Tip(t.Context())
		require.ErrorContains(t, err, "private and empty")
	})
	t.Run("SHA-256", func(t *testing.T) {
		gittest.Git(t, hub.root, "init", "--quiet", "--bare", "--object-format=sha256", "new.git")
		require.ErrorIs(t, newClient(t, hub.url("new.git"), "").Push(t.Context(), none, tip, a.pack(none, tip)), errSHA256)
	})
}

func TestSilentServer(t *testing.T) {
	server := startSSH(t)
	silent := gittest.Listen(t).Addr().String()
	closed := gittest.Listen(t)
	require.NoError(t, closed.Close())
	for _, prefix := range []string{"ssh://" + server.User + "@", "https://"} {
		client := newClient(t, prefix+silent+"/brain.git", "")
		client.GreetingTimeout = 50 * time.Millisecond
		_, err := client.Tip(t.Context())
		require.ErrorIs(t, err, errSilent)

		client.GreetingTimeout = time.Hour
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err = client.Tip(ctx)
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)

		_, err = newClient(t, prefix+closed.Addr().String()+"/brain.git", "").Tip(t.Context())
		require.ErrorContains(t, err, "refused the connection")
	}
}
