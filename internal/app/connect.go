package app

import (
	"context"
	"os"
	"runtime"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
)

// PlanConnect puts our hook in a host's settings, for every brain on this laptop.
func (l Laptop) PlanConnect(host hosts.Host) (Plan, error) {
	// A hook needs the same lasting path to this program as a service does.
	binary, err := autostart.LastingBinary()
	if err != nil {
		return Plan{}, err
	}
	// A host that is started from the desktop lacks the shell's variables.
	stateHome := ""
	if os.Getenv("RELIC_SYNC_HOME") != "" || os.Getenv("XDG_DATA_HOME") != "" {
		stateHome = l.home.Path
	}
	return l.planSettings(host, host.Command(runtime.GOOS, binary, stateHome), "is connected, from its next session on.", "is connected already.")
}

// PlanDisconnect takes our hook out again.
func (l Laptop) PlanDisconnect(host hosts.Host) (Plan, error) {
	return l.planSettings(host, "", "is disconnected. The guard still puts back what breaks a rule.", "is not connected.")
}

// planSettings makes the host's hook run command, or removes it if that is "". The outcome is one of the two given.
// Even settings that stay as they are need Apply, which records whether the host is meant to be connected.
func (l Laptop) planSettings(host hosts.Host, command, ifChanged, ifUnchanged string) (plan Plan, err error) {
	settings, err := host.SettingsPath()
	if err != nil {
		return plan, err
	}
	change, err := host.Plan(settings, command)
	if err != nil {
		return plan, err
	}
	outcome := ifUnchanged
	if !change.IsEmpty() {
		plan.Subject, plan.Question = "This changes "+settings+":", "Change the settings of "+host.Title+"?"
		plan.Settings, outcome = diary.Diff(change.Old, change.New), ifChanged
	}
	plan.apply = func(context.Context) (string, error) { return host.Title + " " + outcome, change.Apply(l.home) }
	return plan, nil
}
