package main

import (
	"fmt"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/spf13/cobra"
)

// listedRejection is a rejection as --json gives it.
type listedRejection struct {
	ID       string       `json:"id"`
	Time     time.Time    `json:"time"`
	Path     string       `json:"path"`
	Rule     profile.Rule `json:"rule"`
	Reason   string       `json:"reason"`
	Advice   string       `json:"advice,omitempty"`
	Kept     string       `json:"kept,omitempty"`
	NotKept  []string     `json:"not_kept,omitempty"`
	Copies   []string     `json:"copies,omitempty"`
	Remote   string       `json:"remote,omitempty"`
	Commit   brain.ID     `json:"commit,omitzero"`
	Accepted bool         `json:"accepted"`
	Withheld bool         `json:"withheld,omitempty"`
}

func newRejectedCommand(c *cli) *cobra.Command {
	var asJSON bool
	var limit int
	command := &cobra.Command{
		Use:   "rejected",
		Short: "List the writes that the guard refused",
		Long: `List the writes that the guard refused, here or from a remote, newest first.

Their bytes are kept on this laptop and never pushed.`,
		Example: "  relic-sync rejected\n  relic-sync rejected show 1a2b3c4d",
		Args:    cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error { return checkLimit(limit, "rejections") },
		RunE: c.read(func(b app.Brain, _ []string) error {
			if !asJSON {
				return c.printRejections(b, limit)
			}
			return printJSONList(c.out, func(each func(listedRejection) error) error {
				return b.Rejections(limit, func(r app.Rejection) error {
					return each(listedRejection{r.ID, r.Time, r.Path, r.Rule, r.Reason, r.Advice, r.Note, r.NotKept, r.Copies, r.Remote, r.Commit, r.Accepted, r.Withheld})
				})
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().IntVarP(&limit, "limit", "n", 0, "only the newest `N` rejections")
	command.AddCommand(newRejectedShowCommand(c))
	return command
}

func (c *cli) printRejections(b app.Brain, limit int) error {
	last := "Nothing has been rejected."
	err := b.Rejections(limit, func(rejection app.Rejection) error {
		last = "\nSee one with: relic-sync rejected show ID. Overrule the guard with: relic-sync accept ID, or --since WHEN"
		return c.printRejection(rejection)
	})
	if err == nil {
		fmt.Fprintln(c.out, last)
	}
	return err
}

func (c *cli) printRejection(rejection app.Rejection) error {
	text := plain.Line(rejection.Headline())
	if rejection.Accepted {
		text += c.paint(green, " (accepted)")
	}
	for _, advice := range rejection.OwnerAdvice() {
		text += "\n  " + c.paint(dim, plain.Line(advice))
	}
	_, err := fmt.Fprintf(c.out, "%s  %s  %s\n", c.paint(yellow, rejection.ID), when.Format(rejection.Time), text)
	return err
}

func newRejectedShowCommand(c *cli) *cobra.Command {
	var raw bool
	command := &cobra.Command{
		Use:               "show ID",
		Short:             "Show a refused write as a diff, or its very bytes",
		Example:           "  relic-sync rejected show 1a2b3c4d\n  relic-sync rejected show 1a2b3c4d --raw > refused.md",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.completeRejections,
		RunE: c.read(func(b app.Brain, args []string) error {
			write, err := b.RefusedWrite(args[0])
			if err != nil {
				return err
			}
			if raw {
				return c.printRefusedBytes(write)
			}
			return c.explainRejection(write)
		}),
	}
	command.Flags().BoolVar(&raw, "raw", false, "print the refused bytes (exactly, unless to a terminal)")
	return command
}

func (c *cli) printRefusedBytes(write app.RefusedWrite) error {
	if write.Unusable {
		return fmt.Errorf("the bytes of %s were not taken from the remote: %s", write.Path, write.Reason)
	}
	if !write.Refused.Exists() {
		fmt.Fprintln(c.errOut, "It was a deletion, which has no bytes.")
	}
	return c.printData(write.Path, write.Data)
}

func (c *cli) explainRejection(write app.RefusedWrite) error {
	if err := c.printRejection(write.Rejection); err != nil {
		return err
	}
	for _, line := range write.Details() {
		fmt.Fprintln(c.out, " ", plain.Line(line))
	}
	if write.Unusable {
		return nil
	}
	fmt.Fprintln(c.out)
	return c.printDiff(write.Diff)
}
