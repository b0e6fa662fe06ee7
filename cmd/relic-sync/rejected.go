package main

import (
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

// listedRejection is a rejection as --json gives it.
type listedRejection struct {
	ID      string       `json:"id"`
	Time    time.Time    `json:"time"`
	Path    string       `json:"path"`
	Rule    profile.Rule `json:"rule"`
	Reason  string       `json:"reason"`
	Advice  string       `json:"advice,omitempty"`
	Kept    string       `json:"kept,omitempty"`
	NotKept []string     `json:"not_kept,omitempty"`
	Copies  []string     `json:"copies,omitempty"`
	Remote  string       `json:"remote,omitempty"`
	Commit  brain.ID     `json:"commit,omitzero"`
}

func newRejectedCommand(a *app) *cobra.Command {
	var asJSON bool
	var limit int
	command := &cobra.Command{
		Use:     "rejected",
		GroupID: groupHistory,
		Short:   "List the writes that the guard refused",
		Long: `List the writes that the guard refused, here or from a remote, newest first.

Their bytes are kept on this laptop and never pushed.`,
		Example: "  relic-sync rejected\n  relic-sync rejected show 1a2b3c4d",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if limit < 0 {
				return usagef("--limit takes a number of rejections, not %d", limit)
			}
			return a.read(func(out io.Writer, view *history.View) error {
				rejections := atMost(limit, view.Repo.Rejections(view.Rejections))
				if asJSON {
					return printJSONList(out, listedRejections(rejections))
				}
				return a.printRejections(out, rejections)
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().IntVarP(&limit, "limit", "n", 0, "only the newest `N` rejections")
	command.AddCommand(newRejectedShowCommand(a))
	return command
}

func listedRejections(rejections iter.Seq2[history.Rejection, error]) iter.Seq2[listedRejection, error] {
	return func(yield func(listedRejection, error) bool) {
		for r, err := range rejections {
			if !yield(listedRejection{r.ID, r.Time, r.Path, r.Rule, r.Reason, r.Advice, r.Note, r.NotKept, r.Copies, r.Remote, r.Commit}, err) {
				return
			}
		}
	}
}

func (a *app) printRejections(out io.Writer, rejections iter.Seq2[history.Rejection, error]) error {
	last := "Nothing has been rejected."
	for rejection, err := range rejections {
		if err != nil {
			return err
		}
		if err := a.printRejection(out, rejection); err != nil {
			return err
		}
		last = "\nSee one with: relic-sync rejected show ID. Overrule the guard with: relic-sync accept ID"
	}
	fmt.Fprintln(out, last)
	return nil
}

func (a *app) printRejection(out io.Writer, rejection history.Rejection) error {
	_, err := fmt.Fprintf(out, "%s  %s  %s\n", a.paint(yellow, rejection.ID), stamp(rejection.Time), plain.Line(rejection.Headline()))
	return err
}

func newRejectedShowCommand(a *app) *cobra.Command {
	var raw bool
	command := &cobra.Command{
		Use:               "show ID",
		Short:             "Show a refused write as a diff, or its very bytes",
		Example:           "  relic-sync rejected show 1a2b3c4d\n  relic-sync rejected show 1a2b3c4d --raw > refused.md",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeRejections,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.read(func(out io.Writer, view *history.View) error {
				found, err := findRejections(view, args)
				if err != nil {
					return err
				}
				if raw {
					return a.printRefusedBytes(out, view, found[0])
				}
				return a.explainRejection(out, view, found[0])
			})
		},
	}
	command.Flags().BoolVar(&raw, "raw", false, "print the refused bytes (exactly, unless to a terminal)")
	return command
}

func (a *app) printRefusedBytes(out io.Writer, view *history.View, rejection history.Rejection) error {
	if rejection.Unusable {
		return fmt.Errorf("the bytes of %s were not taken from the remote: %s", rejection.Path, rejection.Reason)
	}
	if !rejection.Refused.Exists() {
		fmt.Fprintln(a.errOut, "It was a deletion, which has no bytes.")
	}
	return a.printFile(out, view, rejection.Path, rejection.Refused)
}

func (a *app) explainRejection(out io.Writer, view *history.View, rejection history.Rejection) error {
	if err := a.printRejection(out, rejection); err != nil {
		return err
	}
	for _, line := range rejection.Details() {
		fmt.Fprintln(out, " ", plain.Line(line))
	}
	if rejection.Unusable {
		return nil
	}
	fmt.Fprintln(out)
	name := plain.Line(rejection.Path)
	change := brain.Change{Path: rejection.Path, Old: rejection.Before, New: rejection.Refused}
	return a.printDiff(out, view, change, name+"\tbefore", name+"\trefused")
}

// findRejections returns the rejection whose id starts with each of the prefixes.
func findRejections(view *history.View, prefixes []string) ([]history.Rejection, error) {
	matches, longest := map[string][]history.Rejection{}, 0
	for _, prefix := range prefixes {
		matches[strings.ToLower(prefix)], longest = nil, max(longest, len(prefix))
	}
	for rejection, err := range view.Repo.Rejections(view.Rejections) {
		if err != nil {
			return nil, err
		}
		for length := 1; length <= min(longest, len(rejection.ID)); length++ {
			if others, asked := matches[rejection.ID[:length]]; asked {
				matches[rejection.ID[:length]] = append(others, rejection)
			}
		}
	}
	var found []history.Rejection
	for _, prefix := range prefixes {
		match := matches[strings.ToLower(prefix)]
		if len(match) == 0 {
			return nil, fmt.Errorf("there is no rejection %q on this laptop; find the id with: relic-sync rejected", prefix)
		}
		if len(match) > 1 {
			return nil, fmt.Errorf("%s is ambiguous: %d rejections start with it, such as %s and %s; type more of the id",
				prefix, len(match), match[0].ID, match[1].ID)
		}
		found = append(found, match[0])
	}
	return found, nil
}
