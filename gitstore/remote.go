package gitstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/gitstore/internal/refs"
	"github.com/relic-sync/relic-sync/gitstore/internal/transport"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const trackingRefs = "refs/remotes"

// RemoteConfig says how to reach a remote.
type RemoteConfig struct {
	// Name is a valid ref component. URL is an absolute path, or a file, ssh, scp-style, https or http URL.
	Name, URL string
	// Token is "TOKEN" or "USER:TOKEN", for HTTPS.
	Token string
	// Key is an age identity; with it the remote is encrypted.
	Key string
	// Branch is the full name of the remote's ref, or "" for its default branch.
	Branch string
	// Folder is where git's includeIf conditions take the clone to be; "" is the home folder.
	Folder string
}

// Remote is a place to exchange history with. One goroutine at a time uses it.
// Its errors are in plain words, give the cure, and hold no credential.
type Remote struct {
	repo   *Repo
	config RemoteConfig
	link   link
	// folder is set for a path remote, encrypted or not.
	folder *pathLink
	// refusal is why the last Fetch would not take the remote's tip.
	refusal error
}

// Remote does no I/O with the remote.
func (r *Repo) Remote(config RemoteConfig) (*Remote, error) {
	m := &Remote{repo: r, config: config}
	if strings.Contains(config.Name, "/") || refs.CheckName(m.trackingRef()) != nil {
		return nil, fmt.Errorf("%q cannot be a remote's name: use letters, digits and hyphens", config.Name)
	}
	if config.Branch != "" {
		if err := refs.CheckName(config.Branch); err != nil {
			return nil, err
		}
	}
	var err error
	if transport.IsNetwork(config.URL) {
		var network networkLink
		network.client, err = newClient(config)
		m.link = network
	} else {
		var path string
		path, err = typedPath(config.URL)
		m.folder = newPathLink(r.system, path, config.Branch)
		m.link = m.folder
	}
	if err == nil && config.Key != "" {
		m.link, err = newEncryptedLink(r, config, m.link)
	}
	if err != nil {
		return nil, err
	}
	if closer, closes := m.link.(io.Closer); closes {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.links[closer] = true
	}
	return m, nil
}

func (m *Remote) trackingRef() string { return trackingRefs + "/" + m.config.Name + "/main" }

// Create makes a path remote that does not exist (or is an empty folder) if its parent does. Otherwise it does nothing.
func (m *Remote) Create() error {
	if m.folder == nil {
		return nil
	}
	return m.folder.create()
}

// Fetch durably stores the remote's branch, checks that it is complete, and returns its tip: zero if there is none.
// With nothing new it makes one small request and writes nothing.
func (m *Remote) Fetch(ctx context.Context, progress brain.Progress) (brain.ID, error) {
	complete, err := m.repo.completeTips()
	if err != nil {
		return brain.ID{}, err
	}
	tip, err := m.fetchComplete(ctx, complete, progress)
	if err != nil {
		return brain.ID{}, err
	}
	if last, err := m.Tip(); err == nil && last == tip {
		m.refusal = nil
		return tip, nil
	}
	if m.folder != nil && slices.Contains(complete, tip) {
		m.folder.syncBranch()
	}
	if m.config.Key == "" {
		if m.refusal = refuseEncrypted(m.repo, tip); m.refusal != nil {
			return brain.ID{}, m.refusal
		}
	}
	if err := m.record(ctx, tip); err != nil {
		return brain.ID{}, err
	}
	return tip, nil
}

func (m *Remote) fetchComplete(ctx context.Context, complete []brain.ID, progress brain.Progress) (brain.ID, error) {
	tip, err := m.link.fetch(ctx, m.repo, complete, progress)
	// A path link finds what to copy by the same walk that would check it.
	if _, copied := m.link.(*pathLink); copied || err != nil || tip.IsZero() || slices.Contains(complete, tip) {
		return tip, err
	}
	if err := m.repo.checkComplete(ctx, tip, complete); !errors.As(err, new(incompleteError)) {
		return tip, err
	}
	// An interrupted fetch can leave a tip without its history.
	if tip, err = m.link.fetch(ctx, m.repo, nil, progress); err != nil || tip.IsZero() {
		return tip, err
	}
	return tip, m.repo.checkComplete(ctx, tip, complete)
}

