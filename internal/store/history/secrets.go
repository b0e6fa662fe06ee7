package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
)

// Secret is where a credential is. It never has the value.
type Secret struct {
	Path string `json:"path"`
	secrets.Finding
}

func (s Secret) String() string {
	if s.Line == 0 {
		return fmt.Sprintf("%s (%s)", s.Path, s.Kind)
	}
	return fmt.Sprintf("%s line %d (%s)", s.Path, s.Line, s.Kind)
}

const refusedKind = "git hosts refuse "

// RefusedCure is what to do about a Secret that IsRefused.
const RefusedCure = "Mend or remove the file. Or, if your remotes take it, run: relic-sync secrets allow"

// IsRefused reports whether it is no credential, but content that git's own checks refuse.
func (s Secret) IsRefused() bool { return strings.HasPrefix(s.Kind, refusedKind) }

// Places says where each of the credentials is, in text that is safe to print.
func Places(found []Secret) (places []string) {
	for _, secret := range found {
		places = append(places, plain.Line(secret.String()))
	}
	return places
}

// credentialFile returns, as one credential, a file that a change commits though the rules keep it local for its credentials.
func credentialFile(rules *profile.Rules, change brain.Change) (Secret, bool) {
	if !change.New.Exists() || rules.Local(change.Path, false) != profile.Credential {
		return Secret{}, false
	}
	return Secret{change.Path, secrets.Finding{Kind: string(profile.Credential), Fingerprint: brain.BlobID([]byte(change.Path)).String()}}, true
}

