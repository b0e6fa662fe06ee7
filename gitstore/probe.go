package gitstore

import (
	"context"

	"github.com/relic-sync/relic-sync/gitstore/internal/transport"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Probe lists a remote's branch, and reports whether that also works without credentials. It writes nothing and
// needs no local repository, so it serves beside a running service and when the history is damaged.
func Probe(ctx context.Context, system disk.System, config RemoteConfig) (public bool, err error) {
	if !transport.IsNetwork(config.URL) {
		return false, probePath(system, config.URL)
	}
	client, err := transport.New(config.URL, config.Token)
	if err != nil {
		return false, err
	}
	_, err = client.Tip(ctx)
	return client.IsPublic(ctx), err
}

func probePath(system disk.System, url string) error {
	path, err := typedPath(url)
	if err != nil {
		return err
	}
	p, err := openPathRepo(system, path)
	if err != nil {
		return err
	}
	defer p.close()
	return p.checkPushable()
}
