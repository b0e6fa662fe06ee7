package replica

import (
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/relic-sync/relic-sync/validate"
)

// AllowSecrets lets the credentials with these fingerprints through, from now on.
func (r *Replica) AllowSecrets(fingerprints []string) error {
	return r.guardStep(func() error {
		if err := r.allow(fingerprints); err != nil {
			return err
		}
		return r.round(wholeBrain, immediate, nil)
	})
}

func (r *Replica) allow(fingerprints []string) error {
	r.holdsChanged = true
	return r.board.configure(func(config *state.Config) {
		config.AllowedSecrets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(config.AllowedSecrets, fingerprints))))
	})
}

// setHoldsApart moves the edits that must stay off the branch from the draft to next's holds.
func (r *Replica) setHoldsApart(d *draft, next *history.Position) error {
	config := r.board.settings()
	if len(r.at.Held) == 0 && !config.HasPlainRemote() {
		return nil
	}
	next.Held = map[string]history.Hold{}
	maps.Copy(next.Held, r.at.Held)
	if d.released != nil {
		for _, path := range d.released {
			delete(next.Held, path)
		}
		return nil
	}
	changes, err := changesOf(r.history.Tree(r.at.Tree), d.edits)
	if err != nil {
		return err
	}
	for _, change := range changes {
		_, held := next.Held[change.Path]
		if !held && change.Path != brain.RulesPath && config.HasPlainRemote() {
			found, err := r.history.AddedSecrets(change, config.AllowedSecrets)
			if err != nil {
				return err
			}
			held = len(found) > 0
		}
		if held {
			r.hold(d, next, change)
		}
	}
	if len(next.Held) == 0 || d.subject != "" {
		return nil
	}
	// A move or a consolidation whose other half is held would be illegal to the other laptops.
	dependent, err := r.illegalAlone(d.edits)
	for _, change := range dependent {
		if !d.byCheckout[change.Path] {
			r.hold(d, next, change)
		}
	}
	return err
}

func (r *Replica) hold(d *draft, next *history.Position, change brain.Change) {
	hold, known := next.Held[change.Path]
	if !known {
		hold = history.Hold{Base: change.Old}
		if !r.at.Head.IsZero() {
			hold.Since = r.now()
		}
	}
	hold.Version = change.New
	next.Held[change.Path] = hold
	delete(d.edits, change.Path)
	d.rejections = append(d.rejections, history.Rejection{Path: change.Path, Before: hold.Base, Refused: hold.Version, Held: true})
	r.holdsChanged = true
}

// illegalAlone returns those of the edits to the branch that another laptop would repair.
func (r *Replica) illegalAlone(edits brain.Edits) ([]brain.Change, error) {
	past := r.past(r.history.Tree(r.at.Tree))
	past.Replaced, past.HeldArchives, past.Refused = nil, nil, nil
	changes, err := changesOf(past.Before, edits)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(change brain.Change) bool { return change.Old == change.New })
	verdicts, err := validate.Judge(r.rules.Load(), r.history, past.Before, changes, past)
	var illegal []brain.Change
	for i, verdict := range verdicts {
		if verdict.Rejected || verdict.Result != changes[i].New {
			illegal = append(illegal, changes[i])
		}
	}
	return illegal, err
}

func changesOf(tree brain.Tree, edits brain.Edits) ([]brain.Change, error) {
	changes := make([]brain.Change, 0, len(edits))
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		old, err := tree.File(path)
		if err != nil {
			return nil, err
		}
		changes = append(changes, brain.Change{Path: path, Old: old, New: edits[path]})
	}
	return changes, nil
}

// releaseHolds commits the held changes that no longer have a reason to wait, merged with what arrived meanwhile.
func (r *Replica) releaseHolds() (err error) {
	if !r.holdsChanged {
		return nil
	}
	if err := r.dropLocalHolds(); err != nil {
		return err
	}
	r.holdsChanged = false
	var secrets []history.Secret
	// With no remote at all a hold stays, since the next remote may be plain and history cannot be taken back.
	if config := r.board.settings(); config.HasPlainRemote() || len(config.Remotes) == 0 {
		if secrets, err = r.history.HeldSecrets(r.at, config.AllowedSecrets); err != nil {
			return err
		}
	}
	r.announceHolds(secrets)
	staying := map[string]bool{}
	for _, secret := range secrets {
		staying[secret.Path] = true
	}
	for {
		d, err := r.draftRelease(staying)
		if err != nil || d.released == nil {
			return err
		}
		illegal, err := r.illegalAlone(d.edits)
		if err != nil {
			return err
		}
		before := len(staying)
		for _, change := range illegal {
			// What is illegal alone may rest on a file that is still held, as a move does on its new name.
			// With none left, each write was legal when it was made, even if their sum is not.
			if len(secrets) > 0 {
				staying[change.Path] = true
			}
			d.approved[change.Path] = true
		}
		if len(staying) == before {
			return r.commit(d)
		}
	}
}

// draftRelease drafts the commit of all held changes but those that are staying.
func (r *Replica) draftRelease(staying map[string]bool) (draft, error) {
	d := draft{edits: brain.Edits{}, approved: map[string]bool{}}
	for _, path := range slices.Sorted(maps.Keys(r.at.Held)) {
		if staying[path] {
			continue
		}
		current, err := r.history.Tree(r.at.Tree).File(path)
		if err != nil {
			return d, err
		}
		hold := r.at.Held[path]
		result, copies, err := amend.Rebase(r.rules.Load(), r.history, amend.Write{Path: path, Seen: hold.Base, Written: hold.Version}, current)
		if err != nil {
			return d, err
		}
		d.edits[path] = result
		maps.Copy(d.edits, copies)
		d.released = append(d.released, path)
		// No trailer is left to say why a file goes, nor which new file it became.
		d.byOwner = d.byOwner || current.Exists() && !result.Exists()
	}
	return d, nil
}

// announceHolds tells of each held credential once.
func (r *Replica) announceHolds(secrets []history.Secret) {
	var news []Event
	for _, secret := range secrets {
		if !slices.ContainsFunc(r.heldSecrets, func(told history.Secret) bool { return told.Fingerprint == secret.Fingerprint }) {
			news = append(news, Event{Held, secret.String() + " looks like a credential, so the file stays on this laptop",
				[]string{"Replace it with: relic-sync secrets redact. Or let it through with: relic-sync secrets allow"}})
		}
	}
	r.noticesStale = r.noticesStale || !slices.Equal(secrets, r.heldSecrets)
	r.heldSecrets = secrets
	r.events.sendAll(news)
}
