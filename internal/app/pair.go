package app

import (
	"context"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app/places"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// PlanPair makes a project's memory, or the brain at folder, one with the shared remote's brain of this name.
// The name must be the remote's, or the one that setup gives the folder. Adopt the Steps, if there are any.
func (l Laptop) PlanPair(ctx context.Context, typed, name string) (Candidate, error) {
	folder, err := LocalPath(typed)
	if err != nil {
		return Candidate{}, err
	}
	a, err := l.Arrange(ctx, Wishes{})
	if err != nil {
		return Candidate{}, err
	} else if a.Remote == nil {
		return Candidate{}, brain.Refuse("", "this laptop has no shared remote", "first run: relic-sync setup --remote ADDRESS")
	}
	s := l.newSorter(a.Remote, a.saved.Skip)
	s.survey.Names = a.remoteNames
	isOwn := name == places.OtherName(folder) || slices.ContainsFunc(a.Candidates, func(candidate Candidate) bool {
		return candidate.Name == name && (disk.SamePath(candidate.Folder, folder) || candidate.Project != "" && disk.SamePath(candidate.Project, folder))
	})
	if !isOwn && !slices.Contains(s.survey.Names, name) {
		return Candidate{}, brain.Refuse("", "the remote has no brain named "+name, "relic-sync setup --dry-run lists its brains")
	}
	place, identity, err := placeFor(ctx, folder, name)
	if err != nil {
		return Candidate{}, err
	}
	if s.isSkipped(name) || identity.Name != "" && s.isSkipped(identity.Name) {
		return Candidate{}, brain.Refuse(folder, folder+" is skipped", "first take its pattern out of "+l.home.SetupPath())
	}
	candidate := Candidate{Name: name, Folder: place.Folder, Project: identity.Project, Arrives: slices.Contains(s.survey.Names, name)}
	known, isKnown := s.knownAs(place.Folder)
	switch candidate.IsNew = !isKnown; {
	case !isKnown:
		candidate.Steps = []Setup{{Folder: place.Folder, Profile: place.Profile, Remote: s.connection(name, nil)}}
	case known.IsLeft():
		err = known.RefuseLeft()
	case !slices.Contains(sharedNames(known.remotes), name):
		if why := s.objection(known, place); why != "" {
			return candidate, brain.Refuse(folder, folder+" was "+why, "")
		}
		candidate.Steps = []Setup{{Folder: place.Folder, Remote: s.connection(name, known.remotes)}}
	}
	return candidate, err
}

// placeFor finds the place that the named brain would have for folder, which is a project or a brain's own.
func placeFor(ctx context.Context, folder, name string) (places.Place, places.Identity, error) {
	host, _, isOneOfMany := strings.Cut(name, ":")
	for _, place := range places.OfHosts() {
		identity := place.Identify(ctx)
		fits := place.Host() == host && (place.IsAgent() || place.IsProject() == isOneOfMany) || place.IsAgent() && host == "folder"
		switch isIt := disk.SamePath(place.Folder, folder); {
		case fits && (isIt || identity.Project != "" && disk.SamePath(identity.Project, folder)):
			return place, identity, nil
		case isIt:
			return place, identity, brain.Refuse(folder, folder+" is for "+identity.Name+", which is another kind of memory than "+name, "pair it with one of its kind")
		}
	}
	place, mayBeAnywhere := places.ForName(name, folder)
	if !mayBeAnywhere {
		return place, places.Identity{}, brain.Refuse(folder, host+" has kept nothing about "+plain.Line(folder),
			"name the project's top folder, after the agent has been started there once")
	}
	return place, places.Identity{}, nil
}
