package transport

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func startRepository(t *testing.T) (server *gittest.HTTPS, url string) {
	t.Helper()
	server = startHTTPS(t)
	gittest.Bare(t, filepath.Join(server.Root, "brain.git"), "main")
	return server, server.URL("brain.git")
}

func poll(t *testing.T, client *Client) error {
	t.Helper()
	_, err := client.Tip(t.Context())
	return err
}

// useHelper installs a credential helper that gives password, and returns a func that lists what it was asked.
func useHelper(t *testing.T, password string) (calls func() []string) {
	t.Helper()
	home := os.Getenv("HOME")
	log := gittest.WriteFile(t, filepath.Join(home, "calls"), "")
	helper := gittest.WriteFile(t, filepath.Join(home, "helper"),
		fmt.Sprintf("#!/bin/sh\necho $1 >> '%s'\necho username=owner\necho password=%s\n", log, password))
	gittest.WriteFile(t, filepath.Join(home, ".gitconfig"), "[credential]\nhelper = "+filepath.ToSlash(helper))
	return func() []string {
		text, err := os.ReadFile(log)
		require.NoError(t, err)
		return strings.Fields(string(text))
	}
}

func TestCredentials(t *testing.T) {
	server, url := startRepository(t)

	err := poll(t, newClient(t, url, ""))
	require.ErrorIs(t, err, ErrNeedsCredentials)
	require.ErrorContains(t, err, "none were found")
	require.ErrorContains(t, poll(t, newClient(t, url, "stale")), "wrong or expired")

	calls := useHelper(t, gittest.Token)
	server.Requests.Store(0)
	require.NoError(t, poll(t, newClient(t, url, gittest.Token+"\r\n")))
	assert.EqualValues(t, 1, server.Requests.Swap(0), "a given token is sent at once")
	assert.Empty(t, calls())

	client := newClient(t, url, "")
	for range 3 {
		require.NoError(t, poll(t, client))
	}
	assert.EqualValues(t, 4, server.Requests.Load(), "only the first poll is challenged")
	assert.Equal(t, []string{"get", "store"}, calls())
	require.NoError(t, poll(t, newClient(t, strings.Replace(url, "://", "://owner@", 1), "")), "a lone name may be a user's")

	calls = useHelper(t, "stale")
	t.Setenv("RELIC_SYNC_TOKEN", "owner:"+gittest.Token)
	require.NoError(t, poll(t, newClient(t, url, "")))
	assert.Equal(t, []string{"get", "erase"}, calls())

	t.Setenv("PATH", t.TempDir())
	require.NoError(t, poll(t, newClient(t, url, "")), "git is not needed")
}

func TestPublicRemote(t *testing.T) {
	server, url := startRepository(t)
	useHelper(t, gittest.Token)
	assert.False(t, isPublic(t, url, gittest.Token))
	server.Public.Store(true)
	assert.True(t, isPublic(t, url, gittest.Token))

	a := newLaptop(t, url, "")
	require.NoError(t, a.push(brain.ID{}, a.commit("only the push needs credentials")))
}

func answer(status int, kind, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", kind)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestNoStrangeAnswerIsAnEmptyRemote(t *testing.T) {
	server, url := startRepository(t)
	const greeting = "application/x-git-upload-pack-advertisement"
	for _, c := range []struct {
		status           int
		kind, body, want string
	}{
		{200, "text/html", "<html>Accept our terms</html>", "sign-in page"},
		{200, "text/plain", "", "sign-in page"},
		{200, greeting, "", "sign-in page"},
		{200, greeting, "001e# service=git-upload-pack\n0000", "sign-in page"},
		{200, greeting, "0012ERR suspended\n", `"suspended"`},
		{204, greeting, "", "HTTP 204"},
		{401, "text/plain", "bad token " + gittest.Token, `"bad token ***"`},
		{403, "text/plain", "Write access \x1b[2Jnot granted", `"Write access not granted"`},
		{404, "text/html", "", "no such repository"},
		{503, "text/html", "", "wait a while"},
		{511, "text/html", "", "sign-in page"},
	} {
		server.Intercept(answer(c.status, c.kind, c.body))
		err := poll(t, newClient(t, url, gittest.Token))
		require.ErrorContains(t, err, c.want, "%v", c)
		assert.NotContains(t, err.Error(), gittest.Token)
	}
}

func TestTransferThatGoesWrong(t *testing.T) {
	server, url := startRepository(t)
	a := newLaptop(t, url, gittest.Token)
	first := a.commit("one")
	require.NoError(t, a.push(brain.ID{}, first))
	second := a.commit("two")
	afterGreeting := func(handler http.HandlerFunc) {
		server.Intercept(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				server.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", r.Header.Get("Accept"))
			handler(w, r)
		})
	}
	bothFail := func(want error) {
		_, err := a.fetch()
		require.ErrorIs(t, err, want)
		require.ErrorIs(t, a.push(first, second), want)
	}

	afterGreeting(func(http.ResponseWriter, *http.Request) {})
	bothFail(errCutOff)
	afterGreeting(answer(200, "text/html", "<html>"))
	bothFail(errNotGit)

	a.TransferTimeout = 200 * time.Millisecond
	afterGreeting(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "0008NAK\n0100\x01PACK"[strings.Count(r.URL.Path, "receive")*8:])
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	bothFail(errSilent)
}

