package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app/places"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// The words of an invitation, which docs/setup.md states.
const (
	invitationMark   = "relic-sync-invitation"
	invitationFormat = "1"
	toAll, toOne     = "all", "one"
	noKey            = "plain"
)

// Invitation is all that the next laptop needs to know, but for its own login at the remote's host.
type Invitation struct {
	Address, Key string
	// IsLone is set if it is to the one brain on the remote's default branch.
	IsLone bool
}

// Line has the address last, since that may have spaces.
func (i Invitation) Line() string {
	scope := toAll
	if i.IsLone {
		scope = toOne
	}
	return strings.Join([]string{invitationMark, invitationFormat, scope, cmp.Or(i.Key, noKey), i.Address}, " ")
}

// ParseInvitation finds the line in what was pasted or piped. Its errors quote nothing of that.
func ParseInvitation(pasted string) (Invitation, error) {
	const cure = "give the whole line that relic-sync invite prints on the other laptop"
	_, rest, found := strings.Cut(pasted, invitationMark)
	if !found {
		return Invitation{}, brain.Refuse("", "that is no invitation, which starts with "+invitationMark, cure)
	}
	// A mail program may have broken the line at a space.
	var words [3]string
	for i := range words {
		rest = strings.TrimSpace(rest)
		if fields := strings.Fields(rest); len(fields) > 0 {
			words[i], rest = fields[0], rest[len(fields[0]):]
		}
	}
	address, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
	invitation := Invitation{Address: strings.TrimSpace(address), IsLone: words[1] == toOne}
	var keyErr error
	if words[2] != noKey {
		invitation.Key, keyErr = ParseKey(words[2])
	}
	switch {
	case words[0] != invitationFormat && invitation.Address != "":
		return Invitation{}, brain.Refuse("", "the invitation is from a newer relic-sync", "upgrade this one")
	case keyErr != nil || invitation.Address == "" || words[1] != toAll && words[1] != toOne:
		return Invitation{}, brain.Refuse("", "the invitation is mistyped or cut short", cure)
	}
	return invitation, nil
}

// Invite is to the shared remote. With a brain or one of its remotes named, or with none shared, it is to that brain's.
func (l Laptop) Invite(remoteName string) (Invitation, error) {
	saved, err := l.home.Setup()
	if err != nil {
		return Invitation{}, err
	}
	if shared, err := l.sharedRemote(saved); shared != nil && l.options.Brain == "" && remoteName == "" {
		return Invitation{Address: shared.URL, Key: shared.Key}, err
	}
	b, err := l.Brain()
	var all []Remote
	if err == nil {
		all, err = b.Remotes()
	}
	all = slices.DeleteFunc(all, func(remote Remote) bool { return remoteName != "" && remote.Name != remoteName })
	switch {
	case len(all) > 0:
		key, err := b.store.Key(all[0])
		return Invitation{Address: all[0].URL, Key: key, IsLone: all[0].Brain == ""}, err
	case err != nil && !errors.Is(err, NoBrain) && (!saved.IsDone() || !errors.Is(err, SeveralBrains)):
		return Invitation{}, err
	case remoteName != "":
		return Invitation{}, brain.Refuse("", "there is no remote named "+remoteName, "see: relic-sync remote list")
	}
	return Invitation{}, brain.Refuse("", "there is no remote to invite a laptop to", "first run: relic-sync setup --remote ADDRESS")
}

// InvitedTo are the wishes of a laptop that takes an invitation to all of the remote's brains.
func InvitedTo(remote *Connection, skip []string) Wishes {
	return Wishes{Remote: remote, Skip: skip, isInvited: true}
}

// PlaceLone puts the remote's one brain in the named folder, or else where its kind belongs. It changes nothing,
// and asks its questions as AddRemote does.
func (l Laptop) PlaceLone(ctx context.Context, remote Connection) (Candidate, error) {
	survey, err := l.look(ctx, remote, true)
	if err != nil {
		return Candidate{}, err
	}
	if survey.Lone == "" {
		return Candidate{}, brain.Refuse(remote.URL, remote.URL+" holds several brains, not one", "join them with: relic-sync setup --remote ADDRESS")
	}
	s := l.newSorter(&remote, nil)
	s.survey.Lone = survey.Lone
	candidate := Candidate{Name: places.NameFor(survey.Lone), Arrives: true}
	if candidate.Folder, err = l.NamedFolder(); err != nil {
		return candidate, err
	}
	all, err := s.places()
	for _, place := range all {
		if candidate.Folder == "" && !place.IsProject() && place.Identify(ctx).Name == candidate.Name {
			candidate.Folder = place.Folder
		}
	}
	if err == nil && candidate.Folder == "" {
		err = brain.Refuse("", "the remote's brain has the "+survey.Lone+" profile, and no place of its own on this laptop",
			"name a folder for it: relic-sync join --brain FOLDER")
	}
	known, isKnown := s.knownAs(candidate.Folder)
	connection := s.connection("", known.remotes)
	candidate.IsNew, candidate.Steps = !isKnown, []Setup{{Folder: candidate.Folder, Remote: connection}}
	return candidate, err
}
