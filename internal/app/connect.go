package app

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// PlanConnect puts our hooks and our MCP server in a host's settings, for every brain on this laptop.
// It offers access to the brains that agents share, and Relic's anchor.
func (l Laptop) PlanConnect(host hosts.Host) (Plan, error) {
	site, err := host.Here(l.home)
	// A hook needs the same lasting path to this program as a service does.
	binary, binaryErr := autostart.ThisProgram(l.home.Path)
	if err = errors.Join(err, binaryErr); err != nil {
		return Plan{}, err
	}
	program := hosts.Program{Binary: binary.Path}
	// A host that is started from the desktop lacks the shell's variables.
	if os.Getenv("RELIC_SYNC_HOME") != "" || os.Getenv("XDG_DATA_HOME") != "" {
		program.StateHome = l.home.Path
	}
	work, outcome := site.Connect(program), host.Title+" is connected, from its next session on."
	if len(work.Changes) == 0 {
		outcome = host.Title + " is connected already."
	}
	if len(work.Changes) > 0 || site.AwaitsApproval() {
		outcome = strings.TrimSpace(outcome + " " + host.Approval)
	}
	plan, err := planWork(work, "Connect "+host.Title, "Change the settings of "+host.Title+"?", outcome)
	apply := plan.apply
	plan.apply = func(ctx context.Context) (string, error) {
		if err := binary.Keep(); err != nil {
			return "", err
		}
		return apply(ctx)
	}
	plan.Offers = []Offer{
		{AccessOffer, func(context.Context) (Plan, error) { return l.planAccess(site) }},
		{AnchorOffer, func(context.Context) (Plan, error) { return l.planAnchor(site) }},
	}
	return plan, err
}

// PlanDisconnect takes out what PlanConnect added. The anchor is an offer, since other laptops may read the same file.
func (l Laptop) PlanDisconnect(host hosts.Host) (Plan, error) {
	site, err := host.Here(l.home)
	if err != nil {
		return Plan{}, err
	}
	work, outcome := site.Disconnect(), host.Title+" is disconnected. The guard still puts back what breaks a rule."
	if len(work.Changes) == 0 {
		outcome = host.Title + " is not connected."
	}
	if file := site.UsersServer(); file != "" {
		outcome += " The MCP server in " + plain.Line(file) + " stays, since it has settings of yours; to turn it off, delete its entry there."
	}
	plan, err := planWork(work, "Disconnect "+host.Title, "Change the settings of "+host.Title+"?", outcome)
	plan.Offers = []Offer{{AnchorOffer, func(ctx context.Context) (Plan, error) { return l.planNoAnchor(ctx, site) }}}
	return plan, err
}

// planWork shows the changes to a host's files. One that cannot be made stops no other, and is Apply's error.
// Even work without changes needs Apply, which records whether the host is meant to be connected.
func planWork(work hosts.Work, subject, question, outcome string) (plan Plan, err error) {
	var lines []string
	for _, change := range work.Changes {
		switch path := plain.Line(change.Path); {
		case change.Err != nil:
			err = errors.Join(err, change.Err)
			lines = append(lines, "This cannot change "+path+"; the cause follows.")
		case !change.IsPlugin:
			lines = slices.AppendSeq(append(lines, "This changes "+path+":"), diary.Diff(change.Old, change.New))
		case change.New == nil:
			lines = append(lines, "This removes the plugin's "+path)
		default:
			lines = append(lines, "This writes the plugin's "+path)
		}
	}
	if slices.ContainsFunc(work.Changes, func(change hosts.Change) bool { return change.Err == nil }) {
		plan.Subject, plan.Settings, plan.Question, err = subject, slices.Values(lines), question, nil
	}
	plan.apply = func(context.Context) (string, error) { return outcome, work.Apply() }
	return plan, err
}

