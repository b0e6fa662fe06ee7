package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// publicTimeout is short, since many SSH servers drop what is sent to their HTTPS port.
const publicTimeout = 5 * time.Second

// CheckPublic reports whether the remote lists its branches to a stranger. An error says why that is not known.
func (c *Client) CheckPublic(ctx context.Context) (public bool, unknown error) {
	c.findRoutes(ctx)
	public, unknown = c.askAsStranger(ctx, c.fetches.dialer)
	if public || c.pushes.dialer == c.fetches.dialer {
		return public, unknown
	}
	return c.askAsStranger(ctx, c.pushes.dialer)
}

func (c *Client) askAsStranger(ctx context.Context, usual dialer) (bool, error) {
	web, err := usual.stranger(ctx)
	if err != nil {
		return false, err
	}
	_, isTwin := usual.(*sshDialer)
	if isTwin {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, publicTimeout)
		defer cancel()
	}
	// What a server asks of strangers does not hold back the owner, so this client shares no hold-off.
	asker := Client{GreetingTimeout: c.GreetingTimeout, TransferTimeout: c.TransferTimeout, routed: true, fetches: route{dialer: web}, holdOff: &holdOff{}}
	_, err = asker.list(ctx)
	_, isBusy := errors.AsType[busyError](err)
	switch {
	case err == nil:
		return true, nil
	case web.status == http.StatusUnauthorized:
		return false, nil
	// Any web server says these, but only at the remote's own address are they known to be about the repository.
	case !isTwin && !isBusy && (web.status == http.StatusForbidden || web.status == http.StatusNotFound):
		return false, nil
	}
	return false, fmt.Errorf("%s gave no clear answer", web.remote)
}

func (d *webDialer) stranger(context.Context) (*webDialer, error) {
	return &webDialer{remote: d.remote, base: d.remote, git: d.git}, nil
}

// stranger asks ssh itself what an alias stands for, since only it knows all of its configuration.
func (d *sshDialer) stranger(ctx context.Context) (*webDialer, error) {
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	var settings []byte
	if program := findSSH(ctx, d.target, d.git); program.variant == "ssh" {
		settings, _ = program.command(ctx, append(withPort([]string{"-G"}, "-p", d.target), "--", d.target.destination())...).Output()
	}
	twin, err := twinOf(string(settings), d.target.path)
	return &webDialer{remote: twin, base: twin, git: d.git}, err
}

// twinOf is the HTTPS address that a forge gives a repository, given what `ssh -G` says of its host.
func twinOf(sshSettings, path string) (*url.URL, error) {
	settings := map[string]string{}
	for line := range strings.Lines(sshSettings) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		settings[name] = value
	}
	host := strings.ToLower(settings["hostname"])
	switch {
	case host == "":
		return nil, errors.New("ssh does not say which host it connects to")
	case net.ParseIP(host) != nil || strings.Contains(host, ":"):
		return nil, errors.New("its host has no name by which to ask over HTTPS")
	case cmp.Or(settings["proxyjump"], "none") != "none":
		return nil, errors.New("its host is reached through another")
	case host == "ssh.github.com", host == "altssh.gitlab.com", host == "altssh.bitbucket.org":
		_, host, _ = strings.Cut(host, ".") // These names have SSH on the HTTPS port.
	}
	return &url.URL{Scheme: "https", Host: host, Path: "/" + strings.TrimPrefix(strings.TrimLeft(path, "/"), "~/")}, nil
}
