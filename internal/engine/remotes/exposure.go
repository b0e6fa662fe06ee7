package remotes

import (
	"context"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Exposure is whether anyone can read a remote. The zero Exposure is that of a private one.
type Exposure struct {
	isPublic bool
	unknown  error
}

func checkExposure(ctx context.Context, address, folder string) Exposure {
	public, unknown := gitstore.CheckPublic(ctx, gitstore.RemoteConfig{URL: address, Folder: folder})
	return Exposure{public, unknown}
}

// Object returns what the owner should hear of it, and the refusal of a public remote if the connection asks for one.
func (e Exposure) Object(connection Connection) (warnings []event.Event, refusal error) {
	const cause = "anyone can read this remote without credentials"
	const cure = "A brain does not belong in a public repository: make it private, or use --encrypt"
	switch {
	case e.unknown != nil:
		return []event.Event{event.New(event.Note, "it was not checked whether "+connection.URL+" is public, because "+e.unknown.Error(),
			"See for yourself that the repository is private.")}, nil
	case !e.isPublic:
		return nil, nil
	case connection.RefusePublic && connection.Key == "":
		return nil, brain.NewProblem(brain.PublicRemote, connection.URL, connection.URL+": "+cause, cure)
	}
	return []event.Event{event.New(event.Warning, connection.URL+" is PUBLIC: "+cause, cure)}, nil
}
