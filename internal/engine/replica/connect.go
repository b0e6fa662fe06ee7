package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Connection is a remote to add, or to add again with other credentials.
type Connection struct {
	Name  string `json:"name"`
	URL   string `json:"url"`
	Token string `json:"token,omitempty"`
	// Key is an age identity. Encrypt asks for encryption with the brain's key, or a new one.
	Key     string `json:"key,omitempty"`
	Encrypt bool   `json:"encrypt,omitempty"`
	// Soul says whose core fields win if the remote has others.
	Soul Side `json:"soul,omitempty"`
	// AllowSecrets lets the credentials that are in the history reach an unencrypted remote.
	AllowSecrets bool `json:"allow_secrets,omitempty"`
	// Blend unites the folder with another brain of this laptop on the remote, though they have nothing in common.
	Blend bool `json:"blend,omitempty"`
	// RefusePublic turns the warning about a remote that anyone can read into a refusal.
	RefusePublic bool `json:"refuse_public,omitempty"`
}

// AddRemote joins a remote and syncs.
func (r *Replica) AddRemote(ctx context.Context, connection Connection, progress brain.Progress) error {
	r.joining.Lock()
	defer r.joining.Unlock()
	if err := r.Capture(progress); err != nil {
		return err
	}
	if err := r.connect(ctx, Setup{Remote: &connection}, progress); err != nil {
		return err
	}
	return r.Exchange(ctx, connection.Name, Poll, progress)
}

// connect looks at the remote before it changes anything, then joins it.
func (r *Replica) connect(ctx context.Context, setup Setup, progress brain.Progress) error {
	connection := *setup.Remote
	newKey, err := r.complete(&connection)
	if err != nil {
		return err
	}
	_, again := r.Config().Remote(connection.Name)
	if again {
		// The two links share what the repository remembers of the remote, so the old one must rest.
		if old, err := r.link(connection.Name); err == nil {
			release, err := old.take(ctx)
			if err != nil {
				return err
			}
			defer release()
		}
	}
	link, err := r.newLink(state.Remote{Name: connection.Name, URL: connection.URL}, connection.Token, connection.Key)
	if err != nil {
		return err
	}
	remote, allowed, err := r.survey(ctx, link, setup, connection, progress)
	if err == nil {
		err = r.step(func() error {
			// The guard went on during the survey, and held nothing back for this remote.
			if connection.Key == "" {
				if _, err := r.checkOutgoing(ctx, link, r.at.Head, remote.checked, nil); err != nil {
					return err
				}
			}
			return r.join(link, setup, connection, remote, allowed, progress)
		})
	}
	if _, configured := r.Config().Remote(connection.Name); !configured {
		return errors.Join(err, link.remote.Forget())
	}
	r.events.send(Event{Kind: RemotesChanged})
	if newKey {
		r.events.send(Event{Warning, "a new key encrypts this remote, and only this laptop has it", []string{
			"Keep a copy somewhere safe, such as a password manager: relic-sync key show",
			"Without it nobody can read the remote, you included. The next laptop needs it for --key-file."}})
	}
	return err
}

// complete checks the connection's name and fills in the credentials that the brain already has.
func (r *Replica) complete(connection *Connection) (newKey bool, err error) {
	if err := state.CheckRemoteName(connection.Name); err != nil {
		return false, err
	}
	if disk.Holds(r.store.Brain, connection.URL) || disk.Holds(r.store.Path, connection.URL) {
		return false, fmt.Errorf("%s is inside the brain or its state folder; put the remote somewhere else", connection.URL)
	}
	for _, remote := range r.Config().Remotes {
		sameName, sameURL := strings.EqualFold(remote.Name, connection.Name), remote.URL == connection.URL
		if (sameName || sameURL) && (remote.Name != connection.Name || !sameURL) {
			return false, fmt.Errorf("the remote %s is already %s; for another remote use another name and address, "+
				"or first run: relic-sync remote remove %s", remote.Name, remote.URL, remote.Name)
		}
		if sameName && connection.Token == "" {
			if connection.Token, err = r.store.Token(remote.Name); err != nil {
				return false, err
			}
		}
		if sameName && connection.Key == "" {
			if connection.Key, err = r.store.Key(remote); err != nil {
				return false, err
			}
		}
	}
	if !connection.Encrypt || connection.Key != "" {
		return false, nil
	}
	if connection.Key, err = r.store.LatestKey(); connection.Key != "" || err != nil {
		return false, err
	}
	connection.Key, err = gitstore.NewKey()
	return true, err
}

