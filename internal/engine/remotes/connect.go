package remotes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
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
	// Brain is the brain's name on a shared remote. A remote that is added again keeps the one that it has.
	Brain string `json:"brain,omitempty"`
	// Replace puts it in the place of the remote of this name, whatever that holds, and takes none of its credentials.
	Replace bool `json:"replace,omitempty"`
	// Unseen adds a shared remote without a look at it, so that a new brain is guarded while the laptop is offline.
	Unseen bool `json:"unseen,omitempty"`
	// Key is an age identity. Encrypt asks for encryption with the brain's key, or a new one.
	Key     string `json:"key,omitempty"`
	Encrypt bool   `json:"encrypt,omitempty"`
	// Soul says whose core fields win if the remote has others.
	Soul Side `json:"soul,omitempty"`
	// AllowSecrets lets the credentials that are in the history reach an unencrypted remote.
	AllowSecrets bool `json:"allow_secrets,omitempty"`
	// Blend unites the folder with another brain of this laptop on the remote, though they have nothing in common.
	Blend bool `json:"blend,omitempty"`
	// Moved gives the remote of this name another address, at which this brain must be, or nothing.
	Moved bool `json:"moved,omitempty"`
	// RefusePublic turns the warning about a remote that anyone can read into a refusal.
	RefusePublic bool `json:"refuse_public,omitempty"`
}

// Side names one of two brains that are being joined.
type Side string

// The sides.
const (
	Local  Side = "local"
	Remote Side = "remote"
)

// Joiner is the part of connecting that is about what the two brains hold.
type Joiner interface {
	// Recognize refuses a remote that should not be joined. It changes nothing.
	Recognize(tip brain.ID) error
	// Join merges the recognized tip.
	Join(*replica.Writer) error
}

// Connect looks at the remote before it changes anything, then configures and joins it.
func (r *Remotes) Connect(ctx context.Context, connection Connection, joiner Joiner, progress brain.Progress) error {
	if r.replica.IsPaused() {
		return brain.Refuse("", "no remote can be joined during a pause", "first run: relic-sync resume")
	}
	newKey, err := r.complete(&connection)
	if err != nil {
		return err
	}
	link, err := r.newLink(state.Remote{Name: connection.Name, URL: connection.URL, Brain: connection.Brain}, connection.Token, connection.Key)
	if err != nil {
		return err
	}
	connect := func() error {
		known, _ := link.remote.Tip() // If that cannot be read, the fetch fails.
		err := r.join(ctx, link, connection, joiner, progress)
		if config, configured := r.replica.Config().Remote(connection.Name); !configured {
			return errors.Join(err, link.remote.Forget())
		} else if tip, _ := link.remote.Tip(); (config.URL != connection.URL || config.Brain != connection.Brain) && tip != known {
			// What the repository remembers under this name is now of the wrong place.
			defer r.replaceLink(connection.Name, nil)
			return errors.Join(err, link.remote.Forget())
		}
		r.replica.Events.Send(event.RemotesChanged, "")
		if newKey {
			r.replica.Events.Send(event.Warning, "a new key encrypts this remote, and only this laptop has it",
				"Keep a copy somewhere safe, such as a password manager: relic-sync key show",
				"Without it nobody can read the remote, you included. The next laptop needs it for --key-file.")
		}
		return err
	}
	if old, unknown := r.link(connection.Name); unknown == nil {
		return old.inTurn(ctx, connect) // The two links share what the repository remembers of the remote.
	}
	return connect()
}

// complete checks the connection's name and fills in the credentials that the brain already has.
func (r *Remotes) complete(connection *Connection) (newKey bool, err error) {
	if err := state.CheckRemoteName(connection.Name); err != nil {
		return false, err
	}
	if disk.Holds(r.replica.Store.Brain, connection.URL) || disk.Holds(r.replica.Store.Path, connection.URL) {
		return false, brain.Refuse(connection.URL, connection.URL+" is inside the brain or its state folder", "put the remote somewhere else")
	}
	for _, remote := range r.replica.Config().Remotes {
		if connection.Replace && remote.Name == connection.Name {
			continue
		}
		isSame := remote.Name == connection.Name && (remote.URL == connection.URL || connection.Moved)
		if !isSame && (strings.EqualFold(remote.Name, connection.Name) || remote.URL == connection.URL && remote.Brain == connection.Brain) {
			return false, brain.Refuse(connection.URL, fmt.Sprintf("the remote %s is already %s", remote.Name, remote.URL),
				"for another remote use another name and address; if it has moved, run: relic-sync remote set-url "+remote.Name+" ADDRESS")
		}
		if isSame {
			connection.Brain = cmp.Or(connection.Brain, remote.Brain)
		}
		if isSame && connection.Token == "" && isSameServer(remote.URL, connection.URL) {
			if connection.Token, err = r.replica.Store.Token(remote.Name); err != nil {
				return false, err
			}
		}
		if isSame && connection.Key == "" {
			if connection.Key, err = r.replica.Store.Key(remote); err != nil {
				return false, err
			}
		}
	}
	if _, configured := r.replica.Config().Remote(connection.Name); connection.Moved && !configured {
		return false, noSuchRemote(connection.Name)
	}
	if !connection.Encrypt || connection.Key != "" {
		return false, nil
	}
	if connection.Key, err = r.replica.Store.LatestKey(); connection.Key != "" || err != nil {
		return false, err
	}
	connection.Key, err = gitstore.NewKey()
	return true, err
}

// isSameServer keeps one server's token from being shown to another.
func isSameServer(a, b string) bool {
	first, firstErr := url.Parse(a)
	second, secondErr := url.Parse(b)
	return a == b || firstErr == nil && secondErr == nil && first.Scheme == second.Scheme && strings.EqualFold(first.Host, second.Host)
}

