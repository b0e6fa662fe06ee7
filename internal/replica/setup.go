package replica

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/relic-sync/relic-sync/internal/amend"
	"github.com/relic-sync/relic-sync/internal/brain"
	"github.com/relic-sync/relic-sync/internal/plain"
	"github.com/relic-sync/relic-sync/internal/profile"
	"github.com/relic-sync/relic-sync/internal/starter"
	"github.com/relic-sync/relic-sync/internal/state"
)

// Setup is what init asks for. Empty fields keep what the brain has.
type Setup struct {
	Machine string      `json:"machine,omitempty"`
	Profile string      `json:"profile,omitempty"`
	Remote  *Connection `json:"remote,omitempty"`
}

// Init adopts the folder, or rebuilds it if it is lost, joins the remote, and syncs. It is safe to repeat.
func (r *Replica) Init(ctx context.Context, setup Setup, progress brain.Progress) error {
	r.joining.Lock()
	defer r.joining.Unlock()
	if setup.Profile != "" {
		if _, err := profile.Named(setup.Profile); err != nil {
			return err
		}
	}
	if err := r.Load(); err != nil {
		return err
	}
	config := r.Config()
	if config.Adopted {
		if err := r.step(r.refuseOtherBrain); err != nil {
			return err
		}
		if err := r.Rebuild(progress); err != nil {
			return err
		}
	} else if setup.Remote == nil && len(config.Remotes) > 0 {
		// An earlier init was cut off.
		setup.Remote = &Connection{Name: config.Remotes[0].Name, URL: config.Remotes[0].URL}
	}
	if setup.Remote != nil {
		for _, remote := range config.Remotes {
			if remote.URL == setup.Remote.URL {
				setup.Remote.Name = remote.Name
			}
		}
		if err := r.connect(ctx, setup, progress); err != nil {
			return err
		}
	} else if err := r.step(func() error { return r.adopt(setup, remoteBrain{}, progress) }); err != nil {
		return err
	}
	if !config.Adopted && setup.Remote == nil {
		return nil
	}
	return r.Sync(ctx, progress)
}

// adopt gives the brain its machine name, its rules and, unless the remote is to fill it, a first commit.
func (r *Replica) adopt(setup Setup, remote remoteBrain, progress brain.Progress) error {
	if setup.Machine != "" && setup.Machine != r.Config().Machine {
		if err := r.board.configure(func(config *state.Config) { config.Machine = setup.Machine }); err != nil {
			return err
		}
	}
	rules, why, err := r.chooseRules(setup.Profile, remote)
	if err != nil {
		return err
	}
	if r.at.Head.IsZero() || rules.Profile() != r.rules.Load().Profile() {
		r.events.send(Event{Kind: Note, Text: fmt.Sprintf("the profile is %s: %s", rules.Profile(), why)})
	}
	if r.at.Head.IsZero() {
		return r.firstCommit(rules, remote, progress)
	}
	if rules.Profile() == r.rules.Load().Profile() {
		return nil
	}
	return r.setRules(rules)
}

func (r *Replica) chooseRules(asked string, remote remoteBrain) (rules *profile.Rules, why string, err error) {
	switch {
	case remote.rules != nil && (remote.guarded || asked == "" && r.at.Head.IsZero()):
		return remote.rules, "it is the remote's", nil
	case asked != "":
		rules, err = profile.Named(asked)
		return rules, "you asked for it", err
	case !r.at.Head.IsZero():
		return r.rules.Load(), "it is the brain's", nil
	}
	var names []string
	dir, err := r.store.System.OpenDir(r.store.Brain)
	if err == nil {
		defer dir.Close()
		names, err = dir.Names(".")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("cannot read %s: %w; a brain must be a folder that you can read", r.store.Brain, err)
	}
	name, why := profile.Detect(slices.DeleteFunc(names, r.ignored))
	rules, err = profile.Named(name)
	return rules, why, err
}

// setRules changes the profile, and keeps the owner's overrides and ignore patterns.
func (r *Replica) setRules(rules *profile.Rules) error {
	current, err := r.history.Tree(r.at.Tree).File(brain.RulesPath)
	if err != nil {
		return err
	}
	bare, err := profile.Named(r.rules.Load().Profile())
	if err != nil {
		return err
	}
	amendment := amend.Amendment{Subject: "Guard the brain with the " + rules.Profile() + " profile"}
	written := amendment.Content(profile.Merge(bare.Encode(), r.rules.Load().Encode(), rules.Encode()), false)
	amendment.Writes = []amend.Write{{Path: brain.RulesPath, Seen: current, Written: written}}
	return r.amend(amendment)
}

// firstCommit takes the folder as it is.
func (r *Replica) firstCommit(rules *profile.Rules, remote remoteBrain, progress brain.Progress) error {
	r.rules.Store(rules)
	if err := r.folder.Mark(); err != nil {
		return err
	}
	found, problems, err := r.scan(wholeBrain, r.history, progress)
	if err != nil {
		return err
	}
	r.setProblems(r.board.unscanned, below(wholeBrain), problems)
	r.scanAll = false
	if len(found) == 0 && remote.rules != nil {
		return nil
	}
	d := draft{edits: brain.Edits{}, found: found, subject: "Adopt the brain: " + plain.Count(len(found), "file", "files")}
	for _, change := range found {
		d.edits[change.Path] = change.New
	}
	made := map[string][]byte{}
	if len(found) == 0 && len(problems) == 0 && rules.Profile() == profile.Relic {
		made, d.subject = starter.Files(), "Start a new brain"
	}
	made[brain.RulesPath] = rules.Encode()
	for path, data := range made {
		id, err := r.history.PutBlob(data)
		if err != nil {
			return err
		}
		d.edits[path] = brain.File{ID: id}
	}
	if err := r.commit(d); err != nil {
		return err
	}
	return r.settleFolder(immediate, progress)
}
