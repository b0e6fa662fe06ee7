package transport

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
)

// route is where git's configuration sends the fetches, or the pushes, of an address.
type route struct {
	address string
	git     userGit
	dialer  dialer
}

// findRoutes keeps the dialers that are still right, since they remember which credential works.
func (c *Client) findRoutes(ctx context.Context) {
	git := gitFor(ctx, c.typed.URL, c.Folder)
	fetch, push := git.rewrite(ctx, c.typed.URL)
	routeTo := func(address string) route {
		for _, known := range []route{c.fetches, c.pushes} {
			if known.address == address && slices.Equal(known.git.options, git.options) {
				return known
			}
		}
		return route{address, git, c.dialerTo(address, git)}
	}
	c.fetches = routeTo(fetch)
	c.pushes = routeTo(push)
	c.routed = true
}

// dialerTo gives the remote's token only to the server that the user named with it.
func (c *Client) dialerTo(address string, git userGit) dialer {
	token := cmp.Or(c.login.token, c.typed.Token)
	to, err := Parse(address)
	// A token asks for HTTPS, and a service may not have the keys that the user's git has.
	if err != nil || !IsNetwork(address) || to.web == nil && c.typed.web != nil && token != "" {
		to = c.typed
	}
	if to.web == nil {
		return &sshDialer{target: to.ssh, git: git}
	}
	elsewhere := !isSameServer(to.web, c.typed.web)
	if elsewhere {
		token = ""
	}
	return &webDialer{remote: to.web, base: to.web, git: git, keys: newKeyring(to.web, cmp.Or(token, to.Token), git, elsewhere)}
}

func isSameServer(a, b *url.URL) bool {
	return b != nil && a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}
