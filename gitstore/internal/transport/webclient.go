package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// newHTTPClient takes its proxy and its extra certificates from where git does. It never skips verification.
func newHTTPClient(ctx context.Context, remote *url.URL, git userGit) (client *http.Client, unread string) {
	settings := git.settings(ctx, "--get-urlmatch", "http", remote.String())
	roots, unread := trustedRoots(cmp.Or(os.Getenv("GIT_SSL_CAINFO"), settings["http.sslcainfo"]))
	proxies := httpproxy.FromEnvironment()
	fallback := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	proxies.HTTPSProxy = cmp.Or(settings["http.proxy"], proxies.HTTPSProxy, fallback)
	proxies.HTTPProxy = cmp.Or(settings["http.proxy"], proxies.HTTPProxy, fallback)
	proxyFor := proxies.ProxyFunc()
	return &http.Client{
		CheckRedirect: checkRedirect,
		Transport: &http.Transport{
			Proxy:                  func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) },
			OnProxyConnectResponse: checkProxy,
			TLSClientConfig:        &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
			ForceAttemptHTTP2:      true,
			IdleConnTimeout:        time.Minute,
		},
	}, unread
}

// trustedRoots adds to the system's certificates. Go reads SSL_CERT_FILE by itself, but not on macOS or Windows.
// A file that cannot be read adds nothing, which matters only to a server that needs it.
func trustedRoots(gitFile string) (roots *x509.CertPool, unread string) {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(gitFile, "~/") {
		gitFile = filepath.Join(home, gitFile[2:])
	}
	files := []string{gitFile, os.Getenv("SSL_CERT_FILE")}
	if cmp.Or(files...) == "" {
		return nil, ""
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, file := range files {
		if file == "" {
			continue
		}
		if text, err := os.ReadFile(file); err != nil || !roots.AppendCertsFromPEM(text) {
			unread = file
		}
	}
	return roots, unread
}

const maxRedirects = 5

// checkRedirect lets neither credentials nor the brain go anywhere but to the server that the user named.
func checkRedirect(request *http.Request, earlier []*http.Request) error {
	from, to := earlier[len(earlier)-1].URL, request.URL
	sameServer := from.Scheme == to.Scheme && port(from) == port(to)
	upgrade := from.Scheme == "http" && to.Scheme == "https" && port(to) == "443"
	if len(earlier) > maxRedirects || earlier[0].Method != http.MethodGet ||
		!strings.EqualFold(from.Hostname(), to.Hostname()) || !sameServer && !upgrade {
		return http.ErrUseLastResponse
	}
	return nil
}

func port(address *url.URL) string {
	if address.Scheme == "https" {
		return cmp.Or(address.Port(), "443")
	}
	return cmp.Or(address.Port(), "80")
}

func checkProxy(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return proxyRefusal(response.StatusCode)
	}
	return nil
}