// sharedBrains returns the folders of the brains that are no host's own memory, and of those among them that are Relic's.
// A brain that is named is the only one, and one that cannot be read is left for doctor.
func (l Laptop) sharedBrains() (shared, relic []string) {
	named, _ := l.NamedFolder()
	stores, _ := l.home.Brains()
	for _, store := range stores {
		if named != "" && !disk.SamePath(named, store.Brain) || store.CheckFolder() != nil {
			continue
		}
		if rules, err := l.brain(store).Rules(); err == nil && hosts.IsShared(store.Brain, rules.Profile()) {
			if shared = append(shared, store.Brain); rules.Profile() == profile.Relic {
				relic = append(relic, store.Brain)
			}
		}
	}
	slices.Sort(shared)
	return shared, relic
}

func (l Laptop) planAccess(site hosts.Site) (Plan, error) {
	folders, _ := l.sharedBrains()
	if folders = slices.DeleteFunc(folders, func(folder string) bool { return !site.Lacks(folder) }); len(folders) == 0 {
		return Plan{Nothing: "it can reach every brain."}, nil
	}
	return planWork(site.Grant(folders), "From a project, "+site.Title+" cannot reach "+plain.Some(folders),
		"Let it read and write there, from any project?", site.Title+" can reach "+plain.Some(folders)+".")
}

func (l Laptop) planAnchor(site hosts.Site) (Plan, error) {
	file, plan := site.Instructions(), Plan{Nothing: "no anchor is called for."}
	switch _, brains := l.sharedBrains(); {
	case file == "" || len(brains) == 0 || slices.ContainsFunc(brains, func(folder string) bool { return hosts.HasAnchor(file, folder) }):
	case len(brains) > 1:
		plan.note(Remark, "An agent can take on only one Relic brain. To plant its anchor, run: relic-sync connect "+site.Name+" --brain FOLDER")
	default:
		return planWork(hosts.PlantAnchor(file, brains[0]), "An anchor has "+site.Title+" read the Relic brain at each start",
			"Plant this anchor?", "The anchor is planted.")
	}
	return plan, nil
}

const removeAnchor = "Remove the anchor"

func (l Laptop) planNoAnchor(ctx context.Context, site hosts.Site) (Plan, error) {
	file, plan := site.Instructions(), Plan{Nothing: "there is no anchor to remove."}
	work := hosts.PullAnchors(file)
	if file == "" || len(work.Changes) == 0 {
		return plan, nil
	}
	for _, other := range hosts.Connected(l.home) {
		if other.Name != site.Name && disk.SamePath(other.Instructions(), file) {
			plan.note(Remark, "The anchor stays in "+file+", which "+other.Title+" reads too.")
			return plan, nil
		}
	}
	file = disk.Resolve(file)
	if b, found := l.holding(file); found {
		if plan, err := b.planNoAnchor(ctx, file); err != nil || plan.Nothing == "" {
			return plan, err
		}
	}
	return planWork(work, removeAnchor, removeAnchor+"?", "The anchor is removed.")
}

// planNoAnchor removes it as the owner, so that the guard does not put it back. It has Nothing to do for a local file.
func (b Brain) planNoAnchor(ctx context.Context, file string) (Plan, error) {
	return b.planAmendment(ctx, removeAnchor+", on every laptop?", func(p *Plan) (amend.Amendment, error) {
		amendment := amend.Amendment{Subject: removeAnchor}
		path, _ := disk.Relative(b.Folder(), file)
		seen, err := p.view.Files().File(path)
		if err != nil {
			return amendment, err
		} else if !seen.Exists() {
			return amendment, owner.Nothing("the history lacks that file.")
		}
		old, err := p.view.Repo.ReadBlob(seen.ID)
		var written brain.File
		if rest := hosts.WithoutAnchors(old); rest != nil {
			written = amendment.Content(rest, seen.Executable)
		}
		amendment.Writes = []amend.Write{{Path: path, Seen: seen, Written: written}}
		return amendment, err
	})
}
