package transport

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const giveToken = "repeat `relic-sync init` or `relic-sync remote add` with --token-file FILE, " +
	"holding a token that can read and write the repository, or sign in once with git and a credential helper"

// refusedOnWindows is WSAECONNREFUSED.
const refusedOnWindows = syscall.Errno(10061)

var errNoToken = fmt.Errorf("%w, and none were found: %s", ErrNeedsCredentials, giveToken)

// proxyRefusal is the HTTP status with which a proxy declined to connect.
type proxyRefusal int

func (p proxyRefusal) Error() string {
	if p == http.StatusProxyAuthRequired {
		return "the proxy wants a password: put it in HTTPS_PROXY, as in http://USER:PASSWORD@proxy:port"
	}
	return fmt.Sprintf("the proxy would not connect to the server (HTTP %d): check HTTPS_PROXY and the remote's address", int(p))
}

// explainStatus explains an answer other than 200.
func (d *webDialer) explainStatus(response *http.Response, signedIn credential) error {
	host, code := d.base.Host, response.StatusCode
	status := fmt.Sprintf("HTTP %d", code)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		if said, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10)); strings.TrimSpace(string(said)) != "" {
			status += " " + d.quote(string(said))
		}
	}
	switch {
	case code == http.StatusUnauthorized && !isPrivate(d.base):
		return fmt.Errorf("%s wants credentials, which are never sent over plain http: use its https address", host)
	case code == http.StatusUnauthorized && d.keys != nil && d.keys.elsewhere:
		return fmt.Errorf("git's insteadOf leads to %s, which wants credentials, and a token goes only to the server in the remote's own address: "+
			"use %s as the address, or sign in once with git and a credential helper", host, d.remote)
	case code == http.StatusUnauthorized && signedIn.anonymous():
		return errNoToken
	case code == http.StatusUnauthorized:
		return fmt.Errorf("%w, and refused the token or password as wrong or expired (%s): %s", ErrNeedsCredentials, status, giveToken)
	case code == http.StatusForbidden:
		return fmt.Errorf("%w with more rights: %s denied access (%s); %s", ErrNeedsCredentials, host, status, giveToken)
	case code == http.StatusNotFound || code == http.StatusGone:
		return fmt.Errorf("%s has no such repository, or hides it from this account (%s): "+
			"check the address and the token's access, or create the repository there, private and empty", host, status)
	case code == http.StatusProxyAuthRequired:
		return proxyRefusal(code)
	case code == http.StatusNetworkAuthenticationRequired:
		return errNotGit
	case code == http.StatusRequestEntityTooLarge:
		return refusedPush{Problem: brain.NewProblem(brain.RemoteRefused, "",
			fmt.Sprintf("%s takes no push this large (%s)", host, status), "raise its limit, or use the remote's SSH address")}
	case code == http.StatusTooManyRequests || code >= 500:
		return fmt.Errorf("%s is busy or out of order (%s): wait a while, then sync again", host, status)
	case code >= 300 && code < 400:
		return d.explainRedirect(response)
	}
	return fmt.Errorf("%s refused the request (%s): check the remote's address", host, status)
}

func (d *webDialer) explainRedirect(response *http.Response) error {
	to, err := response.Location()
	if err != nil {
		return errNotGit
	}
	shown := url.URL{Scheme: to.Scheme, Host: to.Host, Path: strings.TrimSuffix(to.Path, "/info/refs")}
	return fmt.Errorf("%s redirects to %s, which is not followed: if that is this network's sign-in page, open it in a browser; "+
		"if the repository has moved there, add it as the remote", d.base.Host, d.quote(shown.String()))
}

// explainFailure explains a request that got no answer.
func (d *webDialer) explainFailure(err error) error {
	var (
		proxy       proxyRefusal
		operation   *net.OpError
		lookup      *net.DNSError
		certificate *tls.CertificateVerificationError
		record      tls.RecordHeaderError
		request     *url.Error
	)
	if errors.As(err, &request) {
		err = request.Err
	}
	host := d.base.Host
	errors.As(err, &operation)
	switch {
	case errors.As(err, &proxy):
		return proxy
	case operation != nil && operation.Op == "proxyconnect":
		return fmt.Errorf("cannot reach the proxy (%s): check the network and HTTPS_PROXY", d.quote(operation.Err.Error()))
	case errors.As(err, &lookup):
		return errNoSuchHost(d.base.Hostname())
	case errors.As(err, new(x509.UnknownAuthorityError)) && d.unread != "":
		return fmt.Errorf("the certificate of %s is not trusted, and relic-sync cannot read certificates from %s: "+
			"point GIT_SSL_CAINFO, SSL_CERT_FILE or git's http.sslCAInfo at a PEM file", host, quote(d.unread))
	case errors.As(err, &certificate):
		return explainCertificate(host, certificate.Err)
	case errors.As(err, &record) || errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%s does not speak HTTPS: check the port in the remote's address, and whether this network has a sign-in page", host)
	case operation != nil && operation.Timeout():
		return errSilent
	case operation != nil && operation.Op == "dial" && (errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, refusedOnWindows)):
		return errConnectionRefused(host)
	case operation != nil && operation.Op == "dial":
		return errUnreachable(host)
	}
	return fmt.Errorf("the connection to %s broke off (%s): %s", host, d.quote(err.Error()), checkNetwork)
}

func explainCertificate(host string, err error) error {
	var (
		invalid   x509.CertificateInvalidError
		otherName x509.HostnameError
	)
	switch {
	case errors.As(err, &invalid) && invalid.Reason == x509.Expired:
		return fmt.Errorf("the certificate of %s has expired or is not valid yet: check this machine's clock, or have the certificate renewed", host)
	case errors.As(err, &otherName):
		return fmt.Errorf("the certificate of %s is for another name: "+
			"if this network has a sign-in page, open it in a browser; otherwise check the remote's address", host)
	}
	return fmt.Errorf("the certificate of %s is not trusted: if this network has a sign-in page, open it in a browser; "+
		"if the server is your own, name its authority's certificate file in GIT_SSL_CAINFO or git's http.sslCAInfo", host)
}
