package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/platform/logfile"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/spf13/cobra"
)

// startPatience is how long install and start wait for the service to be watching.
const startPatience = 15 * time.Second

func newServiceCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "service", GroupID: groupSetup, Short: "Run in the background, from every login",
		Example: "  relic-sync service install\n  relic-sync service logs -f",
		Args:    cobra.NoArgs, RunE: needsSubcommand,
	}
	command.AddCommand(
		newServiceInstallCommand(a),
		a.serviceVerb("uninstall", "Stop and remove the service; the brain and its history stay", a.uninstallService),
		a.serviceVerb("start", "Start the installed service", a.startService),
		a.serviceVerb("stop", "Stop the service until it is started, or until the next login", a.stopService),
		newServiceStatusCommand(a),
		newServiceLogsCommand(a),
		&cobra.Command{
			Use: "supervise STATE_FOLDER", Hidden: true, Short: "Keep the service running; Windows' logon task runs this",
			Args: cobra.ExactArgs(1),
			RunE: func(command *cobra.Command, args []string) error {
				return autostart.Supervise(command.Context(), autostart.Paths{State: args[0]})
			},
		},
	)
	return command
}

func (a *app) serviceVerb(verb, short string, run func(context.Context, state.Store) error) *cobra.Command {
	return &cobra.Command{
		Use: verb, Short: short, Example: "  relic-sync service " + verb, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			store, err := a.store()
			if err != nil {
				return err
			}
			return run(command.Context(), store)
		},
	}
}

func newServiceInstallCommand(a *app) *cobra.Command {
	var system bool
	command := a.serviceVerb("install", "Start the service now and at every login", func(ctx context.Context, store state.Store) error {
		return a.installService(ctx, store, system)
	})
	command.Long = `Start the service now and at every login, and again after a crash. No administrator is needed.

It becomes a systemd user unit on Linux, a LaunchAgent on macOS and a logon task on Windows, one for each brain.
Run this again after you upgrade or move relic-sync.`
	command.Example += "\n  relic-sync --brain ~/work/brain service install"
	command.Flags().BoolVar(&system, "system", false, "install a Windows service, which starts at boot (needs an administrator)")
	return command
}

func (a *app) installService(ctx context.Context, store state.Store, system bool) error {
	home, err := state.DefaultHome()
	if err != nil {
		return err
	}
	plan, err := autostart.Plan(home.Path, store.Paths(), system)
	if err != nil {
		return err
	}
	_, wasInstalled := autostart.Inspect(store.Paths())
	_, wasRunning := control.Ask(store)
	if err := autostart.Install(store.Paths(), plan); err != nil {
		return err
	}
	fmt.Fprintf(a.out, "Installed the %s %s.\n", plan.Kind, plan.Name)
	if len(plan.Withheld) > 0 {
		fmt.Fprintf(a.errOut, "Not passed to the service, to keep credentials out of its settings: %s. "+
			"Check that it reaches your remotes with: relic-sync doctor\n", strings.Join(plan.Withheld, ", "))
	}
	if wasRunning && !wasInstalled {
		fmt.Fprintln(a.out, `It takes over when you stop the "relic-sync run" that serves this brain now.`)
		return nil
	}
	return a.awaitService(ctx, store)
}

func (a *app) startService(ctx context.Context, store state.Store) error {
	if err := autostart.Start(store.Paths()); err != nil {
		return err
	}
	return a.awaitService(ctx, store)
}

// awaitService believes the service's own answer, since the OS calls one that crashes in a loop "running".
func (a *app) awaitService(ctx context.Context, store state.Store) error {
	deadline := time.Now().Add(startPatience)
	for {
		live, answered := control.Ask(store)
		late := time.Now().After(deadline)
		switch {
		case live.Watching:
			fmt.Fprintf(a.out, "The service is watching %s.\n", plain.Line(store.Brain))
			return nil
		case late && answered:
			fmt.Fprintln(a.out, "The service is still starting; see: relic-sync status")
			return nil
		case late:
			return errors.New("the service was started but does not answer; to see why: relic-sync service logs, or relic-sync run")
		}
		if err := pause.For(ctx, control.LockPoll); err != nil {
			return err
		}
	}
}

func (a *app) stopService(_ context.Context, store state.Store) error {
	if err := autostart.Stop(store.Paths()); err != nil {
		return err
	}
	a.reportStopped(store, "Stopped the service. It starts again at the next login, or with: relic-sync service start")
	return nil
}

func (a *app) uninstallService(_ context.Context, store state.Store) error {
	message := "Removed the service. The brain and its history are untouched."
	if err := autostart.Uninstall(store.Paths()); errors.Is(err, autostart.ErrNotInstalled) {
		message = "The service is not installed for this brain."
	} else if err != nil {
		return err
	}
	a.reportStopped(store, message)
	return nil
}

func (a *app) reportStopped(store state.Store, message string) {
	fmt.Fprintln(a.out, message)
	if _, running := control.Ask(store); running {
		fmt.Fprintln(a.out, `A "relic-sync run" that was started another way still serves this brain.`)
	}
}

type serviceReport struct {
	Installed bool           `json:"installed"`
	Running   bool           `json:"running"`
	Kind      autostart.Kind `json:"kind,omitempty"`
	Name      string         `json:"name,omitempty"`
	Binary    string         `json:"binary,omitempty"`
	Version   string         `json:"version,omitempty"`
	Log       string         `json:"log"`
	Problem   string         `json:"problem,omitempty"`
}

func newServiceStatusCommand(a *app) *cobra.Command {
	var asJSON bool
	command := a.serviceVerb("status", "Say whether the service is installed and running", func(_ context.Context, store state.Store) error {
		in, installed := autostart.Inspect(store.Paths())
		live, answered := control.Ask(store)
		report := serviceReport{installed, live.Watching, in.Kind, in.Name, in.Binary, live.Version, store.LogPath(), ""}
		if installed {
			report.Problem = in.Problem(store.Brain)
		}
		if asJSON {
			return printJSON(a.out, report)
		}
		a.printServiceReport(report, answered)
		return nil
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (a *app) printServiceReport(report serviceReport, answered bool) {
	row := func(label, text string) {
		if text != "" {
			fmt.Fprintf(a.out, "%-11s%s\n", label+":", plain.Line(text))
		}
	}
	installed, running := "no; run: relic-sync service install", "no"
	if report.Installed {
		installed = fmt.Sprintf("yes, as the %s %s", report.Kind, report.Name)
	}
	switch {
	case report.Running:
		running = "yes, version " + report.Version
	case answered:
		running = "starting"
	case report.Installed && report.Problem == "":
		running = "no; run: relic-sync service start"
	}
	row("Installed", installed)
	row("Running", running)
	row("Program", report.Binary)
	row("Log", report.Log)
	row("Problem", report.Problem)
}

func newServiceLogsCommand(a *app) *cobra.Command {
	var lines uint
	var follow bool
	command := a.serviceVerb("logs", "Print the end of the service's log", func(ctx context.Context, store state.Store) error {
		log := logfile.NewReader(store.LogPath())
		text, err := log.Last(int(min(lines, math.MaxInt)))
		if err != nil {
			return err
		}
		if _, err := a.out.Write(text); err != nil || !follow {
			return err
		}
		return log.Follow(ctx, a.out)
	})
	command.Example += " -n 200\n  relic-sync service logs --follow"
	command.Flags().UintVarP(&lines, "lines", "n", 50, "print this `number` of lines")
	command.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing new lines until Ctrl-C")
	return command
}
