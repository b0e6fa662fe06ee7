package validate

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/origin"
)

// seenByRemover returns the version of a Hermes store, from before a sync, of which the write removes one entry, or nil.
// One removal is likelier than that of this entry together with all that the sync brought.
func (j *judge) seenByRemover(w write, held []byte, folder origin.Folder) []byte {
	if len(folder.Replaced) == 0 || !hermes.IsStore(w.row.Store, held, w.next) {
		return nil
	}
	current, written := hermes.Entries(held), hermes.Entries(w.next)
	for _, replaced := range folder.Replaced {
		seen := j.readEarlier(replaced.ID)
		saw := hermes.Entries(seen)
		if replaced.ByOwner || len(saw) != len(written)+1 {
			continue
		}
		at := 0
		for at < len(written) && saw[at] == written[at] {
			at++
		}
		if slices.Equal(saw[at+1:], written[at:]) && slices.Contains(current, saw[at]) && !slices.Equal(saw, current) {
			return seen
		}
	}
	return nil
}
