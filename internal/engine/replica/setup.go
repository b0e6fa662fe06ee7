package replica

import (
	"bytes"
	"context"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Setup is what init asks for. Empty fields keep what the brain has.
type Setup struct {
	Machine string      `json:"machine,omitempty"`
	Profile string      `json:"profile,omitempty"`
	Remote  *Connection `json:"remote,omitempty"`
	// Patterns go to the end of the rules' ignore list.
	Patterns []string `json:"patterns,omitempty"`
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
		if err := r.step(func() error { return r.readopt(setup) }); err != nil {
			return err
		}
		if err := r.Capture(progress); err != nil {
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

// readopt changes the rules before anything is read, since they may be meant to keep a file out.
func (r *Replica) readopt(setup Setup) error {
	if err := r.refuseOtherBrain(); err != nil {
		return err
	}
	if err := r.markIfLost(); err != nil {
		return err
	}
	return r.adopt(setup, remoteBrain{}, nil)
}

// adopt gives the brain its machine name, its rules and, unless the remote is to fill it, a first commit.
func (r *Replica) adopt(setup Setup, remote remoteBrain, progress brain.Progress) error {
	if setup.Machine != "" && setup.Machine != r.Config().Machine {
		if err := r.board.configure(func(config *state.Config) { config.Machine = setup.Machine }); err != nil {
			return err
		}
	}
	chosen, err := r.chooseProfile(setup.Profile, remote)
	if err != nil {
		return err
	}
	if r.at.Head.IsZero() || chosen.profile != r.rules.Load().Profile() {
		r.events.send(Event{Kind: Note, Text: fmt.Sprintf("the profile is %s: %s", chosen.profile, chosen.why)})
	}
	if !r.at.Head.IsZero() {
		return r.editRules(chosen.profile, setup.Patterns)
	}
	rules, err := newRules(remote.rules, chosen.profile, setup.Patterns)
	if err != nil {
		return err
	}
	return r.firstCommit(rules, remote, progress)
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
	if len(found) == 0 && remote.rules != nil && bytes.Equal(rules.Encode(), remote.rules.Encode()) {
		return nil
	}
	d := draft{edits: brain.Edits{}, found: found, byCheckout: map[string]bool{}, subject: "Adopt the brain: " + plain.Count(len(found), "file", "files")}
	near := r.neighbours()
	defer near.Close()
	for _, change := range found {
		d.edits[change.Path], d.byCheckout[change.Path] = change.New, near.Made(change, r.history)
	}
	made := map[string][]byte{}
	if len(found) == 0 && len(problems) == 0 && remote.rules == nil && rules.Profile() == profile.Relic {
		made, d.subject = profile.Starter(), "Start a new brain"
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
