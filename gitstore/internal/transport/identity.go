package transport

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/kevinburke/ssh_config"
)

// Identity is the same for every spelling of one repository's address: "host/path" in lower case, with no login, port or
// ".git". It is "" for a folder, which means nothing on another laptop.
func Identity(ctx context.Context, address string) string {
	host, path := locate(address)
	// Only a shorthand such as gh:you/shop is expanded. A mirror that stands in for a real host is this laptop's affair.
	if !strings.Contains(host, ".") {
		expanded, _ := userGit{}.rewrite(ctx, address)
		host, path = locate(expanded)
	}
	if host == "" {
		return ""
	}
	for _, prefix := range []string{"www.", "ssh.", "altssh."} {
		host = strings.TrimPrefix(host, prefix)
	}
	path = strings.TrimSuffix(strings.TrimRight(strings.ToLower(path), "/"), ".git")
	return host + "/" + strings.Trim(strings.TrimPrefix(strings.TrimLeft(path, "/"), "~/"), "/")
}

func locate(address string) (host, path string) {
	if rest, isGit := strings.CutPrefix(address, "git://"); isGit {
		address = "https://" + rest
	}
	if !IsNetwork(address) {
		return "", ""
	}
	endpoint, err := Parse(address)
	switch {
	case err != nil:
		return "", ""
	case endpoint.web != nil:
		return strings.ToLower(endpoint.web.Hostname()), endpoint.web.Path
	}
	return strings.ToLower(realHost(endpoint.ssh.host)), endpoint.ssh.path
}

// realHost resolves an alias of ~/.ssh/config, as people with two accounts at one forge have. A name is better than an IP address.
func realHost(alias string) string {
	home, _ := os.UserHomeDir()
	text, _ := os.ReadFile(filepath.Join(home, ".ssh", "config"))
	config, err := ssh_config.DecodeBytes(text)
	if err != nil {
		return alias
	}
	host, _ := config.Get(alias, "HostName")
	if host == "" || net.ParseIP(host) != nil {
		return alias
	}
	return strings.ReplaceAll(host, "%h", alias)
}
