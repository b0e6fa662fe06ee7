package app

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

type (
	// Remote is a place that the brain syncs with.
	Remote = state.Remote
	// Connection is a remote to add, with its credentials and the owner's answers so far.
	Connection = remotes.Connection
	// Side is one of two brains that are being united.
	Side = remotes.Side
)

// The sides. The remote one may also be an import.
const LocalSide, RemoteSide = remotes.Local, remotes.Remote

// CheckRemoteName refuses a name that no remote can have.
func CheckRemoteName(name string) error {
	if err := state.CheckRemoteName(name); err != nil {
		return misuse("%v", err)
	}
	return nil
}

// NewConnection checks a remote's name and address. A login in the address becomes the Token.
func NewConnection(name, address string) (Connection, error) {
	parsed, err := gitstore.ParseAddress(address)
	return Connection{Name: name, URL: parsed.URL, Token: parsed.Token}, cmp.Or(CheckRemoteName(name), err)
}

// ParseKey finds a Connection's Key in the text of a key file.
func ParseKey(text string) (string, error) { return gitstore.ParseKey([]byte(text)) }

// AddRemote joins a remote and syncs. Where the owner has to decide, it changes nothing and fails with a problem of one
// of these kinds. Set the answer in the connection, and call it again:
//
//	brain.OtherSoul         Soul
//	brain.OtherBrain        Blend
//	brain.PublicRemote      RefusePublic, to false
//	brain.NeedsCredentials  Token
func (b Brain) AddRemote(ctx context.Context, connection Connection) error {
	return explainMissingParent(&connection, b.do(ctx, control.Request{Op: control.AddRemote, Connection: connection}))
}

// explainMissingParent says why a path remote that is being added was not made.
func explainMissingParent(remote *Connection, err error) error {
	if err == nil || remote == nil || remote.Moved || !filepath.IsAbs(remote.URL) || !isMissing(filepath.Dir(remote.URL)) {
		return err
	}
	return fmt.Errorf("%w\nA new remote is made only in a folder that exists, and %s does not. "+
		"A server's address looks like git@host:you/brain.git or https://host/you/brain.git", err, filepath.Dir(remote.URL))
}

// RemoveRemote stops syncing with a remote. What it holds stays there.
func (b Brain) RemoveRemote(ctx context.Context, name string) error {
	return b.do(ctx, control.Request{Op: control.RemoveRemote, Remote: name})
}

// Withhold keeps the earlier versions of the files at or below the paths from a remote that refuses them, and syncs with it.
func (b Brain) Withhold(ctx context.Context, remote string, typed []string) error {
	request := control.Request{Op: control.Withhold, Remote: remote}
	err := b.read(func(view *history.View) (err error) {
		request.Paths, err = b.knownPaths(view, typed)
		return err
	})
	if err != nil {
		return err
	}
	return b.do(ctx, request)
}

// Remotes lists the remotes.
func (b Brain) Remotes() ([]Remote, error) {
	config, err := b.store.Config()
	return config.Remotes, err
}

// Key returns the key of the Brain's named remote or, if name is "", its only key. With no one brain, it is the shared remote's.
func (l Laptop) Key(name string) (string, error) {
	b, err := l.Brain()
	if err == nil {
		return b.key(name)
	}
	if saved, _ := l.home.Setup(); saved.Remote.Encrypted() && name == "" && l.options.Brain == "" {
		return l.home.Files().Key(saved.Remote)
	}
	return "", err
}

func (b Brain) key(name string) (string, error) {
	all, err := b.Remotes()
	if err != nil {
		return "", err
	}
	var keys []string
	for _, remote := range all {
		if remote.Encrypted() && (name == "" || name == remote.Name) {
			key, err := b.store.Key(remote)
			if err != nil {
				return "", err
			}
			keys = append(keys, key)
		}
	}
	switch keys = slices.Compact(keys); {
	case len(keys) == 1:
		return keys[0], nil
	case len(keys) > 1:
		return "", brain.Refuse("", "the remotes have different keys", "name one: relic-sync key show REMOTE")
	case name != "":
		return "", brain.Refuse("", "there is no encrypted remote named "+name, "see: relic-sync remote list")
	}
	key, err := b.store.LatestKey()
	if key == "" && err == nil {
		err = brain.Refuse("", "this brain has no key", "one is made by: relic-sync remote add NAME ADDRESS --encrypt")
	}
	return key, err
}
