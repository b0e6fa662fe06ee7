package gitstore

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/transport"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// ErrNeedsCredentials matches an HTTPS remote's refusal of missing or wrong credentials.
var ErrNeedsCredentials = transport.ErrNeedsCredentials

// IsPublic reports whether the remote is known to be readable without credentials.
func (m *Remote) IsPublic(ctx context.Context) bool {
	public, _ := CheckPublic(ctx, m.config)
	return public
}

// CheckPublic reports whether a network remote can be read without credentials. For an SSH address it asks the same
// host over HTTPS. An error says why the answer is not known.
func CheckPublic(ctx context.Context, config RemoteConfig) (public bool, unknown error) {
	if !transport.IsNetwork(config.URL) {
		return false, nil
	}
	client, err := newClient(config)
	if err != nil {
		return false, err
	}
	return client.CheckPublic(ctx)
}

func newClient(config RemoteConfig) (*transport.Client, error) {
	client, err := transport.New(config.URL, config.Token)
	if err == nil {
		client.Branch, client.Folder = config.Branch, config.Folder
	}
	return client, err
}

// networkLink reaches a remote over SSH or HTTPS.
type networkLink struct{ client *transport.Client }

func (l networkLink) fetch(ctx context.Context, local *Repo, complete []brain.ID, progress brain.Progress) (brain.ID, error) {
	return l.client.Fetch(ctx, func(tip brain.ID) (*transport.Download, error) {
		if isFetched(local, tip, complete) {
			return nil, nil
		}
		haves, err := local.haves(complete)
		read := func(pack io.Reader) error { return local.readPack(ctx, pack, progress) }
		return &transport.Download{Haves: haves, Read: read}, err
	})
}

// isFetched reports whether a fetch can do without tip's objects. A nil complete asks for everything.
func isFetched(local *Repo, tip brain.ID, complete []brain.ID) bool {
	return slices.Contains(complete, tip) || complete != nil && local.hasObject(tip)
}

func (l networkLink) push(ctx context.Context, local *Repo, old, next brain.ID, progress brain.Progress) error {
	return l.client.Push(ctx, old, next, func(w io.Writer, thin bool) error {
		return local.writePack(ctx, w, old, next, thin, progress)
	})
}

// nonZero lists id unless it is zero. The list is never nil.
func nonZero(id brain.ID) []brain.ID {
	if id.IsZero() {
		return []brain.ID{}
	}
	return []brain.ID{id}
}

// Probe is Reach, and also reports whether the remote is known to be public.
func Probe(ctx context.Context, system disk.System, config RemoteConfig) (public bool, err error) {
	err = Reach(ctx, system, config)
	public, _ = CheckPublic(ctx, config)
	return public, err
}

// Reach lists a remote's branch. It writes nothing and needs no local repository, so it serves beside a running
// service and when the history is damaged.
func Reach(ctx context.Context, system disk.System, config RemoteConfig) error {
	if !transport.IsNetwork(config.URL) {
		return inPathRepo(system, config, (*pathRepo).checkPushable)
	}
	client, err := newClient(config)
	if err == nil {
		_, err = client.Tip(ctx)
	}
	return err
}

// ListBranches returns the full names of a remote's branches, sorted. Like Reach, it needs no local repository.
func ListBranches(ctx context.Context, system disk.System, config RemoteConfig) (names []string, err error) {
	if transport.IsNetwork(config.URL) {
		client, err := newClient(config)
		if err != nil {
			return nil, err
		}
		branches, err := client.Branches(ctx)
		return slices.Sorted(maps.Keys(branches.Tips)), err
	}
	err = inPathRepo(system, config, func(p *pathRepo) (err error) {
		names, err = p.refs.Names("refs/heads")
		return err
	})
	slices.Sort(names)
	return slices.Compact(names), err
}

func inPathRepo(system disk.System, config RemoteConfig, look func(*pathRepo) error) error {
	path, err := typedPath(config.URL)
	if err != nil {
		return err
	}
	p, err := openPathRepo(system, path, config.Branch)
	if err != nil {
		return err
	}
	defer p.close()
	return look(p)
}
