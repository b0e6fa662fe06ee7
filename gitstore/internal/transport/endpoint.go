package transport

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Endpoint is a network remote's location.
type Endpoint struct {
	// URL is free of credentials. Token is what an HTTPS URL carried: "USER:TOKEN", or "NAME:" for a lone name,
	// which may be either.
	URL, Token string

	web *url.URL // nil for SSH
	ssh sshTarget
}

type sshTarget struct{ user, host, port, path string }

var (
	schemePattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*)(://|::)`)
	scpPattern    = regexp.MustCompile(`^(?:([^/\\:]*)@)?(\[[^/\]]*\]|[^/\\:@]*):(.*)$`)
	drivePattern  = regexp.MustCompile(`^[A-Za-z]:[/\\]`)
	// ssh pastes these two into the shell commands of its configuration.
	sshNamePattern = regexp.MustCompile(`^[\pL\pN_:][\pL\pN_.:%@+-]*$`)
	// An address that lost its "https://" or a slash of it must not be kept, and shown, as a host and a path.
	mistypedPattern = regexp.MustCompile(`(?i)^(https?|ssh):/|^[^/@:\[]*:[^/@]*@[^/]*[/:]`)
)

// The errors of this file never quote the address, which may hold a token.
var errMalformed = errors.New("the remote's address is not well formed: " +
	"write it like git@host:you/brain.git, ssh://you@host/path or https://host/you/brain.git")

// IsNetwork reports whether git would take address for something other than a path or a file URL.
func IsNetwork(address string) bool {
	if scheme := schemePattern.FindStringSubmatch(address); scheme != nil {
		return !strings.EqualFold(scheme[0], "file://")
	}
	return scpPattern.MatchString(address) && !drivePattern.MatchString(address)
}

// Parse reads an ssh, scp-style, https or http address.
func Parse(address string) (Endpoint, error) {
	if strings.ContainsFunc(address, unicode.IsControl) {
		return Endpoint{}, errMalformed
	}
	scheme := schemePattern.FindStringSubmatch(address)
	if scheme == nil {
		return parseSCP(address)
	}
	switch strings.ToLower(scheme[0]) {
	case "https://", "http://":
		return parseWeb(address)
	case "ssh://", "git+ssh://", "ssh+git://":
		return parseSSH(address, address[len(scheme[0]):])
	}
	return Endpoint{}, fmt.Errorf("%s remotes are not supported: use an SSH or HTTPS address, or a folder", scheme[0])
}

func parseWeb(address string) (Endpoint, error) {
	web, err := url.Parse(address)
	// An @ in the path is the end of a password that holds a slash, unless it starts a folder's name.
	if err != nil || web.Hostname() == "" || !validPort(web.Port()) ||
		strings.Count(web.Path, "@") > strings.Count(web.Path, "/@") && web.User == nil && strings.Contains(web.Host, ":") {
		return Endpoint{}, errMalformed
	}
	if strings.ContainsAny(address, "?#") {
		return Endpoint{}, errors.New("the remote's address has a ? or # part: use the address that the host gives for cloning")
	}
	var token string
	if password, _ := web.User.Password(); web.User.Username() != "" {
		token = web.User.Username() + ":" + password
	} else {
		token = password
	}
	web.User = nil
	return Endpoint{URL: web.String(), Token: token, web: web}, nil
}

func parseSCP(address string) (Endpoint, error) {
	parts := scpPattern.FindStringSubmatch(address)
	if parts == nil || mistypedPattern.MatchString(address) {
		return Endpoint{}, errMalformed
	}
	return sshEndpoint(address, sshTarget{user: parts[1], host: strings.Trim(parts[2], "[]"), path: parts[3]})
}

func parseSSH(address, rest string) (Endpoint, error) {
	authority, path, _ := strings.Cut(rest, "/")
	var target sshTarget
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		target.user, authority = unescape(authority[:at]), authority[at+1:]
	}
	if strings.Contains(target.user, ":") {
		return Endpoint{}, errors.New("an SSH address cannot hold a password: leave it out, and log in with a key")
	}
	var err error
	if target.host, target.port, err = net.SplitHostPort(authority); err != nil {
		target.host = strings.Trim(authority, "[]")
	}
	if !validPort(target.port) {
		return Endpoint{}, errors.New("the remote's port is not a number: write ssh://host/path, ssh://host:22/path or host:path")
	}
	if target.path = unescape(path); path != "" && target.path[0] != '~' {
		target.path = "/" + target.path
	}
	return sshEndpoint(address, target)
}

// sshEndpoint refuses whatever ssh, or git on the server, could take for an option.
func sshEndpoint(address string, target sshTarget) (Endpoint, error) {
	if !sshNamePattern.MatchString(target.host) || target.user != "" && !sshNamePattern.MatchString(target.user) ||
		target.path == "" || target.path[0] == '-' || strings.ContainsFunc(target.path, unicode.IsControl) {
		return Endpoint{}, errMalformed
	}
	return Endpoint{URL: address, ssh: target}, nil
}

func validPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil && number > 0
}

// unescape leaves a stray % alone, as git does.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// destination is the host as ssh's command line takes it.
func (t sshTarget) destination() string {
	if t.user == "" {
		return t.host
	}
	return t.user + "@" + t.host
}
