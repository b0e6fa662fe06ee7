package transport

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func configureGit(t *testing.T, format string, values ...any) {
	t.Helper()
	gittest.WriteFile(t, filepath.Join(os.Getenv("HOME"), ".gitconfig"), fmt.Sprintf(format, values...))
}

func isPublic(t *testing.T, address, token string) bool {
	t.Helper()
	public, unknown := newClient(t, address, token).CheckPublic(t.Context())
	require.NoError(t, unknown)
	return public
}

func TestTheTwinOfAnSSHAddressIsAskedAsAStranger(t *testing.T) {
	gittest.Need(t, "ssh")
	server, _ := startRepository(t)
	useHelper(t, gittest.Token)
	t.Setenv("RELIC_SYNC_TOKEN", gittest.Token)
	// Through this proxy every name and port is the test's own server.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, gittest.HostName+":443", r.Host)
		tunnel(w, r, server.Address)
	}))
	defer proxy.Close()
	t.Setenv("HTTPS_PROXY", proxy.URL)
	config := gittest.WriteFile(t, filepath.Join(t.TempDir(), "config"), "Host work\nHostName "+gittest.HostName)
	t.Setenv("GIT_SSH_COMMAND", "ssh -F '"+config+"'")

	assert.False(t, isPublic(t, "git@work:brain.git", gittest.Token), "with any credential it would have been let in")
	server.Public.Store(true)
	assert.True(t, isPublic(t, "git@work:brain.git", ""))
	assert.True(t, isPublic(t, "ssh://git@"+gittest.HostName+":2222/brain.git", ""))

	for _, answer := range []http.Handler{http.NotFoundHandler(), http.RedirectHandler("https://other.test/brain.git/info/refs", http.StatusFound)} {
		server.Intercept(answer.ServeHTTP)
		_, unknown := newClient(t, "git@work:brain.git", "").CheckPublic(t.Context())
		require.ErrorContains(t, unknown, "https://hub.test/brain.git gave no clear answer")
	}
}

func TestTwinOf(t *testing.T) {
	twin, err := twinOf("user git\r\nhostname ssh.github.com\r\nport 443\r\n", "/you/brain.git")
	require.NoError(t, err)
	assert.Equal(t, "https://github.com/you/brain.git", twin.String())
	for _, settings := range []string{"", "hostname 127.0.0.1\n", "hostname fe80::1%eth0\n", "hostname nas\nproxyjump gate\n"} {
		_, err := twinOf(settings, "brain.git")
		assert.Error(t, err, settings)
	}
}

func TestRetryAfterHoldsBackEveryClientOfTheRepository(t *testing.T) {
	server, url := startRepository(t)
	t.Cleanup(holdOffs.Clear)
	useHelper(t, "another")
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusForbidden)
	})
	err := poll(t, newClient(t, url, gittest.Token))
	require.ErrorContains(t, err, "asked for no requests until")
	require.NotErrorIs(t, err, ErrNeedsCredentials)
	other := newLaptop(t, url, "other-token")
	require.Equal(t, err, poll(t, other.Client))
	require.Equal(t, err, other.push(brain.ID{}, other.commit("waits")))
	assert.EqualValues(t, 1, server.Requests.Load())
}

func TestRetryAfterValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := func(ahead time.Duration) string { return time.Now().Add(ahead).UTC().Format(http.TimeFormat) }
		for _, c := range []struct {
			code        int
			value, date string
			want        time.Duration
		}{
			{429, "120", "", 2 * time.Minute}, {503, date(time.Minute), "", time.Minute}, {503, date(5 * time.Hour), date(5*time.Hour - time.Minute), time.Minute},
			{429, "0", "", time.Second}, {429, date(-time.Hour), "", time.Second}, {429, strings.Repeat("9", 30), "", time.Hour},
			{429, "soon", "", 0}, {429, "-5", "", 0}, {403, "", "", 0}, {404, "60", "", 0},
		} {
			assert.Equal(t, c.want, retryAfter(&http.Response{StatusCode: c.code, Header: http.Header{"Retry-After": {c.value}, "Date": {c.date}}}), c)
		}
		var hold holdOff
		hold.note(busyError{until: time.Now().Add(time.Minute)})
		hold.note(errors.New("offline"))
		require.Error(t, hold.check())
		time.Sleep(time.Minute)
		require.NoError(t, hold.check())
	})
}

