package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

// setupFlags are those that setup and join share.
type setupFlags struct {
	connectionFlags
	address           string
	skip              []string
	noService, dryRun bool
	declined          declinedOffers
}

func (f *setupFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.skip, "skip", nil, "keep the memory whose name matches this `pattern` off the remote, now and later (may be repeated)")
	flags.BoolVar(&f.noService, "no-service", false, "do not install the service")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show what would sync, and change nothing")
	f.declined.addTo(command)
}

func newSetupCommand(c *cli) *cobra.Command {
	var flags setupFlags
	command := &cobra.Command{
		Use:   "setup",
		Short: "Guard and sync the memory of every agent on this laptop",
		Long: `Find the memory of Relic, OpenClaw, Hermes, Claude Code, Gemini CLI and Codex, show what would sync, and ask.
Then adopt it, connect the hosts, and start the service. It is safe to repeat.

It takes only memory: no credential, database or transcript. One remote serves all the brains, each kept apart.
Without a remote you get the guard and the history. --brain names a Relic brain that is not in ~/relic/brain.`,
		Example: `  relic-sync setup
  relic-sync setup --remote git@github.com:you/brains.git --encrypt
  relic-sync setup --dry-run --skip '*github.com/employer/*'`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			wishes := app.Wishes{Skip: flags.skip}
			if flags.address == "" && (flags.encrypt || flags.keyFile != "" || flags.tokenFile != "") {
				return usagef("--encrypt, --key-file and --token-file go with --remote")
			}
			if flags.address != "" {
				connection, err := c.connection("origin", flags.address, flags.connectionFlags)
				if wishes.Remote = &connection; err != nil {
					return err
				}
			}
			return c.setUp(command.Context(), wishes, flags)
		},
	}
	command.Flags().StringVar(&flags.address, "remote", "", "the `address` of the remote for all brains")
	flags.addTo(command)
	flags.connectionFlags.addTo(command)
	return command
}

func (c *cli) setUp(ctx context.Context, wishes app.Wishes, flags setupFlags) error {
	laptop, err := c.laptop()
	if err != nil {
		return err
	}
	var arrangement app.Arrangement
	err = c.join(ctx, wishes.Remote, func() (err error) {
		arrangement, err = laptop.Arrange(ctx, wishes)
		return err
	})
	if err != nil {
		return err
	}
	c.printArrangement(laptop, arrangement)
	if proceed, err := c.agreeToSetUp(ctx, flags); !proceed {
		return err
	}
	if err := arrangement.Apply(ctx); err != nil {
		return err
	}
	if err := c.settleIn(ctx, laptop, arrangement.Candidates, flags); err != nil {
		return err
	}
	if arrangement.Remote == nil {
		fmt.Fprintln(c.out, "To keep it on other laptops too: relic-sync setup --remote ADDRESS")
	} else {
		fmt.Fprintln(c.out, "For the next laptop: relic-sync invite here, and relic-sync join there.")
	}
	return nil
}

func presentHosts() []hosts.Host {
	return slices.DeleteFunc(slices.Clone(hosts.All), func(host hosts.Host) bool { return !host.IsPresent() })
}

func (c *cli) agreeToSetUp(ctx context.Context, flags setupFlags) (bool, error) {
	c.printSection("Hosts", lines(presentHosts(), func(host hosts.Host) statusLine {
		return statusLine{"", host.Title + " is connected next, after you have seen the change to its settings"}
	}))
	if !flags.noService {
		c.printSection("Service", []statusLine{{"", "runs now and at every login"}})
	}
	if flags.dryRun {
		fmt.Fprintln(c.out, "Nothing was changed.")
		return false, nil
	}
	err := c.confirm(ctx, "Set this up?")
	return err == nil, err
}

// settleIn goes on past a fault in one brain or host, since each of the others is of use without it.
func (c *cli) settleIn(ctx context.Context, laptop app.Laptop, candidates []app.Candidate, flags setupFlags) error {
	var failed []string
	note := func(what string, err error) {
		if err != nil && ctx.Err() == nil && !errors.Is(err, errDeclined) {
			failed = append(failed, what)
			fmt.Fprintln(c.errOut, "relic-sync:", plain.Line(what)+":", plain.Text(err.Error()))
		}
	}
	// First, since a service of an earlier release cannot join a shared remote.
	if !flags.noService {
		note("the service", c.installService(ctx, laptop, false))
	}
	for _, candidate := range candidates {
		if ctx.Err() == nil {
			err := c.adopt(ctx, laptop, candidate, flags.connectionFlags)
			if err != nil && !errors.Is(err, errDeclined) {
				err = errors.New(app.NameBrain(err.Error(), candidate.Folder))
			}
			note(candidate.Folder, err)
		}
	}
	for _, host := range presentHosts() {
		if ctx.Err() == nil {
			plan, err := laptop.PlanConnect(host)
			note(host.Title, c.carryOut(ctx, flags.declined.from(plan), err))
		}
	}
	// For the brains that were set up before, and an anchor that was just planted. What fails is tried again, and status says why.
	_, _ = laptop.SyncAll(ctx)
	if len(failed) > 0 {
		return fmt.Errorf("all is set up but %s; put that right, and run this again", plain.Some(failed))
	}
	if ctx.Err() == nil {
		fmt.Fprintln(c.out, "This laptop is set up.")
	}
	return ctx.Err()
}

