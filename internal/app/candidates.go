package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/places"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Candidate is a folder of this laptop that is a brain, or could be one.
type Candidate struct {
	// Name is what every laptop calls it, and Project the folder that it is about, if any.
	Name, Folder, Project string
	// IsNew is set if it is not a brain yet, and Arrives if the remote has files for it.
	IsNew, Arrives bool
	// Apart says why it is left as it is.
	Apart string
	// Steps are the calls of Adopt that it needs.
	Steps []Setup
	// id is that of its brain, if it is one.
	id string
}

// sorter decides what becomes of each place, given the laptop's brains and what the shared remote holds.
type sorter struct {
	Laptop
	// remote is nil if there is none. With isChosen, brains are moved to it and given its credentials.
	remote   *Connection
	isChosen bool
	// isUnattended is set if nobody sees the outcome beforehand.
	isUnattended bool
	survey       remotes.Survey
	skip         []string
	identify     func(context.Context, places.Place) places.Identity
	// brains has those that are adopted, left ones too, by folder.
	brains map[string]knownBrain
}

type knownBrain struct {
	state.Store
	remotes []Remote
	// hasMoved is set until a command that saves has run in its new place.
	hasMoved bool
}

func (l Laptop) newSorter(remote *Connection, skip []string) *sorter {
	s := &sorter{Laptop: l, remote: remote, skip: skip, brains: map[string]knownBrain{}}
	s.identify = func(ctx context.Context, place places.Place) places.Identity { return place.Identify(ctx) }
	stores, _ := l.home.StateFolders() // Init refuses the folder of one that cannot be read.
	for _, store := range stores {
		if config, err := store.Config(); err == nil && config.Adopted {
			store.Brain = config.Brain
			s.brains[store.Brain] = knownBrain{store, config.Remotes, false}
		}
	}
	return s
}

// sort reports false for a place with no memory, here or on the remote.
func (s *sorter) sort(ctx context.Context, place places.Place) (Candidate, bool) {
	identity := s.identify(ctx, place)
	candidate := Candidate{Name: identity.Name, Folder: place.Folder, Project: identity.Project}
	known, isKnown := s.brains[place.Folder]
	if !isKnown {
		candidate.Arrives = s.remoteHas(candidate.Name)
		if (!candidate.Arrives || !identity.IsHere) && !place.HasMemory() {
			return candidate, false
		}
		known, isKnown = s.knownAs(place.Folder)
	}
	if isKnown {
		candidate.Arrives, candidate.id = false, known.ID
		s.sortKnown(&candidate, known, place, identity)
	} else if candidate.Apart = s.whyNot(place, identity); candidate.Apart == "" {
		candidate.IsNew, candidate.Steps = true, []Setup{{Folder: place.Folder, Profile: place.Profile, Remote: s.connection(candidate.Name, nil)}}
	}
	return candidate, true
}

// whyNot says why a place is not to be given its name, or "".
func (s *sorter) whyNot(place places.Place, identity places.Identity) string {
	anyway := "; to sync it all the same: " + pairCommand(place.Folder, identity.Name)
	switch {
	case s.isSkipped(identity.Name):
		return "skipped, as " + s.home.SetupPath() + " says"
	case identity.IsGone && (s.isUnattended || len(s.skip) > 0):
		return "its project is gone, so it may be one that is to be skipped" + anyway
	case s.remote == nil:
		return ""
	case place.LinkedInstructions() != "":
		return place.LinkedInstructions() + " is a link, which another laptop's file would displace" + anyway
	}
	for _, other := range s.brains {
		if !place.IsProject() && !other.IsLeft() && slices.Contains(sharedNames(other.remotes), identity.Name) && other.CheckFolder() == nil {
			return other.Brain + " has this name, and the two would become one" + anyway
		}
	}
	return ""
}

func (s *sorter) isSkipped(name string) bool {
	return slices.ContainsFunc(s.skip, func(pattern string) bool { return places.Matches(pattern, name) })
}

// knownAs finds a brain that is recorded under another path: it has moved, or one of the two leads through a link.
func (s *sorter) knownAs(folder string) (knownBrain, bool) {
	store, err := s.home.Find(folder)
	if err != nil {
		return knownBrain{}, false
	}
	config, err := store.Config()
	return knownBrain{store, config.Remotes, config.Brain != store.Brain}, err == nil && config.Adopted
}

func (s *sorter) remoteHas(name string) bool {
	return slices.Contains(s.survey.Names, name) || s.isLone(name)
}

// isLone reports whether the brain of this name is the one on the remote's default branch.
func (s *sorter) isLone(name string) bool {
	return places.NameFor(s.survey.Lone) == name && !slices.Contains(s.survey.Names, name)
}

// connection is the shared remote for the named brain, under a name that none of its remotes has. It is nil if there is none.
func (s *sorter) connection(name string, taken []Remote) *Connection {
	if s.remote == nil {
		return nil
	}
	connection := *s.remote
	connection.Name, connection.Brain, connection.RefusePublic = "origin", name, false
	if s.isLone(name) {
		connection.Brain = ""
	}
	for n := 2; slices.ContainsFunc(taken, func(remote Remote) bool { return remote.Name == connection.Name }); n++ {
		connection.Name = fmt.Sprintf("origin-%d", n)
	}
	return &connection
}

