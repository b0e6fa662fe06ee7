package app

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/app/places"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Wishes are the owner's for all the memory on this laptop. Empty fields keep what the laptop has.
type Wishes struct {
	Remote *Connection
	// Skip has patterns for the names of memory that is not to be taken up.
	Skip []string
	// isInvited is set if Remote is from an invitation, which has its key or says that there is none.
	isInvited bool
}

// Arrangement is what setup would do. Apply it, and then Adopt the Steps of its Candidates.
type Arrangement struct {
	Candidates []Candidate
	// Elsewhere names the remote's brains that have no place on this laptop. HasStray is set if one of them has no name.
	Elsewhere []string
	HasStray  bool
	// Remote is nil if there is none.
	Remote *Connection
	// Replaces is the address of the shared remote so far, if that is another.
	Replaces string

	laptop   Laptop
	saved    state.Setup
	isNewKey bool
	// remoteNames are those of all the brains on the remote.
	remoteNames []string
}

// Arrange finds the memory on this laptop, and looks at the remote. It changes nothing, and asks its questions as AddRemote does.
func (l Laptop) Arrange(ctx context.Context, wishes Wishes) (Arrangement, error) {
	saved, err := l.home.Setup()
	if err != nil {
		return Arrangement{}, err
	}
	saved.Skip = slices.Compact(slices.Sorted(slices.Values(slices.Concat(saved.Skip, wishes.Skip))))
	saved.Hosts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(saved.Hosts, places.ToolFolders()))))
	a := Arrangement{laptop: l, saved: saved}
	s := l.newSorter(nil, saved.Skip)
	if err := a.chooseRemote(wishes, s); err != nil {
		return a, err
	}
	if s.remote, s.isChosen = a.Remote, wishes.Remote != nil; a.Remote != nil {
		if s.survey, err = l.look(ctx, *a.Remote, wishes.isInvited); err != nil {
			return a, err
		}
		a.remoteNames = s.survey.Names
		if a.Remote.URL != saved.Remote.URL {
			a.Replaces = saved.Remote.URL
		} else if s.survey.IsUnmade {
			// An unplugged disk looks just like a place for a new remote.
			return a, brain.Refuse(a.Remote.URL, "the remote "+a.Remote.URL+" is not there", "connect its disk, or give its new address with --remote")
		}
	}
	all, err := s.places()
	for _, place := range all {
		if candidate, found := s.sort(ctx, place); found {
			a.Candidates = append(a.Candidates, candidate)
		}
	}
	// A brain that has moved is also found missing from its old place.
	found := slices.Clone(a.Candidates)
	a.Candidates = slices.DeleteFunc(a.Candidates, func(old Candidate) bool {
		return old.id != "" && len(old.Steps) == 0 && slices.ContainsFunc(found, func(other Candidate) bool { return other.id == old.id && len(other.Steps) > 0 })
	})
	a.Elsewhere, a.HasStray = s.elsewhere(a.Candidates)
	return a, err
}

// sharedRemote is the remote that setup was given, or nil.
func (l Laptop) sharedRemote(saved state.Setup) (*Connection, error) {
	if saved.Remote.URL == "" {
		return nil, nil
	}
	token, key, err := l.home.Files().Credentials(saved.Remote)
	return &Connection{Name: saved.Remote.Name, URL: saved.Remote.URL, Token: token, Key: key}, err
}

// chooseRemote gives the remote the credentials that this laptop has for it. One that has moved keeps its key.
func (a *Arrangement) chooseRemote(wishes Wishes, s *sorter) error {
	old, err := a.laptop.sharedRemote(a.saved)
	if a.Remote = old; wishes.Remote == nil {
		return err
	}
	next := *wishes.Remote
	a.Remote = &next
	if wishes.isInvited && old != nil && old.URL != next.URL && (old.Key == "" || old.Key != next.Key) {
		return brain.Refuse(next.URL, "this laptop's brains sync through "+old.URL+", and the invitation would send them all to another remote",
			"if that is meant: relic-sync setup --remote "+plain.Quote(next.URL)+", with the invitation as --key-file if it has a key")
	}
	for _, known := range s.brains {
		for _, remote := range known.remotes {
			if remote.URL == next.URL && (old == nil || old.URL != next.URL) {
				old = &Connection{URL: remote.URL}
				old.Token, old.Key, _ = known.Credentials(remote) // The remote says so if it needs them.
			}
		}
	}
	if old != nil && old.URL == next.URL {
		next.Token = cmp.Or(next.Token, old.Token)
	}
	if old != nil && !wishes.isInvited {
		next.Key = cmp.Or(next.Key, old.Key)
	}
	if !next.Encrypt || next.Key != "" {
		return nil
	}
	// An earlier run may have been cut off after it had used its key.
	a.isNewKey = true
	if next.Key, err = a.laptop.home.Files().LatestKey(); next.Key != "" || err != nil {
		return err
	}
	next.Key, err = gitstore.NewKey()
	return err
}

