package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// newHTTPClient takes its proxy and its extra certificates from where git does. It never skips verification.
func newHTTPClient(ctx context.Context, remote *url.URL) (*http.Client, error) {
	settings := gitSettings(ctx, "--get-urlmatch", "http", remote.String())
	roots, err := trustedRoots(cmp.Or(os.Getenv("GIT_SSL_CAINFO"), settings["http.sslcainfo"]))
	if err != nil {
		return nil, err
	}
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
	}, nil
}

// trustedRoots adds to the system's certificates. Go reads SSL_CERT_FILE by itself, but not on macOS or Windows.
func trustedRoots(gitFile string) (*x509.CertPool, error) {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(gitFile, "~/") {
		gitFile = filepath.Join(home, gitFile[2:])
	}
	files := []string{gitFile, os.Getenv("SSL_CERT_FILE")}
	if cmp.Or(files...) == "" {
		return nil, nil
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
			return nil, fmt.Errorf("cannot read certificates from %s: "+
				"point GIT_SSL_CAINFO, SSL_CERT_FILE or git's http.sslCAInfo at a PEM file, or unset it", quote(file))
		}
	}
	return roots, nil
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