func (s *sorter) sortKnown(candidate *Candidate, known knownBrain, place places.Place, identity places.Identity) {
	names, again := sharedNames(known.remotes), "relic-sync init "+plain.Quote(known.Brain)
	if len(names) > 0 && !slices.Contains(names, candidate.Name) {
		candidate.Name = names[0]
	}
	step := func(remote *Connection) {
		candidate.Steps = append(candidate.Steps, Setup{Folder: known.Brain, Remote: remote})
	}
	isLost := known.CheckFolder() != nil
	switch {
	case known.IsLeft():
		candidate.Apart = "left by you; to take it up again: " + again
		return
	case isLost && (place.IsAgent() || !place.HasMemory()):
		candidate.Apart = "its folder is gone; to make it again: " + again + "; or: relic-sync --brain " + plain.Quote(known.Brain) + " leave"
		return
	case len(names) > 0 && (s.isSkipped(identity.Name) || slices.ContainsFunc(names, s.isSkipped)):
		candidate.Apart = "skipped from now on; the remote keeps what it has, and this laptop the guard and the history"
		candidate.Steps = []Setup{{Folder: known.Brain, withdraw: true}}
		return
	case isLost || known.hasMoved:
		// Its host has made the folder anew, or it was renamed with its project.
		step(nil)
	}
	if s.remote == nil {
		return
	}
	for _, remote := range known.remotes {
		if remote.Brain != "" && s.isChosen && !s.isCurrent(known, remote) {
			connection := s.connection(remote.Brain, nil)
			connection.Name, connection.Brain, connection.Replace = remote.Name, remote.Brain, true
			candidate.Arrives = remote.URL != s.remote.URL && slices.Contains(s.survey.Names, remote.Brain)
			step(connection)
		}
	}
	isOnDefault := s.isOnDefault(known)
	switch {
	case slices.Contains(names, identity.ByPath) && !slices.Contains(names, identity.Name):
		// The project has gained a git address. It keeps its old name too, for the laptops that know it by that.
		candidate.Name = identity.Name
	case len(names) > 0, isOnDefault && (place.Profile == "" || s.isLone(candidate.Name)):
		return
	case !isOnDefault && len(known.remotes) > 0:
		candidate.Apart = "keeps its own remote; to sync it through this one as well: " + pairCommand(known.Brain, candidate.Name)
		return
	case !s.isChosen:
		// Its owner may have removed the remote.
		candidate.Apart = "does not sync through this remote; to have it do so: " + pairCommand(known.Brain, candidate.Name)
		return
	default:
		if candidate.Apart = cmp.Or(s.objection(known, place), s.whyNot(place, identity)); candidate.Apart != "" {
			return
		}
	}
	candidate.Arrives = s.remoteHas(candidate.Name)
	step(s.connection(candidate.Name, known.remotes))
}

func pairCommand(folder, name string) string {
	return "relic-sync pair " + plain.Quote(folder) + " " + plain.Quote(name)
}

func sharedNames(all []Remote) (names []string) {
	for _, remote := range all {
		if remote.Brain != "" {
			names = append(names, remote.Brain)
		}
	}
	return names
}

func (s *sorter) isCurrent(known knownBrain, remote Remote) bool {
	token, key, err := known.Credentials(remote)
	return err == nil && remote.URL == s.remote.URL && token == s.remote.Token && key == s.remote.Key
}

// objection keeps a host's home off the remote if it was set up to sync all of it.
func (s *sorter) objection(known knownBrain, place places.Place) string {
	if _, isHome := profile.HomeOf(place.Profile); !isHome {
		return ""
	}
	rules, err := s.brain(known.Store).Rules()
	if err != nil {
		return err.Error()
	} else if kind := rules.Profile(); kind != place.Profile {
		return "set up with the " + kind + " profile, so its history may have conversations; see: relic-sync doctor"
	}
	return ""
}

// Adopt takes one of a Candidate's Steps, and asks its questions as Init does.
func (l Laptop) Adopt(ctx context.Context, step Setup) error {
	unlock, err := l.home.LockSetup(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if step.withdraw {
		return l.withdraw(ctx, step.Folder)
	}
	step.found = step.Profile != ""
	_, err = l.Init(ctx, step)
	problem, _ := errors.AsType[brain.Problem](err)
	switch {
	case problem.Kind == brain.WouldExpose && step.Profile == profile.OpenClawMemory:
		return brain.NewProblem(problem.Kind, problem.Path, problem.Cause,
			"Nothing was changed. To sync the whole workspace here too, run relic-sync init "+plain.Quote(step.Folder)+", and then this again")
	case problem.Kind == brain.OtherSoul && step.Remote.Brain != "":
		return fmt.Errorf("%w\nIf these are two agents, keep this one apart with: %s", err, pairCommand(step.Folder, places.OtherName(step.Folder)))
	}
	return err
}

// withdraw takes the brain at folder off the shared remote.
func (l Laptop) withdraw(ctx context.Context, folder string) error {
	store, err := l.home.Find(folder)
	if err != nil {
		return err
	}
	all, err := l.brain(store).Remotes()
	for _, remote := range all {
		if remote.Brain != "" && err == nil {
			err = l.brain(store).RemoveRemote(ctx, remote.Name)
		}
	}
	return err
}
