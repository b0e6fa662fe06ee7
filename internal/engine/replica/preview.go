package replica

import (
	"errors"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/relic-sync/relic-sync/validate"
)

// Preview says what the guard would do. It changes nothing and needs no lock.
type Preview struct{ replica *Replica }

// Forecast is what the guard would make of one write.
type Forecast struct {
	validate.Verdict
	// Old is the version that the write changes, and New the write.
	Old, New brain.File
	// Secrets are the credentials that would keep the file off the branch.
	Secrets []history.Secret
}

// OpenPreview opens a brain that is set up, to read.
func OpenPreview(store state.Store) (*Preview, error) {
	view, err := history.OpenView(store)
	if err != nil {
		return nil, err
	}
	r, err := newReplica(store, view.Config, view.Repo, time.Now)
	if err != nil {
		return nil, errors.Join(err, view.Close())
	}
	r.at = view.Position
	r.rules.Store(view.Rules)
	return &Preview{r}, nil
}

// Close forgets all that the forecasts staged.
func (p *Preview) Close() error {
	p.replica.history.Discard()
	return errors.Join(p.replica.history.Close(), p.replica.stateDir.Close())
}

// Folder judges the folder as it is.
func (p *Preview) Folder() ([]Forecast, []brain.Problem, error) {
	changes, problems, err := p.scan(p.replica.history)
	if err != nil {
		return nil, nil, err
	}
	forecasts, err := p.forecast(changes)
	return forecasts, problems, err
}

// Unsaved lists what differs in the folder since it was last captured.
func (p *Preview) Unsaved() ([]brain.Change, []brain.Problem, error) {
	return p.scan(idsOnly{p.replica.history})
}

// idsOnly keeps nothing that it is given.
type idsOnly struct{ brain.Blobs }

func (idsOnly) PutBlob(data []byte) (brain.ID, error) { return brain.BlobID(data), nil }

func (p *Preview) scan(blobs brain.Blobs) ([]brain.Change, []brain.Problem, error) {
	return p.replica.scan(wholeBrain, blobs, nil)
}

// Write judges the folder as it would be with data at path, a path of the brain in NFC.
// It returns nothing for a path that is not synced, or a write that changes nothing.
func (p *Preview) Write(path string, data []byte) (forecast Forecast, judged bool, err error) {
	r := p.replica
	known, err := r.history.Tree(r.at.Folder).File(path)
	if err != nil || brain.CheckPath(path) != nil {
		return forecast, false, err
	}
	if locals, err := r.locals([]brain.Change{{Path: path, Old: known}}); err != nil || len(locals) > 0 {
		return forecast, false, err
	}
	// An archive that is written but not yet committed may be what makes this write legal.
	changes, _, err := r.scan([]string{brain.ArchiveDir}, r.history, nil)
	if err != nil {
		return forecast, false, err
	}
	edits := brain.Edits{}
	for _, change := range changes {
		edits[change.Path] = change.New
	}
	written := brain.File{Executable: known.Executable}
	if written.ID, err = r.history.PutBlob(data); err != nil || written == known {
		return forecast, false, err
	}
	edits[path] = written
	if changes, err = changesOf(r.history.Tree(r.at.Folder), edits); err != nil {
		return forecast, false, err
	}
	forecasts, err := p.forecast(changes)
	for _, forecast := range forecasts {
		if forecast.Path == path {
			return forecast, true, nil
		}
	}
	return Forecast{}, false, err
}

func (p *Preview) forecast(changes []brain.Change) ([]Forecast, error) {
	r := p.replica
	cases, err := r.judge(writesIn(changes))
	if err != nil {
		return nil, err
	}
	config := r.board.settings()
	var forecasts []Forecast
	for _, c := range cases {
		if c.proposed == c.current {
			continue
		}
		forecast := Forecast{Verdict: c.verdict, Old: c.Seen, New: c.Written}
		if config.HasPlainRemote() {
			change := brain.Change{Path: c.Path, Old: c.current, New: c.verdict.Result}
			if forecast.Secrets, err = r.history.AddedSecrets(change, config.AllowedSecrets); err != nil {
				return nil, err
			}
		}
		forecasts = append(forecasts, forecast)
	}
	return forecasts, nil
}