func TestIncludeIf(t *testing.T) {
	_, url := startRepository(t)
	useHelper(t, gittest.Token)
	home := os.Getenv("HOME")
	require.NoError(t, os.Rename(filepath.Join(home, ".gitconfig"), filepath.Join(home, "work.inc")))
	for condition, holds := range map[string]bool{
		"gitdir:~/work/": true, "gitdir:work/": true, "gitdir/i:~/WORK/": true, "gitdir:./work/**": true, "gitdir:~/work/brain/.git": true,
		"gitdir:~/play/": false, "gitdir:~/work": false, "gitdir:/work/": false,
		"hasconfig:remote.*.url:https://127.0.0.1:*/**": true, "hasconfig:remote.*.url:https://other.test/**": false,
	} {
		configureGit(t, "[includeIf %q]\npath = work.inc", condition)
		client := newClient(t, url, "")
		client.Folder = filepath.Join(home, "work", "brain")
		assert.Equal(t, holds, poll(t, client) == nil, condition)
	}
}

func TestAnIncludedSSHCommand(t *testing.T) {
	server := startSSH(t)
	gittest.Bare(t, filepath.Join(server.Home, "brain.git"), "main")
	gittest.WriteFile(t, filepath.Join(os.Getenv("HOME"), "work.inc"), fmt.Sprintf("[core]\nsshCommand = %q", os.Getenv("GIT_SSH_COMMAND")))
	t.Setenv("GIT_SSH_COMMAND", "")
	configureGit(t, "[core]\nsshCommand = false\n[includeIf \"gitdir:~/\"]\npath = ~/work.inc\n[url %q]\ninsteadOf = short:", server.URL(server.Home+"/"))
	require.NoError(t, poll(t, newClient(t, "short:brain.git", "")))
}

func TestInsteadOfGivesNoTokenToAnotherServer(t *testing.T) {
	server, url := startRepository(t)
	server.Public.Store(true)
	var sawCredentials atomic.Bool
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sawCredentials.CompareAndSwap(false, r.Header.Get("Authorization") != "")
		server.ServeHTTP(w, r)
	}))
	defer mirror.Close()
	t.Setenv("RELIC_SYNC_TOKEN", gittest.Token)

	configureGit(t, "[url %q]\ninsteadOf = %s", mirror.URL+"/", server.URL(""))
	a := newLaptop(t, url, gittest.Token)
	tip := a.commit("one")
	require.NoError(t, poll(t, a.Client))
	require.ErrorContains(t, a.push(brain.ID{}, tip), "git's insteadOf leads to")
	assert.Zero(t, server.Requests.Load())

	configureGit(t, "[url %q]\ninsteadOf = %s\n[url %[2]q]\npushInsteadOf = %[2]s", mirror.URL+"/", server.URL(""))
	require.NoError(t, a.push(brain.ID{}, tip), "the cure works without a restart")
	assert.False(t, sawCredentials.Load())

	configureGit(t, "[url \"git@hub.test:\"]\ninsteadOf = %s", server.URL(""))
	require.NoError(t, poll(t, newClient(t, url, gittest.Token)), "a remote with a token stays on HTTPS")
}

func TestAStaleCertificateFileStopsNoServerThatIsTrustedWithoutIt(t *testing.T) {
	server, url := startRepository(t)
	t.Setenv("GIT_SSL_CAINFO", "")
	t.Setenv("SSL_CERT_FILE", server.CAFile)
	configureGit(t, "[http]\nsslCAInfo = ~/gone.pem")
	require.NoError(t, poll(t, newClient(t, url, gittest.Token)))
}

func TestARefusalMentionsWholeNames(t *testing.T) {
	refusal := refusedPush{said: "locations:\n  path: notes/a b.md:34\nFile big.bin is too large. See 'c.md'."}
	for name, want := range map[string]bool{"notes/a b.md": true, "big.bin": true, "c.md": true, "a b.md": false, "big": false, "notes": false} {
		assert.Equal(t, want, refusal.Mentions(name), name)
	}
}
