package app

import (
	"context"
	"io"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/platform/logfile"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/service"
)

// startPatience is how long AwaitService waits.
const startPatience = 15 * time.Second

// Service is what `service status --json` prints, so its fields are a promise.
type Service struct {
	Installed bool           `json:"installed"`
	Running   bool           `json:"running"`
	Kind      autostart.Kind `json:"kind,omitempty"`
	Name      string         `json:"name,omitempty"`
	Binary    string         `json:"binary,omitempty"`
	Version   string         `json:"version,omitempty"`
	Log       string         `json:"log"`
	Problem   string         `json:"problem,omitempty"`
	// Starting is set while it answers, but does not watch the folder yet.
	Starting bool `json:"-"`
}

// Service says whether the brain's service is installed and running.
func (b Brain) Service() Service {
	in, installed := autostart.Inspect(b.store.Paths())
	live, answered := control.Ask(b.store)
	found := Service{installed, live.Watching, in.Kind, in.Name, in.Binary, live.Version, b.store.LogPath(), "", answered && !live.Watching}
	if installed {
		found.Problem = in.Problem(b.Folder())
	}
	return found
}

// Serve guards, commits and syncs the brain in folder until ctx ends or the OS says to stop. It adopts the folder if need be.
func Serve(ctx context.Context, folder string, log io.Writer) error {
	return history.Advise(autostart.Run(ctx, func(ctx context.Context) error {
		return service.Run(ctx, service.Options{Brain: folder, Output: log})
	}))
}

// Served reports whether a service answers for the brain, however it was started.
func (b Brain) Served() bool {
	_, answered := control.Ask(b.store)
	return answered
}

// ServiceLog reads what was committed, received and rejected.
func (b Brain) ServiceLog() *logfile.Reader { return logfile.NewReader(b.store.LogPath()) }

// InstallService has the OS start the service now and at every login; system asks for a Windows service.
// It is queued if one that was started by hand has to stop first.
func (b Brain) InstallService(system bool) (installation autostart.Installation, queued bool, err error) {
	if installation, err = autostart.Plan(b.store.Home().Path, b.store.Paths(), system); err != nil {
		return installation, false, err
	}
	_, wasInstalled := autostart.Inspect(b.store.Paths())
	queued = !wasInstalled && b.Served()
	return installation, queued, autostart.Install(b.store.Paths(), installation)
}

// UninstallService stops and removes the service. If there is none, its error is autostart.ErrNotInstalled.
func (b Brain) UninstallService() error { return autostart.Uninstall(b.store.Paths()) }

// StartService starts the installed service.
func (b Brain) StartService() error { return autostart.Start(b.store.Paths()) }

// StopService stops the installed service until it is started, or until the next login.
func (b Brain) StopService() error { return autostart.Stop(b.store.Paths()) }

// AwaitService waits a while for a service that was just started to watch the folder.
// It believes only the service's own answer, since the OS calls one that crashes in a loop "running".
func (b Brain) AwaitService(ctx context.Context) (watching bool, err error) {
	for deadline := time.Now().Add(startPatience); err == nil; err = pause.For(ctx, control.LockPoll) {
		live, answered := control.Ask(b.store)
		late := time.Now().After(deadline)
		if live.Watching || late && answered {
			return live.Watching, nil
		}
		if late {
			return false, brain.NewProblem(brain.ServiceFault, "", "the service was started but does not answer", "to see why: relic-sync service logs, or relic-sync run")
		}
	}
	return false, err
}
