package main

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/spf13/cobra"
)

// cli is what every command shares: the global flags and the terminal.
type cli struct {
	brainFlag   string
	yes         bool
	in          *os.File
	out, errOut io.Writer
	// suggestFor is the brain that the commands suggested in sections have to name, if any.
	suggestFor string
	// warned holds the warnings, problems and holds printed so far, since each request of one command finds them again.
	warned sync.Map
}

func (c *cli) laptop() (app.Laptop, error) {
	return app.Open(app.Options{Brain: cmp.Or(c.brainFlag, os.Getenv("RELIC_SYNC_BRAIN")), FromCurrentFolder: true, Observe: c.observe})
}

func (c *cli) brain() (app.Brain, error) {
	laptop, err := c.laptop()
	if err != nil {
		return app.Brain{}, err
	}
	return laptop.Brain()
}

// brainFolder is the folder that init and run work on: their argument, or else the brain as every command finds it.
func (c *cli) brainFolder(args []string) (app.Laptop, string, error) {
	laptop, err := c.laptop()
	if err != nil {
		return laptop, "", err
	}
	folder, err := laptop.Folder(optional(args, 0))
	return laptop, folder, err
}

// runE is what cobra calls to run a command.
type runE = func(*cobra.Command, []string) error

// onBrain runs a command on the chosen brain. Wrong usage is to be refused before, in PreRunE, so that it needs no brain.
func (c *cli) onBrain(run func(ctx context.Context, b app.Brain, args []string) error) runE {
	return func(command *cobra.Command, args []string) error {
		b, err := c.brain()
		if err != nil {
			return err
		}
		return run(command.Context(), b, args)
	}
}

// allFlag adds --all, and returns whether it was given. It outweighs RELIC_SYNC_BRAIN, but not a brain that is typed.
func (c *cli) allFlag(command *cobra.Command, usage string) *bool {
	all := command.Flags().Bool("all", false, usage)
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		if *all && (c.brainFlag != "" || len(args) > 0) {
			return usagef("--all is for every brain, so name none")
		}
		return nil
	}
	return all
}

// onLaptop runs a command that may be about more than one brain.
func (c *cli) onLaptop(run func(ctx context.Context, laptop app.Laptop, args []string) error) runE {
	return func(command *cobra.Command, args []string) error {
		laptop, err := c.laptop()
		if err != nil {
			return err
		}
		return run(command.Context(), laptop, args)
	}
}

// read runs a command that only prints what is in the history. It needs neither the folder nor the writer,
// and stops at once when interrupted.
func (c *cli) read(report func(b app.Brain, args []string) error) runE {
	return c.onBrain(func(_ context.Context, b app.Brain, args []string) error {
		signal.Reset(os.Interrupt, syscall.SIGTERM)
		if isTerminal(c.out) {
			return report(b, args)
		}
		buffered := bufio.NewWriter(c.out)
		c.out = buffered
		return cmp.Or(report(b, args), buffered.Flush())
	})
}

func checkLimit(limit int, things string) error {
	if limit < 0 {
		return usagef("--limit takes a number of %s, not %d", things, limit)
	}
	return nil
}
