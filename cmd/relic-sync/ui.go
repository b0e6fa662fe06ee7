package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/cli/browser"
	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/front/page"
	"github.com/spf13/cobra"
)

func newUICommand(c *cli) *cobra.Command {
	var noOpen bool
	command := &cobra.Command{
		Use:   "ui",
		Short: "See what the agent learned, and steer it, in your browser",
		Long: `Open a page that shows each brain of this laptop: what was learned, its files and their versions, and what needs you.

The page is served on 127.0.0.1 until you press Ctrl-C. Its link is the first line of output, and works once.
Press Enter for a new link, which also shuts out whoever used the last one.`,
		Example: "  relic-sync ui\n  relic-sync ui --no-open",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return c.servePage(command.Context(), !noOpen) },
	}
	command.Flags().BoolVar(&noOpen, "no-open", false, "only print the link")
	return command
}

func (c *cli) servePage(ctx context.Context, open bool) error {
	// The page's paths are from the top of the brain, and it shows the outcome of its work itself.
	laptop, err := app.Open(app.Options{Brain: cmp.Or(c.brainFlag, os.Getenv("RELIC_SYNC_BRAIN"))})
	if err != nil {
		return err
	}
	if named, _ := laptop.NamedFolder(); named != "" {
		if _, err := laptop.Brain(); err != nil {
			return err
		}
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("the page cannot listen on 127.0.0.1: %w; check that a firewall allows that", err)
	}
	again := "press Ctrl-C and run relic-sync ui again"
	if c.canAsk() {
		again = "press Enter"
	}
	served := page.New(laptop, page.Options{Address: listener.Addr().String(), Tell: func(entry page.Entry) {
		news := "The link was opened."
		if entry == page.TurnedAway {
			news = "The used link was tried again. If you never got the page, another program did: " + again + " to shut it out."
		}
		fmt.Fprintln(c.errOut, time.Now().Format(time.TimeOnly), news)
	}})
	defer served.Close()
	offer := func() {
		link := served.NewLink()
		fmt.Fprintln(c.out, link)
		fmt.Fprintf(c.errOut, "This link works once; for a new one, %s. Ctrl-C closes the page.\n", again)
		if open {
			go c.openBrowser(link)
		}
	}
	offer()
	if c.canAsk() {
		go func() {
			stayRunningInBackground()
			for lines := bufio.NewScanner(c.in); lines.Scan(); {
				offer()
			}
		}()
	}
	return served.Serve(ctx, listener)
}

// openBrowser may last as long as the browser does.
func (c *cli) openBrowser(link string) {
	if err := browser.OpenURL(link); err != nil {
		fmt.Fprintf(c.errOut, "No browser could be opened (%v). Copy the link into one.\n", err)
	}
}
