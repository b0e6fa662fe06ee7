package gittest

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// Token is the password that an HTTPS server wants, with any user name.
	Token = "sesame-7f3a9c1e"
	// HostName is a name in an HTTPS server's certificate that no resolver knows, for use through a proxy.
	HostName = "hub.test"
)

// HTTPS is git http-backend behind TLS on 127.0.0.1.
type HTTPS struct {
	// Root holds the repositories, and CAFile the server's certificate.
	Root, CAFile string
	// Address is the host and port.
	Address string
	// Public lets anyone fetch. Requests counts what has arrived.
	Public   atomic.Bool
	Requests atomic.Int64

	backend   http.Handler
	intercept atomic.Pointer[http.HandlerFunc]
}

// StartHTTPS serves until the test ends.
func StartHTTPS(tb testing.TB) *HTTPS {
	tb.Helper()
	program := filepath.Join(Git(tb, "", "--exec-path"), "git-http-backend")
	s := &HTTPS{Root: tb.TempDir()}
	quiet := log.New(io.Discard, "", 0)
	s.backend = &cgi.Handler{
		Path: Need(tb, program), Logger: quiet, Stderr: io.Discard,
		Env: append(withoutUserConfig(), "GIT_PROJECT_ROOT="+s.Root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=owner", "PATH="+os.Getenv("PATH")),
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Requests.Add(1)
		if handler := s.intercept.Load(); handler != nil && *handler != nil {
			(*handler)(w, r)
		} else {
			s.ServeHTTP(w, r)
		}
	}))
	certificate := selfSigned(tb)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.EnableHTTP2, server.Config.ErrorLog = true, quiet
	server.StartTLS()
	tb.Cleanup(server.Close)
	s.Address = server.Listener.Addr().String()
	s.CAFile = WriteFile(tb, filepath.Join(tb.TempDir(), "ca.pem"),
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})))
	return s
}

// URL is the address of the repository Root/name.
func (s *HTTPS) URL(name string) string { return "https://" + s.Address + "/" + name }

// URLWithToken is URL with credentials in it.
func (s *HTTPS) URLWithToken(name string) string {
	return "https://owner:" + Token + "@" + s.Address + "/" + name
}

// Env makes git and relic-sync trust the server.
func (s *HTTPS) Env() []string { return []string{"GIT_SSL_CAINFO=" + s.CAFile} }

// Intercept hands all requests to handler, which may pass them to ServeHTTP. nil ends that.
func (s *HTTPS) Intercept(handler http.HandlerFunc) { s.intercept.Store(&handler) }

// ServeHTTP checks the token and runs git.
func (s *HTTPS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	open := s.Public.Load() && !strings.HasSuffix(r.URL.RequestURI(), "git-receive-pack")
	if _, password, _ := r.BasicAuth(); password != Token && !open {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	// CGI has to know the length of the body.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	s.backend.ServeHTTP(w, r)
}

func selfSigned(tb testing.TB) tls.Certificate {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: HostName}, DNSNames: []string{HostName}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(tb, err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}