func TestServerThatAnswersDuringTheUpload(t *testing.T) {
	server, url := startRepository(t)
	server.Intercept(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, receivePack) {
			w.Header().Set("Content-Type", r.Header.Get("Accept"))
			_ = http.NewResponseController(w).Flush()
		}
		server.ServeHTTP(w, r)
	})
	a := newLaptop(t, url, gittest.Token)
	require.NoError(t, a.push(brain.ID{}, a.commit(noise(2*maxBuffered))))
}

func TestRedirects(t *testing.T) {
	server, _ := startRepository(t)
	other := gittest.StartHTTPS(t)
	t.Setenv("SSL_CERT_FILE", other.CAFile)
	server.Intercept(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/renamed.git/info/refs":
			http.Redirect(w, r, "/brain.git/info/refs?"+r.URL.RawQuery, http.StatusMovedPermanently)
		case "/away.git/info/refs":
			http.Redirect(w, r, other.URLWithToken("login?session=private"), http.StatusFound)
		case "/plain.git/info/refs":
			http.Redirect(w, r, "http://"+server.Address+"/brain.git/info/refs", http.StatusFound)
		default:
			server.ServeHTTP(w, r)
		}
	})
	a := newLaptop(t, server.URL("renamed.git"), gittest.Token)
	require.NoError(t, a.push(brain.ID{}, a.commit("follows a rename")))

	require.ErrorContains(t, poll(t, newClient(t, server.URL("away.git"), gittest.Token)), `redirects to "`+other.URL("login")+`"`)
	assert.Zero(t, other.Requests.Load())
	require.ErrorContains(t, poll(t, newClient(t, server.URL("plain.git"), gittest.Token)), "not followed")
}

func TestCertificates(t *testing.T) {
	server, url := startRepository(t)
	client := newClient(t, url, gittest.Token)
	t.Setenv("GIT_SSL_NO_VERIFY", "1")
	t.Setenv("GIT_SSL_CAINFO", gittest.StartHTTPS(t).CAFile)
	require.ErrorContains(t, poll(t, client), "is not trusted")
	t.Setenv("GIT_SSL_CAINFO", filepath.Join(server.Root, "missing.pem"))
	require.ErrorContains(t, poll(t, client), "cannot read certificates")

	t.Setenv("GIT_SSL_CAINFO", "")
	gittest.WriteFile(t, filepath.Join(os.Getenv("HOME"), ".gitconfig"),
		fmt.Sprintf("[http %q]\nsslCAInfo = %s", server.URL(""), filepath.ToSlash(server.CAFile)))
	require.NoError(t, poll(t, client), "the cure works without a restart")
}

func TestProxy(t *testing.T) {
	server, _ := startRepository(t)
	var sawCredentials atomic.Bool
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") == "":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			tunnel(w, r, server.Address)
		default:
			sawCredentials.CompareAndSwap(false, r.Header.Get("Authorization") != "")
			server.ServeHTTP(w, r)
		}
	}))
	defer proxy.Close()
	remote := gittest.HostName + "/brain.git"

	t.Setenv("HTTPS_PROXY", proxy.URL)
	require.ErrorContains(t, poll(t, newClient(t, "https://"+remote, gittest.Token)), "the proxy wants a password")
	t.Setenv("HTTPS_PROXY", "")
	t.Setenv("ALL_PROXY", strings.Replace(proxy.URL, "://", "://me:pw@", 1))
	require.NoError(t, poll(t, newClient(t, "https://"+remote, gittest.Token)))

	require.ErrorContains(t, poll(t, newClient(t, "http://"+remote, gittest.Token)), "never sent over plain http")
	assert.False(t, sawCredentials.Load())
}

func tunnel(w http.ResponseWriter, r *http.Request, address string) {
	far, err := new(net.Dialer).DialContext(r.Context(), "tcp", address)
	if err != nil {
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(far, near) }()
	_, _ = io.Copy(near, far)
}

func TestPlainHTTPOnLoopback(t *testing.T) {
	server, _ := startRepository(t)
	plain := httptest.NewServer(server)
	defer plain.Close()
	a := newLaptop(t, plain.URL+"/brain.git/", gittest.Token)
	require.NoError(t, a.push(brain.ID{}, a.commit(noise(maxBuffered))))
	require.ErrorContains(t, poll(t, newClient(t, strings.Replace(plain.URL, "http", "https", 1), "")), "does not speak HTTPS")
}

func TestExplainFailure(t *testing.T) {
	endpoint, err := Parse("https://hub.test/brain.git")
	require.NoError(t, err)
	for want, cause := range map[string]error{
		"cannot look up hub.test": &net.OpError{Op: "dial", Err: &net.DNSError{}},
		"seems to be offline":     &net.OpError{Op: "dial", Err: syscall.ENETUNREACH},
		"cannot reach the proxy":  &net.OpError{Op: "proxyconnect", Err: &net.DNSError{}},
		"did not answer in time":  &net.OpError{Op: "read", Err: os.ErrDeadlineExceeded},
		"this machine's clock":    &tls.CertificateVerificationError{Err: x509.CertificateInvalidError{Reason: x509.Expired}},
		"for another name":        &tls.CertificateVerificationError{Err: x509.HostnameError{}},
		"broke off":               io.ErrUnexpectedEOF,
	} {
		require.ErrorContains(t, (&webDialer{base: endpoint.web}).explainFailure(cause), want)
	}
}
