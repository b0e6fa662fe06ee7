package replica

import (
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// streamPause is how long a file is held for an unfinished credential before the owner is told. Most turn out sooner.
const streamPause = 10 * time.Second

// holds keeps the changes that add a credential off the branch, until they may go.
type holds struct {
	*position.Keeper
	settings *state.Settings
	judge    *intake.Judge
	events   *event.Bus
	// reviewed is what the holds were last reviewed under. Until that changes, none can be released.
	reviewed holdTerms
	// secrets are the held credentials. The owner has heard of those in told, and will of the others at announceAt.
	secrets, told []history.Secret
	announceAt    []time.Time
}

type holdTerms struct {
	rules  *profile.Rules
	config *state.Config
}

func (h *holds) reviewSoon() { h.reviewed = holdTerms{} }

// setApart moves the edits that must stay off the branch from the draft to next's holds.
func (h *holds) setApart(d *draft, next *history.Position) error {
	config := h.settings.Get()
	if len(h.At.Held) == 0 && !config.HasPlainRemote() {
		return nil
	}
	next.Held = map[string]history.Hold{}
	maps.Copy(next.Held, h.At.Held)
	if d.released != nil {
		for _, path := range d.released {
			delete(next.Held, path)
		}
		return nil
	}
	changes, err := brain.ChangesOf(h.History.Tree(h.At.Tree), d.edits)
	if err != nil {
		return err
	}
	whole, withoutCarried := maps.Clone(d.edits), h.History.WithoutCarried(changes)
	for _, change := range changes {
		_, held := next.Held[change.Path]
		if !held && change.Path != brain.RulesPath && config.HasPlainRemote() {
			found, err := h.History.ReasonsToHold(change, config.AllowedSecrets)
			if err == nil {
				found, err = withoutCarried(found)
			}
			if err != nil {
				return err
			}
			held = len(found) > 0
		}
		if _, wasHeld := h.At.Held[change.Path]; wasHeld && d.forgot != "" {
			if err := h.forget(d, next, change); err != nil {
				return err
			}
		} else if held {
			h.hold(d, next, change)
		}
	}
	if len(next.Held) == 0 || h.At.Head.IsZero() || d.forgot != "" || d.subject != "" && len(whole) == len(d.edits) {
		return nil
	}
	return h.holdDependents(d, next, whole)
}

// holdDependents holds the other half of a move or a consolidation, which alone would lose text on the other laptops.
func (h *holds) holdDependents(d *draft, next *history.Position, whole brain.Edits) (err error) {
	var overruling []brain.Change
	if d.subject != "" {
		// What is illegal even with the held edits is the owner's will, and does not rest on them.
		if overruling, err = h.judge.IllegalElsewhere(whole, nil); err != nil {
			return err
		}
	}
	scratch := map[string]bool{}
	for path, c := range d.verdicts {
		scratch[path] = c.Verdict.Scratch
	}
	illegal, err := h.judge.IllegalElsewhere(d.edits, scratch)
	for _, change := range illegal {
		if !d.byCheckout[change.Path] && !slices.Contains(overruling, change) {
			h.hold(d, next, change)
		}
	}
	return err
}

func (h *holds) hold(d *draft, next *history.Position, change brain.Change) {
	hold, known := next.Held[change.Path]
	if !known {
		hold = history.Hold{Base: change.Old}
		if !h.At.Head.IsZero() {
			hold.Since = h.Now()
		}
	}
	hold.Version = change.New
	next.Held[change.Path] = hold
	delete(d.edits, change.Path)
	d.rejections = append(d.rejections, history.Rejection{Path: change.Path, Before: hold.Base, Refused: hold.Version, Held: true})
	h.reviewSoon()
}

// forget takes the statements out of the branch's version too. That adds no credential, so it need not wait for the release.
func (h *holds) forget(d *draft, next *history.Position, change brain.Change) error {
	access, row, hold := brain.Access{Blobs: h.History}, h.Rules().Row(change.Path), next.Held[change.Path]
	write := amend.Write{Path: change.Path, Seen: hold.Version, Written: change.New}
	hold.Base = amend.ForgetIn(&access, row, write, hold.Base)
	next.Held[change.Path] = hold
	h.hold(d, next, change)
	if shared := amend.ForgetIn(&access, row, write, change.Old); shared != change.Old {
		d.edits[change.Path] = shared
	}
	return access.Err
}

// release commits the held changes that no longer have a reason to wait, merged with what arrived meanwhile.
func (h *holds) release(commit func(draft) error) (err error) {
	terms := holdTerms{h.Rules(), h.settings.Get()}
	if terms == h.reviewed {
		h.announce()
		return nil
	}
	if err := h.dropLocal(); err != nil {
		return err
	}
	h.reviewed = terms
	var secrets []history.Secret
	// With no remote at all a hold stays, since the next remote may be plain and history cannot be taken back.
	if config := terms.config; config.HasPlainRemote() || len(config.Remotes) == 0 {
		if secrets, err = h.History.HeldSecrets(h.At, config.AllowedSecrets); err != nil {
			return err
		}
	}
	h.secrets = secrets
	h.announce()
	staying := map[string]bool{}
	for _, secret := range secrets {
		staying[secret.Path] = true
	}
	for {
		d, err := h.draftRelease(staying)
		if err != nil || d.released == nil {
			return err
		}
		illegal, err := h.judge.IllegalElsewhere(d.edits, nil)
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
			return commit(d)
		}
	}
}

