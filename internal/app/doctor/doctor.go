// Package doctor looks for what keeps a brain from being safe and in sync, and says how to fix each thing.
// It takes no lock and changes nothing.
package doctor

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Level is how bad a finding is.
type Level int

const (
	// Sound is a check that passed.
	Sound Level = iota
	// Advice is worth doing, though the brain syncs.
	Advice
	// Exposure lets others read the brain.
	Exposure
	// Fault stops syncing.
	Fault
	// Damage is a fault in the history, which a repair mends.
	Damage
)

// Topic is what a finding is about.
type Topic string

// The topics, in the order of a Report.
const (
	History Topic = "History"
	Folder  Topic = "Folder"
	Service Topic = "Service"
	Remotes Topic = "Remotes"
	Privacy Topic = "Privacy"
	Agents  Topic = "Agents"
)

// Finding is the result of one check. Its text is not yet safe to print.
type Finding struct {
	Topic Topic
	Level Level
	Text  string
	// Fix is the next step, unless Text is an error that gives its own.
	Fix string
}

// Report is all the findings.
type Report []Finding

// Count counts the findings that are at least this bad.
func (r Report) Count(level Level) int {
	return len(slices.DeleteFunc(slices.Clone(r), func(finding Finding) bool { return finding.Level < level }))
}

// listed is how many findings of one kind are named.
const listed = 10

// exam is one run of the checks.
type exam struct {
	store  state.Store
	config state.Config

	installation autostart.Installation
	installed    bool
	live         control.Live
	running      bool
	probes       *Probes

	// view is nil, and files empty, if the history cannot be read.
	view   *history.View
	files  []string
	report Report
}

// Examine runs every check. While it tries the remotes, this process has the environment of the installed service.
func Examine(ctx context.Context, store state.Store, probes *Probes, progress brain.Progress) (Report, error) {
	config, err := store.Config()
	if err != nil {
		return nil, err
	}
	if !config.Adopted {
		return nil, state.NotSetUp(store.Brain)
	}
	e := &exam{store: store, config: config, probes: probes}
	e.installation, e.installed = store.Installation()
	e.live, e.running = control.Ask(store)
	e.checkHistory(ctx, progress)
	if e.view != nil {
		defer e.view.Close()
	}
	e.checkGrowth()
	e.checkFolder()
	e.checkService()
	if runtime.GOOS == "darwin" {
		e.checkConsent()
		e.checkGatekeeper(isQuarantined)
	}
	e.checkPause()
	e.checkRemotes(ctx, progress)
	e.checkPrivacy(ctx)
	e.checkAgents()
	return e.report, ctx.Err()
}

func (e *exam) add(topic Topic, level Level, text, fix string) {
	e.report = append(e.report, Finding{topic, level, text, fix})
}

func (e *exam) checkService() {
	const install = "run: relic-sync service install"
	if e.installed {
		if problem := e.installation.Problem(e.store.Brain); problem != "" {
			e.add(Service, Fault, problem, "")
			return
		}
	}
	servesOthers := control.Answers(e.store.Home().Service())
	switch {
	case !e.running && servesOthers && e.store.Exemption() == state.NotExempt:
		e.add(Service, Fault, "running, but not for this brain, so nothing guards or syncs it",
			"to see why: relic-sync --brain "+plain.Quote(e.store.Brain)+" service logs")
	case !e.running && e.installed:
		e.add(Service, Fault, "installed but not running, so nothing guards or syncs the brain",
			"run: relic-sync service start; if it stops again, see: relic-sync service logs")
	case !e.running:
		e.add(Service, Advice, "not running, so the brain is guarded and synced only when you run relic-sync sync", install)
	case e.live.Version != version.String():
		e.add(Service, Advice, fmt.Sprintf("it runs version %s, and this is %s", e.live.Version, version.String()), install)
	case !e.installed:
		e.add(Service, Advice, "running, but it will not start at the next login", install)
	default:
		e.add(Service, Sound, "running, and starts at login", "")
	}
}

func (e *exam) checkPause() {
	if duty, _ := e.store.Duty(); duty.IsPaused(time.Now()) {
		e.add(Service, Advice, "paused until "+when.Format(duty.PausedUntil)+", so nothing is put back or synced", "to end that, run: relic-sync resume")
	}
}
