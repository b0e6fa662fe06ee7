package intake

import (
	"errors"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/relic-sync/relic-sync/validate"
)

// Preview says what the guard would do. It changes nothing and needs no lock.
type Preview struct {
	Judge
	config state.Config
}

// Forecast is what the guard would make of one write.
type Forecast struct {
	validate.Verdict
	// Old is the version that the write changes, and New the write.
	Old, New brain.File
	// Secrets are the credentials that would keep the file off the branch.
	Secrets []history.Secret
}

// OpenPreview opens a brain that is set up. Close forgets all that the forecasts staged.
func OpenPreview(store state.Store) (*Preview, error) {
	view, err := history.OpenView(store)
	if err != nil {
		return nil, err
	}
	return NewPreview(view)
}

// NewPreview takes over the view's repository.
func NewPreview(view *history.View) (*Preview, error) {
	reader, err := position.NewReader(view, time.Now)
	return &Preview{Judge{Reader: reader, notes: view.Store.Notes()}, view.Config}, err
}

// TakeUp lists what was changed in a folder that was left, and the paths of those changes that the guard would not let stand.
func (p *Preview) TakeUp() (changes []brain.Change, disputed []string, err error) {
	if errors.Is(p.Folder.Check(), brain.FolderAway) {
		p.Folder, p.At.Folder = p.Folder.Unmarked(), brain.ID{}
	}
	if p.At.Folder, err = p.RecognizeFolder(); err != nil {
		return nil, nil, err
	}
	if changes, err = p.ChangedWhileLeft(); err != nil {
		return nil, nil, err
	}
	cases, err := p.judge(p.writesIn(changes))
	written := brain.EditsOf(changes)
	for _, c := range cases {
		// A stale write is not rejected, but what it lacks is put in again.
		isStale := c.Seen != c.Current && c.Verdict.Result != c.Written
		if _, isChanged := written[c.Path]; isChanged && c.Written != c.Current && (c.Verdict.Rejected || isStale) {
			disputed = append(disputed, c.Path)
		}
	}
	return changes, disputed, err
}

// Forecasts judges the folder as it is.
func (p *Preview) Forecasts() ([]Forecast, []brain.Problem, error) {
	changes, problems, err := p.Scan(position.WholeBrain, nil)
	if err != nil {
		return nil, nil, err
	}
	forecasts, err := p.forecast(changes)
	return forecasts, problems, err
}

// Writes judges the folder as it would be with these files, by path in NFC, written as one change. Nil deletes a file.
// It returns nothing for a path that is not synced, or a write that changes nothing.
func (p *Preview) Writes(files map[string][]byte) ([]Forecast, error) {
	// An archive that is written but not yet committed may be what makes these writes legal.
	changes, _, err := p.Scan([]string{brain.ArchiveDir}, nil)
	if err != nil {
		return nil, err
	}
	edits, folder := brain.EditsOf(changes), p.History.Tree(p.At.Folder)
	for path, data := range files {
		if brain.CheckPath(path) != nil {
			continue
		}
		known, err := folder.File(path)
		if err != nil {
			return nil, err
		}
		if locals, err := p.Locals([]brain.Change{{Path: path, Old: known}}); err != nil {
			return nil, err
		} else if len(locals) > 0 {
			continue
		}
		var written brain.File
		if data != nil {
			written.Executable = known.Executable
			if written.ID, err = p.History.PutBlob(data); err != nil {
				return nil, err
			}
		}
		if edits[path] = written; written == known {
			delete(edits, path)
		}
	}
	if changes, err = brain.ChangesOf(folder, edits); err != nil {
		return nil, err
	}
	forecasts, err := p.forecast(changes)
	return slices.DeleteFunc(forecasts, func(forecast Forecast) bool {
		_, isAsked := files[forecast.Path]
		return !isAsked
	}), err
}

func (p *Preview) forecast(changes []brain.Change) ([]Forecast, error) {
	cases, err := p.judge(p.writesIn(changes))
	if err != nil {
		return nil, err
	}
	var forecasts []Forecast
	for _, c := range cases {
		if c.isVoid {
			continue
		}
		forecast := Forecast{Verdict: c.Verdict, Old: c.Seen, New: c.Written}
		if p.config.HasPlainRemote() {
			change := brain.Change{Path: c.Path, Old: c.Current, New: c.Verdict.Result}
			if forecast.Secrets, err = p.History.AddedSecrets(change, p.config.AllowedSecrets); err != nil {
				return nil, err
			}
		}
		forecasts = append(forecasts, forecast)
	}
	return forecasts, nil
}