// draftRelease drafts the commit of all held changes but those that are staying.
func (h *holds) draftRelease(staying map[string]bool) (draft, error) {
	d := draft{edits: brain.Edits{}, approved: map[string]bool{}}
	for _, path := range slices.Sorted(maps.Keys(h.At.Held)) {
		if staying[path] {
			continue
		}
		current, err := h.History.Tree(h.At.Tree).File(path)
		if err != nil {
			return d, err
		}
		hold := h.At.Held[path]
		result, copies, err := amend.Rebase(h.Rules(), h.History, h.History.Tree(h.At.Tree), amend.Write{Path: path, Seen: hold.Base, Written: hold.Version})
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

// announce tells of each held credential once, even if it comes in pieces.
func (h *holds) announce() {
	var news []event.Event
	var told []history.Secret
	h.announceAt = nil
	for _, secret := range h.secrets {
		isTold := slices.ContainsFunc(h.told, func(old history.Secret) bool {
			return old.Fingerprint == secret.Fingerprint || old.String() == secret.String()
		})
		if due := h.At.Held[secret.Path].Since.Add(streamPause); !isTold && secret.Unfinished && h.Now().Before(due) {
			h.announceAt = append(h.announceAt, due)
			continue
		}
		if told = append(told, secret); !isTold && secret.IsRefused() {
			news = append(news, event.New(event.Held, secret.String()+" stays on this laptop", history.RefusedCure))
		} else if !isTold {
			news = append(news, event.New(event.Held, secret.String()+" looks like a credential, so the file stays on this laptop",
				"Replace it with: relic-sync secrets redact. Or let it through with: relic-sync secrets allow"))
		}
	}
	h.told = told
	h.events.SendAll(news)
}

// dropLocal forgets the held changes to files that have become local, so that no release commits them.
func (h *holds) dropLocal() error {
	var held []brain.Change
	for path, hold := range h.At.Held {
		held = append(held, brain.Change{Path: path, Old: hold.Base, New: hold.Version})
	}
	locals, err := h.Locals(held)
	if err != nil || len(locals) == 0 {
		return err
	}
	next, shared := h.At, brain.Edits{}
	next.Held = maps.Clone(h.At.Held)
	for path := range locals {
		shared[path] = next.Held[path].Base
		delete(next.Held, path)
	}
	if next.Folder, err = h.History.EditTree(next.Folder, shared); err != nil {
		return err
	}
	return h.Save(next)
}
