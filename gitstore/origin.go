package gitstore

import (
	"bytes"
	"context"

	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/relic-sync/relic-sync/gitstore/internal/transport"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Origin says where someone else's working copy was cloned from, given its .git/config: "host/path", which is the same
// however the address is spelled, and holds no credential. Without a remote named origin it takes the first on a server,
// and without that it is "".
func Origin(ctx context.Context, gitConfig []byte) string {
	parsed := config.New()
	_ = config.NewDecoder(bytes.NewReader(text.TrimBOM(gitConfig))).Decode(parsed) // What precedes a fault still counts.
	remotes := parsed.Section("remote")
	for _, remote := range append(config.Subsections{remotes.Subsection("origin")}, remotes.Subsections...) {
		if urls := remote.OptionAll("url"); len(urls) > 0 {
			if identity := transport.Identity(ctx, urls[0]); identity != "" {
				return identity
			}
		}
	}
	return ""
}