func (l Laptop) look(ctx context.Context, connection Connection, mustExist bool) (remotes.Survey, error) {
	observer, done := l.options.Observe()
	defer done()
	survey, err := remotes.Look(ctx, connection, observer.Progress)
	if err == nil && mustExist && !survey.IsUsed {
		err = brain.Refuse(connection.URL, connection.URL+" is not there, or holds no brain",
			"connect its disk, or if this laptop reaches it by another address, give that with --remote")
	}
	if err != nil {
		return survey, err
	}
	warnings, err := survey.Exposure.Object(connection)
	for _, warning := range warnings {
		observer.Tell(warning)
	}
	return survey, err
}

// places lists the hosts' places after the folders that are no host's: the named one, brains, and Relic's usual ones.
func (s *sorter) places() ([]places.Place, error) {
	named, err := s.NamedFolder()
	if err != nil {
		return nil, err
	}
	ofHosts := places.OfHosts()
	var folders []string
	for _, folder := range slices.Concat([]string{named}, slices.Sorted(maps.Keys(s.brains)), places.FindRelics()) {
		isListed := slices.ContainsFunc(folders, func(listed string) bool { return disk.SamePath(listed, folder) })
		if folder != "" && !isListed && !slices.ContainsFunc(ofHosts, func(place places.Place) bool { return disk.SamePath(place.Folder, folder) }) {
			folders = append(folders, folder)
		}
	}
	first := s.firstRelic(folders, named)
	if usual, err := places.UsualRelic(); first == "" && err == nil && places.IsEmpty(usual) {
		first, folders = usual, append(folders, usual)
	}
	var all []places.Place
	for _, folder := range folders {
		if folder == first {
			all = append(all, places.Relic(folder))
		} else {
			all = append(all, places.Other(folder))
		}
	}
	return append(all, ofHosts...), nil
}

// firstRelic returns the folder that has Relic's name on the remote, else the first that can take it, or "".
func (s *sorter) firstRelic(folders []string, named string) (first string) {
	for _, folder := range folders {
		known, isKnown := s.knownAs(folder)
		if slices.Contains(sharedNames(known.remotes), places.RelicName) || s.isLone(places.RelicName) && s.isOnDefault(known) {
			return folder
		}
		isFree := !isKnown || len(sharedNames(known.remotes)) == 0 && !known.IsLeft()
		if first == "" && isFree && !slices.Contains(s.survey.Names, places.OtherName(folder)) && (places.IsRelic(folder) || folder == named && places.IsEmpty(folder)) {
			first = folder
		}
	}
	return first
}

func (s *sorter) isOnDefault(known knownBrain) bool {
	return slices.ContainsFunc(known.remotes, func(remote Remote) bool { return remote.Brain == "" && remote.URL == s.remote.URL })
}

func (s *sorter) elsewhere(here []Candidate) (names []string, hasStray bool) {
	placed := map[string]bool{}
	for _, candidate := range here {
		placed[candidate.Name] = true
	}
	isLonePlaced := s.survey.Lone == "" || placed[places.NameFor(s.survey.Lone)] && s.isLone(places.NameFor(s.survey.Lone))
	for _, known := range s.brains {
		isLonePlaced = isLonePlaced || s.isOnDefault(known)
		for _, name := range sharedNames(known.remotes) {
			placed[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.survey.Names), func(name string) bool { return placed[name] }), !isLonePlaced
}

// Apply readies the remote, and records the owner's wishes for the memory that appears later.
func (a Arrangement) Apply(ctx context.Context) error {
	unlock, err := a.laptop.home.LockSetup(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if a.Remote != nil {
		if a.saved.Remote, err = a.readyRemote(ctx); err != nil {
			return err
		}
	}
	return a.laptop.home.SaveSetup(a.saved)
}

func (a Arrangement) readyRemote(ctx context.Context) (remote Remote, err error) {
	files := a.laptop.home.Files()
	remote = Remote{Name: "origin", URL: a.Remote.URL}
	for _, candidate := range a.Candidates {
		if len(candidate.Steps) > 0 && disk.Holds(candidate.Folder, remote.URL) {
			return remote, brain.Refuse(remote.URL, remote.URL+" is inside the brain "+candidate.Folder, "put the remote somewhere else")
		}
	}
	if a.Remote.Key != "" {
		if remote.Key, err = files.SaveKey(a.Remote.Key); err != nil {
			return remote, err
		}
	}
	if err := remotes.Share(ctx, *a.Remote); err != nil {
		return remote, explainMissingParent(a.Remote, err)
	}
	if a.isNewKey {
		observer, done := a.laptop.options.Observe()
		defer done()
		observer.Tell(event.New(event.Warning, "a new key encrypts this remote, and only this laptop has it",
			"Keep the line that relic-sync invite prints somewhere safe, such as a password manager.",
			"Without it nobody can read the remote, you included."))
	}
	return remote, files.SaveToken(remote.Name, a.Remote.Token)
}