// survey fetches the remote and refuses one that should not be joined.
// It returns the fingerprints of the credentials that the owner lets through.
func (r *Replica) survey(ctx context.Context, link *link, setup Setup, connection Connection, progress brain.Progress) (remoteBrain, []string, error) {
	if _, again := r.Config().Remote(connection.Name); !again {
		if err := r.createRemote(link); err != nil {
			return remoteBrain{}, nil, err
		}
	}
	if link.remote.IsPublic(ctx) {
		const cause = "anyone can read this remote without credentials"
		const cure = "A brain does not belong in a public repository: make it private, or use --encrypt"
		if connection.RefusePublic && connection.Key == "" {
			return remoteBrain{}, nil, brain.NewProblem(brain.PublicRemote, connection.URL, connection.URL+": "+cause, cure)
		}
		r.events.send(Event{Warning, connection.URL + " is PUBLIC: " + cause, []string{cure}})
	}
	tip, err := link.remote.Fetch(ctx, progress)
	if err != nil {
		return remoteBrain{}, nil, history.Advise(err)
	}
	remote, err := r.recognize(setup, connection, tip)
	if err != nil || connection.Key != "" {
		return remote, nil, err
	}
	remote.checked = r.board.currentHead()
	fingerprints, err := r.checkOutgoing(ctx, link, remote.checked, tip, progress)
	if connection.AllowSecrets && len(fingerprints) > 0 {
		err = nil
	}
	return remote, fingerprints, err
}

// createRemote makes a path remote that is not there yet, and says so, since a mistyped path also makes one.
func (r *Replica) createRemote(link *link) error {
	exists := func() bool {
		dir, err := r.store.System.OpenDir(link.remote.WatchDir())
		return err == nil && dir.Close() == nil
	}
	isNew := link.remote.WatchDir() != "" && !exists()
	err := link.remote.Create()
	if err == nil && isNew && exists() {
		r.events.send(Event{Kind: Note, Text: "made a new, empty remote at " + link.config.URL})
	}
	return err
}

// checkOutgoing fails, with their fingerprints, if pushing head would give credentials to the remote.
func (r *Replica) checkOutgoing(ctx context.Context, link *link, head, tip brain.ID, progress brain.Progress) ([]string, error) {
	secrets, err := r.history.OutgoingSecrets(ctx, r.rules.Load(), head, tip, r.Config().AllowedSecrets, progress)
	if err != nil {
		return nil, err
	}
	return refuseSecrets(link, secrets)
}

// checkOlderCommits fails if this laptop committed a credential file before its upgrade, and has not pushed that yet.
func (r *Replica) checkOlderCommits(link *link, head brain.ID) error {
	secrets, err := r.history.UnpushedCredentialFiles(r.rules.Load(), r.store.ID, head, link.merged, r.Config().AllowedSecrets)
	if err == nil {
		_, err = refuseSecrets(link, secrets)
	}
	return err
}

func refuseSecrets(link *link, secrets []history.Secret) ([]string, error) {
	if len(secrets) == 0 {
		return nil, nil
	}
	var fingerprints, places []string
	for _, secret := range secrets {
		fingerprints, places = append(fingerprints, secret.Fingerprint), append(places, secret.String())
	}
	return fingerprints, fmt.Errorf("nothing was pushed, because this remote is not encrypted and the history has a credential: %s. "+
		"Use a remote with --encrypt; or revoke the credential and run: relic-sync remote add %s %s --allow-secrets",
		strings.Join(places[:min(len(places), eventsShown)], "; "), link.config.Name, link.config.URL)
}

// configureRemote stores the link's settings and makes it the one in use.
func (r *Replica) configureRemote(link *link, connection Connection) (err error) {
	if connection.Key != "" {
		if link.config.Key, err = r.store.SaveKey(connection.Key); err != nil {
			return err
		}
	}
	if err := r.store.SaveToken(connection.Name, connection.Token); err != nil {
		return err
	}
	err = r.board.configure(func(config *state.Config) {
		if i := slices.IndexFunc(config.Remotes, func(remote state.Remote) bool { return remote.Name == connection.Name }); i >= 0 {
			config.Remotes[i] = link.config
		} else {
			config.Remotes = append(config.Remotes, link.config)
		}
	})
	if err == nil {
		r.board.with(func() {
			if old := r.board.links[connection.Name]; old != nil {
				old.removed.Store(true)
			}
			r.board.links[connection.Name] = link
		})
	}
	return err
}

// RemoveRemote stops syncing with a remote. The remote itself, and its key, stay.
func (r *Replica) RemoveRemote(ctx context.Context, name string) error {
	r.joining.Lock()
	defer r.joining.Unlock()
	link, linkErr := r.link(name)
	if _, configured := r.Config().Remote(name); !configured {
		return linkErr
	}
	// First, since held files may now be released, and an exchange that is under way must not push them.
	if linkErr == nil {
		link.removed.Store(true)
	}
	r.writer.Lock()
	r.holdsChanged = true
	err := r.board.configure(func(config *state.Config) {
		config.Remotes = slices.DeleteFunc(config.Remotes, func(remote state.Remote) bool { return remote.Name == name })
	})
	r.writer.Unlock()
	r.board.with(func() { delete(r.board.links, name) })
	if err != nil {
		return err
	}
	r.board.with(func() { delete(r.board.notes.Remotes, name) })
	r.events.send(Event{Kind: RemotesChanged})
	if err := r.store.SaveToken(name, ""); err != nil || linkErr != nil {
		return err
	}
	release, err := link.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	return link.remote.Forget()
}
