package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Installed is what InstallService did.
type Installed struct {
	autostart.Installation
	// Unchanged is set if just this was installed and running already.
	Unchanged bool
	// Queued is set if a service for all brains that was started by hand has to stop first.
	Queued bool
	// Kept names the variables that come from the services before it.
	Kept []string
	// Folded are the services for single brains that it has replaced.
	Folded   []autostart.Installation
	Warnings []string
}

// ownService is one that an earlier release installed for a single brain.
type ownService struct {
	store state.Store
	autostart.Installation
}

// InstallService has the OS start one service for all brains, now and at every login; system asks for a Windows service.
// It is cheap to repeat. Services for single brains are removed only once the new one answers.
// What it returns has a Name if the service is installed, even beside an error.
func (l Laptop) InstallService(ctx context.Context, system bool) (Installed, error) {
	if _, err := l.home.MakeBrainsDir(); err != nil {
		return Installed{}, err
	}
	own := l.home.Service()
	planned, err := autostart.Plan(own.Paths(), system)
	if err != nil {
		return Installed{}, err
	}
	singles, err := l.ownServices()
	if err != nil {
		return Installed{}, err
	}
	done := Installed{Installation: planned}
	previous, wasInstalled := autostart.Inspect(own.Paths())
	done.inherit(previous, singles)
	before, wasRunning := control.Ask(own)
	if done.Unchanged = wasInstalled && wasRunning && len(singles) == 0 && planned.Same(previous); done.Unchanged {
		return done, nil
	}
	if err := autostart.Install(own.Paths(), planned); err != nil {
		return Installed{}, err
	}
	err = awaitAnswer(ctx, func() bool {
		now, answered := control.Ask(own)
		done.Queued = answered && now.Process == before.Process
		return answered
	})
	if err != nil || done.Queued {
		for _, single := range singles {
			done.warn("The service of %s stays until the new one runs; then repeat: relic-sync service install", single.Brain)
		}
		return done, err
	}
	for _, single := range singles {
		err = errors.Join(err, done.fold(single))
	}
	return done, err
}

func (l Laptop) ownServices() (found []ownService, err error) {
	stores, err := l.home.StateFolders()
	for _, store := range stores {
		if in, installed := autostart.Inspect(store.Paths()); installed {
			found = append(found, ownService{store, in})
		}
	}
	return found, err
}

func (d *Installed) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

func (d *Installed) inherit(previous autostart.Installation, singles []ownService) {
	d.Kept, _ = d.Inherit(previous)
	for _, single := range singles {
		kept, changed := d.Inherit(single.Installation)
		if d.Kept = append(d.Kept, kept...); len(changed) > 0 {
			d.warn("The service of %s had another %s. Check that the new one reaches that brain's remotes with: relic-sync doctor",
				single.Brain, strings.Join(changed, ", "))
		}
	}
}

func (d *Installed) fold(single ownService) error {
	// One that runs has its settings in memory, and the new one could not take over.
	if _, err := single.store.Config(); err != nil && control.Answers(single.store) {
		d.warn("The service of %s stays, because %v. Then repeat: relic-sync service install", single.Brain, err)
		return nil
	}
	if err := autostart.Uninstall(single.store.Paths()); err != nil {
		return fmt.Errorf("%w; %s is still guarded, and to try again: relic-sync service install", err, single.Brain)
	}
	d.Folded = append(d.Folded, single.Installation)
	for _, file := range single.DropIns() {
		d.warn("%s no longer applies. If its settings are still needed, move it to %s, and run: "+
			"systemctl --user daemon-reload; systemctl --user restart %s", file, d.DropInDir(), d.Name)
	}
	return nil
}
