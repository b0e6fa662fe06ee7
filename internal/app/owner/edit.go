package owner

import (
	"bytes"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Edit makes of the file at path what the owner made of the version that they opened.
func Edit(view *history.View, path string, opened brain.File, edited []byte) (amend.Amendment, error) {
	amendment := amend.Amendment{Subject: "Edit " + path}
	if brain.BlobID(edited) == opened.ID {
		return amendment, Nothing(path + " was not changed. If your editor opens a window, make it wait, as in EDITOR=\"code --wait\".")
	}
	if len(bytes.TrimSpace(edited)) == 0 {
		return amendment, brain.Refuse(path, "the editor left "+path+" empty, so nothing was changed", "to remove it, use relic-sync rm")
	}
	if rule := view.Rules.Row(path).Rule; rule == profile.State || rule == profile.Records {
		if _, err := jsondoc.Parse(edited); err != nil {
			return amendment, fmt.Errorf("%s would not be valid JSON, so nothing was changed: %w", path, err)
		}
	}
	amendment.Writes = []amend.Write{{Path: path, Seen: opened, Written: amendment.Content(edited, opened.Executable)}}
	return amendment, nil
}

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