// CredentialFiles lists the credential files that tip and its ancestors have.
func (h History) CredentialFiles(ctx context.Context, rules *profile.Rules, tip brain.ID) ([]string, error) {
	paths := map[string]bool{}
	for commit, err := range h.Commits(tip) {
		var changes []brain.Change
		if err = cmp.Or(err, ctx.Err()); err == nil {
			changes, err = h.Changes(commit)
		}
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			if _, found := credentialFile(rules, change); found {
				paths[change.Path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(paths)), nil
}

// AddedSecrets lists the credentials that a change adds, less those with an allowed fingerprint.
func (h History) AddedSecrets(change brain.Change, allowed []string) ([]Secret, error) {
	if !change.New.Exists() || change.New.ID == change.Old.ID {
		return nil, nil
	}
	versions, err := brain.ReadAll(h, change.Old, change.New)
	if err != nil {
		return nil, err
	}
	var found []Secret
	for _, finding := range secrets.Added(versions[0], versions[1]) {
		if !slices.Contains(allowed, finding.Fingerprint) {
			found = append(found, Secret{change.Path, finding})
		}
	}
	return found, nil
}

// WithoutCarried returns a filter that drops the credentials which the changed files had already. Those are only
// carried to another file, as by a move or a consolidation. It reads the files when it first has one to judge.
func (h History) WithoutCarried(changes []brain.Change) func([]Secret) ([]Secret, error) {
	had := sync.OnceValues(func() (map[string]bool, error) {
		access, had := brain.Access{Blobs: h}, map[string]bool{}
		for _, change := range changes {
			old, err := h.Readable(change.Old)
			if err != nil {
				return nil, err
			}
			for _, finding := range secrets.Find(access.Read(old.ID)) {
				had[finding.Fingerprint] = true
			}
		}
		return had, access.Err
	})
	return func(found []Secret) ([]Secret, error) {
		if len(found) == 0 {
			return nil, nil
		}
		had, err := had()
		return slices.DeleteFunc(found, func(secret Secret) bool { return had[secret.Fingerprint] }), err
	}
}

// ReasonsToHold is AddedSecrets and, as a Secret of no line, a new version for which a host would refuse the whole push.
func (h History) ReasonsToHold(change brain.Change, allowed []string) ([]Secret, error) {
	found, err := h.AddedSecrets(change, allowed)
	if err != nil || !change.New.Exists() || change.New.ID == change.Old.ID {
		return found, err
	}
	fault, err := h.FsckFault(change.Path, change.New.ID)
	if id := change.New.ID.String(); fault != "" && !slices.Contains(allowed, id) {
		found = append(found, Secret{change.Path, secrets.Finding{Kind: refusedKind + fault, Fingerprint: id}})
	}
	return found, err
}

// HeldSecrets lists the credentials that keep files off the branch, by path.
func (h History) HeldSecrets(at Position, allowed []string) ([]Secret, error) {
	var all []Secret
	for _, path := range slices.Sorted(maps.Keys(at.Held)) {
		hold := at.Held[path]
		found, err := h.ReasonsToHold(brain.Change{Path: path, Old: hold.Base, New: hold.Version}, allowed)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// OutgoingSecrets lists, once each, the credentials that pushing head would give to a remote that has tip.
// A credential file counts as one, whatever it holds. An unfinished one counts unless a later commit goes on from it.
func (h History) OutgoingSecrets(ctx context.Context, rules *profile.Rules, head, tip brain.ID, allowed []string, progress brain.Progress) ([]Secret, error) {
	divergence, err := h.Compare(head, tip)
	if err != nil {
		return nil, err
	}
	return h.secretsOf(ctx, rules, divergence.Ours, allowed, progress)
}

// UnpushedSecrets is OutgoingSecrets for the commits that one replica made.
func (h History) UnpushedSecrets(ctx context.Context, rules *profile.Rules, replica string, head, tip brain.ID, allowed []string) ([]Secret, error) {
	divergence, err := h.Compare(head, tip)
	if err != nil {
		return nil, err
	}
	var commits []brain.ID
	for _, id := range divergence.Ours {
		commit, err := h.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		if ParseMessage(commit.Message).Replica == replica {
			commits = append(commits, id)
		}
	}
	return h.secretsOf(ctx, rules, commits, allowed, nil)
}

func (h History) secretsOf(ctx context.Context, rules *profile.Rules, commits []brain.ID, allowed []string, progress brain.Progress) ([]Secret, error) {
	var all []Secret
	known, stops := slices.Clone(allowed), stops{}
	for done, id := range commits {
		progress.Report("Checking the history for credentials", done, len(commits))
		changes, err := h.authoredChanges(id)
		if err != nil {
			return nil, err
		}
		withoutCarried := h.WithoutCarried(changes)
		for _, change := range changes {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			found, err := h.AddedSecrets(change, known)
			if err == nil {
				found, err = withoutCarried(found)
			}
			if err = cmp.Or(err, stops.dropContinued(h, change)); err != nil {
				return nil, err
			}
			if file, isOne := credentialFile(rules, change); isOne && !slices.Contains(known, file.Fingerprint) {
				found = append(found, file)
			}
			for _, secret := range found {
				if secret.Unfinished {
					stops[change.Path] = append(stops[change.Path], stop{secret, change.New})
				} else {
					all, known = append(all, secret), append(known, secret.Fingerprint)
				}
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(stops)) {
		for _, stop := range stops[path] {
			all = append(all, stop.Secret)
		}
	}
	return all, nil
}

// A stop is an unfinished credential, and the version that ends in it.
type stop struct {
	Secret
	version brain.File
}

// stops has, by path, those that no commit has gone on from yet.
type stops map[string][]stop

func (s stops) dropContinued(blobs brain.Blobs, change brain.Change) error {
	if len(s[change.Path]) == 0 || !change.New.Exists() {
		return nil
	}
	access := brain.Access{Blobs: blobs}
	next := access.Read(change.New.ID)
	s[change.Path] = slices.DeleteFunc(s[change.Path], func(old stop) bool { return secrets.GoesOn(access.Read(old.version.ID), next) })
	return access.Err
}

// authoredChanges leaves out our own merges, which only rearrange their parents' text, and files too large to read.
func (h History) authoredChanges(id brain.ID) ([]brain.Change, error) {
	commit, err := h.ReadCommit(id)
	if err != nil || len(commit.Parents) > 1 && ParseMessage(commit.Message).Rules > 0 {
		return nil, err
	}
	changes, err := h.Changes(commit)
	for i := 0; i < len(changes) && err == nil; i++ {
		changes[i], err = h.ReadableChange(changes[i])
	}
	return changes, err
}

// Readable returns file, or no file if it is over the size limit, as one that stock git committed may be.
func (h History) Readable(file brain.File) (brain.File, error) {
	if !file.Exists() {
		return file, nil
	}
	if size, err := h.BlobSize(file.ID); err != nil || size > brain.MaxFileSize {
		return brain.File{}, err
	}
	return file, nil
}

// ReadableChange is Readable for both versions.
func (h History) ReadableChange(change brain.Change) (brain.Change, error) {
	old, oldErr := h.Readable(change.Old)
	next, err := h.Readable(change.New)
	return brain.Change{Path: change.Path, Old: old, New: next}, cmp.Or(oldErr, err)
}
