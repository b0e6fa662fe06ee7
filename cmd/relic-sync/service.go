package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/spf13/cobra"
)

func newServiceCommand(c *cli) *cobra.Command {
	command := &cobra.Command{
		Use: "service", Short: "Run in the background, from every login",
		Example: "  relic-sync service install\n  relic-sync service logs -f",
		Args:    cobra.NoArgs, RunE: needsSubcommand,
	}
	command.AddCommand(
		newServiceInstallCommand(c),
		c.serviceVerb("uninstall", "Stop and remove the service; the brain and its history stay", c.uninstallService),
		c.serviceVerb("start", "Start the installed service", c.startService),
		c.serviceVerb("stop", "Stop the service until it is started, or until the next login", c.stopService),
		newServiceStatusCommand(c),
		newServiceLogsCommand(c),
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

func (c *cli) serviceVerb(verb, short string, run func(context.Context, app.Brain) error) *cobra.Command {
	return &cobra.Command{
		Use: verb, Short: short, Example: "  relic-sync service " + verb, Args: cobra.NoArgs,
		RunE: c.onBrain(func(ctx context.Context, b app.Brain, _ []string) error { return run(ctx, b) }),
	}
}

func newServiceInstallCommand(c *cli) *cobra.Command {
	var system bool
	command := c.serviceVerb("install", "Start the service now and at every login", func(ctx context.Context, b app.Brain) error {
		return c.installService(ctx, b, system)
	})
	command.Long = `Start the service now and at every login, and again after a crash. No administrator is needed.

It becomes a systemd user unit on Linux, a LaunchAgent on macOS and a logon task on Windows, one for each brain.
Run this again after you upgrade or move relic-sync.`
	command.Example += "\n  relic-sync --brain ~/work/brain service install"
	command.Flags().BoolVar(&system, "system", false, "install a Windows service, which starts at boot (needs an administrator)")
	return command
}

func (c *cli) installService(ctx context.Context, b app.Brain, system bool) error {
	installed, queued, err := b.InstallService(system)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.out, "Installed the %s %s.\n", installed.Kind, installed.Name)
	if len(installed.Withheld) > 0 {
		fmt.Fprintf(c.errOut, "Not passed to the service, to keep credentials out of its settings: %s. "+
			"Check that it reaches your remotes with: relic-sync doctor\n", strings.Join(installed.Withheld, ", "))
	}
	if queued {
		fmt.Fprintln(c.out, `It takes over when you stop the "relic-sync run" that serves this brain now.`)
		return nil
	}
	return c.awaitService(ctx, b)
}

func (c *cli) startService(ctx context.Context, b app.Brain) error {
	if err := b.StartService(); err != nil {
		return err
	}
	return c.awaitService(ctx, b)
}

func (c *cli) awaitService(ctx context.Context, b app.Brain) error {
	watching, err := b.AwaitService(ctx)
	if watching {
		fmt.Fprintf(c.out, "The service is watching %s.\n", plain.Line(b.Folder()))
	} else if err == nil {
		fmt.Fprintln(c.out, "The service is still starting; see: relic-sync status")
	}
	return err
}

func (c *cli) stopService(_ context.Context, b app.Brain) error {
	if err := b.StopService(); err != nil {
		return err
	}
	c.reportStopped(b, "Stopped the service. It starts again at the next login, or with: relic-sync service start")
	return nil
}

func (c *cli) uninstallService(_ context.Context, b app.Brain) error {
	message := "Removed the service. The brain and its history are untouched."
	if err := b.UninstallService(); errors.Is(err, autostart.ErrNotInstalled) {
		message = "The service is not installed for this brain."
	} else if err != nil {
		return err
	}
	c.reportStopped(b, message)
	return nil
}

func (c *cli) reportStopped(b app.Brain, message string) {
	fmt.Fprintln(c.out, message)
	if b.Served() {
		fmt.Fprintln(c.out, `A "relic-sync run" that was started another way still serves this brain.`)
	}
}

func newServiceStatusCommand(c *cli) *cobra.Command {
	var asJSON bool
	command := c.serviceVerb("status", "Say whether the service is installed and running", func(_ context.Context, b app.Brain) error {
		if asJSON {
			return printJSON(c.out, b.Service())
		}
		c.printServiceReport(b.Service())
		return nil
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (c *cli) printServiceReport(report app.Service) {
	row := func(label, text string) {
		if text != "" {
			fmt.Fprintf(c.out, "%-11s%s\n", label+":", plain.Line(text))
		}
	}
	installed, running := "no; run: relic-sync service install", "no"
	if report.Installed {
		installed = fmt.Sprintf("yes, as the %s %s", report.Kind, report.Name)
	}
	switch {
	case report.Running:
		running = "yes, version " + report.Version
	case report.Starting:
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

func newServiceLogsCommand(c *cli) *cobra.Command {
	var lines uint
	var follow bool
	command := c.serviceVerb("logs", "Print the end of the service's log", func(ctx context.Context, b app.Brain) error {
		log := b.ServiceLog()
		text, err := log.Last(int(min(lines, math.MaxInt)))
		if err != nil {
			return err
		}
		if _, err := c.out.Write(text); err != nil || !follow {
			return err
		}
		return log.Follow(ctx, c.out)
	})
	command.Example += " -n 200\n  relic-sync service logs --follow"
	command.Flags().UintVarP(&lines, "lines", "n", 50, "print this `number` of lines")
	command.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing new lines until Ctrl-C")
	return command
}