func (r *Remotes) join(ctx context.Context, link *link, connection Connection, joiner Joiner, progress brain.Progress) error {
	tip, err := r.firstFetch(ctx, link, connection, progress)
	if err == nil && connection.Moved {
		err = r.refuseStranger(connection.URL, tip)
	}
	if err == nil {
		err = joiner.Recognize(tip)
	}
	if err != nil {
		return err
	}
	isPlain, checked := connection.Key == "", r.replica.Head()
	var allowed []string
	if isPlain {
		if allowed, err = r.checkOutgoing(ctx, link, checked, tip, progress); err != nil && (!connection.AllowSecrets || len(allowed) == 0) {
			return err
		}
	}
	return r.replica.Step(func(w *replica.Writer) error {
		// The guard went on meanwhile, and held nothing back for this remote.
		if isPlain {
			if _, err := r.checkOutgoing(ctx, link, w.At.Head, checked, nil); err != nil {
				return err
			}
			link.olderCommitsChecked = true
		}
		// The remote is configured first, so that even the first commit holds its credentials back.
		if err := r.configure(w.Settings, link, connection, allowed); err != nil {
			return err
		}
		return joiner.Join(w)
	})
}

// refuseStranger stops a mistyped address from uniting two brains.
func (r *Remotes) refuseStranger(address string, tip brain.ID) error {
	divergence, err := r.replica.History.Compare(r.replica.Head(), tip)
	if err != nil || tip.IsZero() || len(divergence.Bases) > 0 {
		return err
	}
	return brain.Refuse(address, address+" has none of this brain's history, so nothing was changed",
		"check the address; to unite the two, use: relic-sync remote add NAME ADDRESS")
}

func (r *Remotes) firstFetch(ctx context.Context, link *link, connection Connection, progress brain.Progress) (tip brain.ID, err error) {
	if connection.Unseen {
		return tip, nil
	}
	if _, again := r.replica.Config().Remote(connection.Name); !again {
		if err := r.createRemote(link); err != nil {
			return tip, err
		}
	}
	if connection.Moved && link.remote.WatchDir() != "" && errors.Is(r.openFolder(link.config.URL), fs.ErrNotExist) {
		return tip, brain.Refuse(connection.URL, "the folder "+connection.URL+" is not there, so nothing was changed", "check the address, or connect its disk")
	}
	// A shared remote was looked at once, for all its brains.
	var exposure Exposure
	if connection.Brain == "" || connection.Moved {
		exposure = checkExposure(ctx, connection.URL, r.replica.Store.CloneFolder(link.config))
	}
	warnings, err := exposure.Object(connection)
	if err != nil {
		return tip, err
	}
	// Of a remote that does not answer at all, the failure says enough.
	if tip, err = link.remote.Fetch(ctx, progress); err == nil || exposure.isPublic {
		r.replica.Events.SendAll(warnings)
	}
	return tip, history.Advise(err)
}

// createRemote makes a path remote that is not there yet, and says so, since a mistyped path also makes one.
func (r *Remotes) createRemote(link *link) error {
	exists := func() bool { return r.openFolder(link.remote.WatchDir()) == nil }
	isNew := link.remote.WatchDir() != "" && !exists()
	err := link.remote.Create()
	if err == nil && isNew && exists() {
		r.replica.Events.Send(event.Note, "made a new, empty remote at "+link.config.URL)
	}
	return err
}

// openFolder only says whether that can be done.
func (r *Remotes) openFolder(path string) error {
	dir, err := r.replica.Store.System.OpenDir(path)
	if err != nil {
		return err
	}
	return dir.Close()
}

// configure stores the link's settings, with the credentials that the owner lets through, and makes it the one in use.
func (r *Remotes) configure(settings *state.Settings, link *link, connection Connection, allowed []string) (err error) {
	if connection.Key != "" {
		if link.config.Key, err = r.replica.Store.SaveKey(connection.Key); err != nil {
			return err
		}
	}
	if err := r.replica.Store.SaveToken(connection.Name, connection.Token); err != nil {
		return err
	}
	err = settings.Change(func(config *state.Config) {
		config.Allow(allowed)
		if i := slices.IndexFunc(config.Remotes, func(remote state.Remote) bool { return remote.Name == connection.Name }); i >= 0 {
			config.Remotes[i] = link.config
		} else {
			config.Remotes = append(config.Remotes, link.config)
		}
	})
	if err == nil {
		r.replaceLink(connection.Name, link)
	}
	return err
}

// replaceLink retires the link that is in use. next may be nil.
func (r *Remotes) replaceLink(name string, next *link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if old := r.links[name]; old != nil {
		old.removed.Store(true)
	}
	r.links[name] = next
}

// Disconnect stops syncing with a remote. The remote itself, and its key, stay.
func (r *Remotes) Disconnect(ctx context.Context, name string) error {
	link, linkErr := r.link(name)
	if _, configured := r.replica.Config().Remote(name); !configured {
		return linkErr
	}
	// First, since held files may now be released, and an exchange that is under way must not push them.
	if linkErr == nil {
		link.removed.Store(true)
	}
	err := r.replica.Configure(func(config *state.Config) {
		config.Remotes = slices.DeleteFunc(config.Remotes, func(remote state.Remote) bool { return remote.Name == name })
	})
	r.replaceLink(name, nil)
	if err != nil {
		return err
	}
	r.replica.Notebook.Change(func(notes *state.Notes) bool {
		delete(notes.Remotes, name)
		return true
	})
	r.replica.Events.Send(event.RemotesChanged, "")
	if err := r.replica.Store.SaveToken(name, ""); err != nil || linkErr != nil {
		return err
	}
	return link.inTurn(ctx, link.remote.Forget)
}
