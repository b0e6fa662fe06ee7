package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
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
		c.serviceVerb("uninstall", "Stop and remove the service; the brains and their history stay", c.uninstallService),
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

func (c *cli) serviceVerb(verb, short string, run func(context.Context, app.Services) error) *cobra.Command {
	return &cobra.Command{
		Use: verb, Short: short, Example: "  relic-sync service " + verb, Args: cobra.NoArgs,
		RunE: c.onLaptop(func(ctx context.Context, laptop app.Laptop, _ []string) error {
			services, err := laptop.Services()
			if err != nil {
				return err
			}
			return run(ctx, services)
		}),
	}
}

func newServiceInstallCommand(c *cli) *cobra.Command {
	var system bool
	command := &cobra.Command{
		Use: "install", Short: "Start the service now and at every login", Example: "  relic-sync service install", Args: cobra.NoArgs,
		Long: `Start one service for all brains now and at every login, and again after a crash. No administrator is needed.

It becomes a systemd user unit on Linux, a LaunchAgent on macOS and a logon task on Windows, and replaces the services
that earlier releases installed for single brains. Run this again after you upgrade or move relic-sync.`,
		RunE: c.onLaptop(func(ctx context.Context, laptop app.Laptop, _ []string) error {
			// A brain that is named has to be set up, or it would seem to be guarded.
			services, err := laptop.Services()
			if err == nil {
				err = services.Include()
			}
			if err != nil {
				return err
			}
			return c.installService(ctx, laptop, system)
		}),
	}
	command.Flags().BoolVar(&system, "system", false, "install a Windows service, which starts at boot (needs an administrator)")
	return command
}

// installService is cheap and harmless to repeat.
func (c *cli) installService(ctx context.Context, laptop app.Laptop, system bool) error {
	installed, err := laptop.InstallService(ctx, system)
	if installed.Name != "" {
		c.printInstalled(installed)
	}
	if err != nil {
		return err
	}
	if installed.Queued {
		fmt.Fprintln(c.out, `It takes over when you stop the "relic-sync run" that serves the brains now.`)
		return nil
	}
	services, err := laptop.AllServices()
	if err != nil {
		return err
	}
	return c.awaitService(ctx, services)
}

func (c *cli) printInstalled(installed app.Installed) {
	if installed.Unchanged {
		fmt.Fprintf(c.out, "The %s %s is installed already.\n", installed.Kind, installed.Name)
	} else {
		fmt.Fprintf(c.out, "Installed the %s %s.\n", installed.Kind, installed.Name)
	}
	for _, old := range installed.Folded {
		fmt.Fprintf(c.out, "It replaces the %s %s, which was for %s.\n", old.Kind, old.Name, plain.Line(old.Brain))
	}
	if len(installed.Kept) > 0 {
		fmt.Fprintf(c.out, "It keeps %s from the service before. To drop a variable, set it to nothing and install again.\n",
			strings.Join(installed.Kept, ", "))
	}
	if len(installed.Withheld) > 0 {
		fmt.Fprintf(c.errOut, "Not passed to the service, to keep credentials out of its settings: %s. "+
			"Check that it reaches your remotes with: relic-sync doctor\n", strings.Join(installed.Withheld, ", "))
	}
	for _, warning := range installed.Warnings {
		fmt.Fprintln(c.errOut, plain.Line(warning))
	}
}

func (c *cli) startService(ctx context.Context, services app.Services) error {
	if err := services.Start(); err != nil {
		return err
	}
	return c.awaitService(ctx, services)
}

func (c *cli) awaitService(ctx context.Context, services app.Services) error {
	unwatched, err := services.Await(ctx)
	switch brains := services.Brains; {
	case err != nil:
	case len(brains) == 0:
		fmt.Fprintln(c.out, "The service is running, and guards each brain as soon as it is set up.")
	case len(unwatched) > 0:
		fmt.Fprintf(c.out, "The service is running, but %d of %s not watched yet; see: relic-sync status --all\n",
			len(unwatched), plain.Count(len(brains), "brain is", "brains are"))
	case len(brains) == 1:
		fmt.Fprintf(c.out, "The service is watching %s.\n", plain.Line(brains[0].Folder()))
	default:
		fmt.Fprintf(c.out, "The service is watching %d brains.\n", len(brains))
	}
	return err
}

func (c *cli) stopService(ctx context.Context, services app.Services) error {
	if err := services.Stop(ctx); err != nil {
		return err
	}
	c.reportStopped(services, services.Shared(), "Stopped the service. It starts again at the next login, or with: relic-sync service start")
	return nil
}

func (c *cli) uninstallService(ctx context.Context, services app.Services) error {
	message, shared := "Removed the service. Brains and their history are untouched.", services.Shared()
	if err := services.Uninstall(ctx); errors.Is(err, autostart.ErrNotInstalled) {
		message = "The service is not installed."
	} else if err != nil {
		return err
	}
	c.reportStopped(services, shared, message)
	return nil
}

func (c *cli) reportStopped(services app.Services, shared int, message string) {
	fmt.Fprintln(c.out, message)
	if others := services.Spares(); others > 0 {
		fmt.Fprintf(c.out, "That is for %s only. The service goes on for %s.\n", plain.Line(services.Brains[0].Folder()), plain.Count(others, "other brain", "other brains"))
	} else if shared > 1 {
		fmt.Fprintf(c.out, "It was the one service for all %d brains of this laptop, and now guards none of them.\n", shared)
	}
	if services.Served() {
		fmt.Fprintln(c.out, `A "relic-sync run" that was started another way is still at work.`)
	}
}

func newServiceStatusCommand(c *cli) *cobra.Command {
	var asJSON bool
	command := c.serviceVerb("status", "Say whether the service is installed and running", func(_ context.Context, services app.Services) error {
		if asJSON {
			return printJSON(c.out, services.Status())
		}
		c.printServiceReport(services.Status())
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
	if report.Name != "" {
		installed = fmt.Sprintf("yes, as the %s %s", report.Kind, report.Name)
	} else if report.Installed {
		installed = "yes, one for each brain; to make them one, run: relic-sync service install"
	}
	switch {
	case report.Running && report.Version == "":
		running = "yes, one for each brain"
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
	for _, one := range report.Brains {
		state := "not watched"
		if one.Running {
			state = "watched"
		}
		if one.Name != report.Name {
			state += fmt.Sprintf("; it has its own %s %s", one.Kind, one.Name)
		}
		if one.Problem != "" && one.Problem != report.Problem {
			state += "; " + one.Problem
		}
		row("Brain", cmp.Or(one.Brain, filepath.Dir(one.Log))+": "+state)
	}
}

func newServiceLogsCommand(c *cli) *cobra.Command {
	var lines uint
	var follow bool
	command := c.serviceVerb("logs", "Print the end of the service's log", func(ctx context.Context, services app.Services) error {
		log := services.Log()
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
