package bundle

import (
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

const importVerb = "Import "

// Subject is that of the commit that finishes an import. Its digest is a receipt: a merge alone could not tell
// the lines that the owner has since removed from lines that are new.
func (s *Source) Subject(name string) string {
	// A subject that is too long loses its end.
	return importVerb + plain.Cut(plain.Line(name), 100) + s.receipt()
}

func (s *Source) receipt() string { return " [" + s.Digest() + "]" }

// ImportedIn returns the commit that imported the same contents, or the zero ID if none did or it was taken back.
func (s *Source) ImportedIn(view *history.View) (brain.ID, error) {
	receipt := s.receipt()
	for commit, err := range view.Repo.Commits(view.Head) {
		if err != nil {
			return brain.ID{}, err
		}
		subject, _, _ := strings.Cut(commit.Message, "\n")
		if !strings.HasPrefix(subject, importVerb) || !strings.HasSuffix(subject, receipt) {
			continue
		}
		changes, err := view.Repo.Changes(commit)
		if err != nil {
			return brain.ID{}, err
		}
		for _, change := range changes {
			if now, err := view.Files().File(change.Path); err != nil || now != change.Old {
				return commit.ID, err
			}
		}
		break
	}
	return brain.ID{}, nil
}