// record moves the tracking ref, and does not wait for that to be durable: an older tip is only a lost race.
func (m *Remote) record(ctx context.Context, tip brain.ID) error {
	r, name := m.repo, m.trackingRef()
	old, err := r.refs.Read(name)
	if errors.Is(err, refs.ErrUnreadable) || err == nil && tip.IsZero() {
		err = r.refs.Drop(ctx, name)
	}
	if err == nil && !tip.IsZero() {
		err = r.moveRef(name, old, tip)
	}
	if err != nil {
		return fmt.Errorf("cannot note the remote's tip in %s: %w", r.path, err)
	}
	r.learnGenerations(tip)
	return nil
}

// Push moves the remote's branch from Tip to tip, which must descend from it. ErrMoved means fetch and try again.
func (m *Remote) Push(ctx context.Context, tip brain.ID, progress brain.Progress) error {
	if m.refusal != nil {
		return m.refusal
	}
	old, err := m.Tip()
	if err != nil || old == tip {
		return err
	}
	// The tracking ref will name tip, so that must be stored, not staged.
	if _, err := m.repo.readCommit(m.repo.stored, tip); err != nil {
		return damaged(err)
	}
	dropped, err := m.repo.newGraph(ctx, m.repo.stored).beyond([]brain.ID{old}, []brain.ID{tip})
	if err != nil {
		return damaged(err)
	}
	if len(dropped) > 0 {
		return fmt.Errorf("%w: the remote has commits that %s lacks", ErrMoved, tip.Short())
	}
	if err := m.link.push(ctx, m.repo, old, tip, progress); err != nil {
		return err
	}
	return m.record(ctx, tip)
}

// Tip is the remote's tip at the last Fetch or Push, by this process or an earlier one. It is safe for concurrent use.
func (m *Remote) Tip() (brain.ID, error) {
	tip, err := m.repo.refs.Read(m.trackingRef())
	if errors.Is(err, refs.ErrUnreadable) {
		return brain.ID{}, nil // the next Fetch sets it again
	}
	return tip, err
}

// Forget drops what the repository remembers of the remote.
func (m *Remote) Forget() error {
	var err error
	if closer, closes := m.link.(io.Closer); closes {
		err = closer.Close()
	}
	m.refusal = nil
	return errors.Join(err,
		m.repo.refs.Drop(context.Background(), m.trackingRef()),
		disk.RemoveAll(m.repo.dir, "encrypted/"+m.config.Name))
}

// WatchDir is the folder in which a path remote's branch changes; "" for a network remote.
func (m *Remote) WatchDir() string {
	if m.folder == nil {
		return ""
	}
	return m.folder.watchDir()
}

// Pack packs a bare path remote if that is due, and mends one in which another laptop has found objects missing.
func (m *Remote) Pack(ctx context.Context) error {
	source := m.repo
	if encrypted, is := m.link.(*encryptedLink); is {
		if err := encrypted.pack(ctx); err != nil {
			return err
		}
		chain, _, err := encrypted.openChain()
		if err != nil {
			return err
		}
		source = chain.repo
	}
	if m.folder == nil {
		return nil
	}
	return m.folder.maintain(ctx, source)
}

// link is one way of reaching a remote's branch: a path, the network, or encryption over either.
type link interface {
	// fetch returns the branch's tip, zero if there is none, after storing durably in local the objects it lacks.
	// The history of each commit in complete is whole in local.
	fetch(ctx context.Context, local *Repo, complete []brain.ID, progress brain.Progress) (brain.ID, error)
	// push sends what next has beyond old and moves the branch, or fails with ErrMoved if it is not at old.
	push(ctx context.Context, local *Repo, old, next brain.ID, progress brain.Progress) error
}
