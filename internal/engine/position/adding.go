package position

import (
	"cmp"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/memo"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Adding returns what the note would make of the files that the folder should hold.
func (r *Reader) Adding(note memo.Note) (memo.Addition, error) {
	wanted, err := r.Wanted()
	if err != nil {
		return memo.Addition{}, err
	}
	access := brain.Access{Blobs: r.History}
	config, _ := disk.ReadIn(r.Store.System, r.Store.Brain, hermes.ConfigPath) // Without one, Hermes has its defaults too.
	added, err := memo.Add(memo.Brain{Rules: r.Rules(), HermesConfig: config, Read: func(path string) []byte {
		return access.Read(access.File(wanted, path).ID)
	}}, note)
	return added, cmp.Or(access.Err, err)
}