func (c *cli) adopt(ctx context.Context, laptop app.Laptop, candidate app.Candidate, flags connectionFlags) error {
	for _, step := range candidate.Steps {
		fmt.Fprintln(c.out, c.paint(bold, plain.Line(candidate.Folder)))
		if step.Remote != nil {
			step.Remote.Soul, step.Remote.AllowSecrets = app.Side(flags.soul), flags.allowSecrets
		}
		if err := c.join(ctx, step.Remote, func() error { return laptop.Adopt(ctx, step) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *cli) printArrangement(laptop app.Laptop, arrangement app.Arrangement) {
	for _, candidate := range arrangement.Candidates {
		c.printCandidate(laptop, candidate)
	}
	if len(arrangement.Candidates) == 0 {
		fmt.Fprintln(c.out, "No agent has memory on this laptop yet. To name a folder: relic-sync setup --brain FOLDER")
	}
	remote := "none, so all stays on this laptop"
	if arrangement.Remote != nil {
		remote = describeRemote(*arrangement.Remote)
	}
	section := []statusLine{{"", remote}}
	if arrangement.Replaces != "" {
		section = append(section, statusLine{yellow, "it takes the place of " + arrangement.Replaces + ", and gets every brain's whole history"})
	}
	c.printSection("Remote", section)
	elsewhere := lines(arrangement.Elsewhere, func(name string) statusLine { return statusLine{"", name} })
	if len(elsewhere) > 0 {
		elsewhere = append(elsewhere, statusLine{dim, "the remote has these, and this laptop lacks their host or project; to give one a place: relic-sync pair FOLDER NAME"})
	}
	if arrangement.HasStray {
		elsewhere = append(elsewhere, statusLine{"", "a brain that was set up by itself; to give it a place: relic-sync init FOLDER --remote " + plain.Quote(arrangement.Remote.URL)})
	}
	c.printSection("Not here", elsewhere)
	c.printSection("Later", []statusLine{{"", "new memory of Claude Code, Gemini CLI and Codex is taken up by itself; --skip keeps some out"}})
}

func describeRemote(remote app.Connection) string {
	if remote.Key == "" {
		return remote.URL + ", not encrypted"
	}
	return remote.URL + ", encrypted"
}

func (c *cli) printCandidate(laptop app.Laptop, candidate app.Candidate) {
	heading := candidate.Folder
	if candidate.Name != "" {
		heading = candidate.Name + "  " + heading
	}
	fmt.Fprintln(c.out, c.paint(bold, plain.Line(heading)))
	say := func(style colour, text string) { fmt.Fprintln(c.out, " ", c.paint(style, plain.Line(text))) }
	if candidate.Apart != "" {
		say(yellow, candidate.Apart)
		return
	}
	if len(candidate.Steps) == 0 {
		say(dim, "is set up already")
		return
	}
	outlook, err := laptop.Foresee(candidate.Steps[0])
	if err != nil {
		say(yellow, err.Error())
		return
	}
	switch {
	case !candidate.Arrives:
		say("", describeSynced(outlook.Synced))
	case len(outlook.Synced) == 0:
		say("", "arrives from the remote")
	default:
		say("", describeSynced(outlook.Synced)+"; united with what the remote has")
	}
	for _, problem := range outlook.Problems {
		say(yellow, "left out: "+problem.Path+": "+problem.Message)
	}
}

func newPairCommand(c *cli) *cobra.Command {
	var flags connectionFlags
	command := &cobra.Command{
		Use:   "pair FOLDER NAME",
		Short: "Make a project's memory one with a brain of the shared remote",
		Long: `Make the memory of the project in FOLDER, or the brain there, one with the shared remote's brain NAME.

It is for a project that has another git address or path on each laptop. What both have learned is kept.
"relic-sync setup --dry-run" lists the names.`,
		Example: "  relic-sync pair ~/work/notes 'claude-code:~/notes'\n  relic-sync pair ~/agents/wren relic",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			_, sideErr := parseSide(flags.soul)
			laptop, err := c.laptop()
			if err := errors.Join(sideErr, err); err != nil {
				return err
			}
			candidate, err := laptop.PlanPair(ctx, args[0], args[1])
			if err != nil {
				return err
			}
			if c.printCandidate(laptop, candidate); len(candidate.Steps) == 0 {
				return nil
			}
			if err := c.confirm(ctx, "Make it one with the remote's "+plain.Line(candidate.Name)+", for good?"); err != nil {
				return err
			}
			if err = c.adopt(ctx, laptop, candidate, flags); err == nil {
				fmt.Fprintln(c.out, "Paired with", plain.Line(candidate.Name)+".")
			}
			return err
		},
	}
	flags.addSoulTo(command)
	flags.addSecretsTo(command)
	return command
}
