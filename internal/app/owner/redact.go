package owner

import (
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Redact replaces these held credentials with pointers.
func Redact(view *history.View, held []history.Secret) (amend.Amendment, error) {
	var paths []string
	chosen := map[string]map[string]bool{}
	for _, secret := range held {
		if chosen[secret.Path] == nil {
			chosen[secret.Path], paths = map[string]bool{}, append(paths, secret.Path)
		}
		chosen[secret.Path][secret.Fingerprint] = true
	}
	amendment := amend.Amendment{Subject: "Redact " + plain.Count(len(held), "credential", "credentials") + " in " + plain.Some(paths)}
	for _, path := range paths {
		seen := view.Held[path].Version
		data, err := view.Repo.ReadBlob(seen.ID)
		if err != nil {
			return amendment, err
		}
		data = secrets.Redact(data, func(finding secrets.Finding) bool { return chosen[path][finding.Fingerprint] })
		amendment.Writes = append(amendment.Writes, amend.Write{Path: path, Seen: seen, Written: amendment.Content(data, seen.Executable)})
	}
	return amendment, nil
}
