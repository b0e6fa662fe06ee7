package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"
)

func newForgetCommand(c *cli) *cobra.Command {
	var words, only string
	var withRecords bool
	command := &cobra.Command{
		Use:   "forget TEXT",
		Short: "Remove a false belief from every file, on every laptop",
		Long: `List each entry or line that has all these words, in every file, and remove the ones that you choose, on every laptop.
With --yes, that is all of them. Conversations and archives are left alone, unless you add --sessions.

An out-of-date copy, a laptop that joins and an import do not bring them back, but an agent may learn them anew.
The history still has the text, and relic-sync undo brings it back.`,
		Example:           "  relic-sync forget vegan\n  relic-sync forget green tea --sessions\n  relic-sync forget 威士忌 --only 1,3 --yes",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			words, err = wordsOf(args)
			return err
		},
		RunE: c.onBrain(func(ctx context.Context, b app.Brain, _ []string) error {
			found, err := b.SaveAndMatch(ctx, app.Search{Words: words})
			if err != nil {
				return err
			}
			matches := slices.DeleteFunc(slices.Clone(found), func(match app.Match) bool { return match.IsRecord && !withRecords })
			c.printMatches(matches)
			switch left := plain.Count(len(found)-len(matches), "match", "matches"); {
			case len(found) == 0:
				fmt.Fprintf(c.out, "Nothing to do: no entry or line has \"%s\". To search the history too: relic-sync why TEXT\n", plain.Line(words))
				return nil
			case len(matches) == 0:
				fmt.Fprintf(c.out, "Nothing to do: only conversations and archives have it, with %s; add --sessions to include them.\n", left)
				return nil
			case len(matches) < len(found):
				fmt.Fprintf(c.out, "Conversations and archives have %s too; add --sessions to include them.\n", left)
			}
			ids, err := c.choose(ctx, matches, only)
			if err != nil {
				return err
			}
			plan, err := b.PlanForget(ctx, app.Search{Words: words}, ids)
			return c.carryOut(ctx, plan, err)
		}),
	}
	command.Flags().BoolVar(&withRecords, "sessions", false, "also remove it from conversations and archives")
	command.Flags().StringVar(&only, "only", "", "forget just these `NUMBERS` of the list, such as 1,3-5")
	return command
}

func wordsOf(args []string) (string, error) {
	words := strings.TrimSpace(strings.Join(args, " "))
	if words == "" {
		return "", usagef("give a word or two of the memory")
	}
	return words, nil
}

func (c *cli) printMatches(matches []app.Match) {
	for i, match := range matches {
		place := plain.Line(match.Path)
		if match.Line > 0 {
			place += ", line " + strconv.Itoa(match.Line)
		}
		fmt.Fprintf(c.out, "%s  %s\n", c.paint(bold, fmt.Sprintf("%3d", i+1)), c.paint(cyan, place))
		for line := range strings.Lines(match.Text) {
			fmt.Fprintln(c.out, "    ", plain.Cut(strings.TrimSuffix(line, "\n"), previewedWidth))
		}
	}
}

// choose returns the ids of the matches with the typed numbers. With none typed it asks, if there is a choice, or takes all.
func (c *cli) choose(ctx context.Context, matches []app.Match, typed string) ([]string, error) {
	if typed != "" || c.yes || !c.canAsk() || len(matches) == 1 {
		return pick(matches, typed)
	}
	for {
		answer, err := c.ask(ctx, "Forget which? Give numbers such as 1,3-5, or all; Enter for none:")
		if err != nil || answer == "" {
			return nil, errDeclined
		}
		ids, err := pick(matches, answer)
		if err == nil {
			return ids, nil
		}
		fmt.Fprintln(c.errOut, plain.Line(err.Error()))
	}
}

// pick takes "" for all, and the full-width digits and commas of a Chinese keyboard too.
func pick(matches []app.Match, typed string) (ids []string, err error) {
	if typed == "" || strings.EqualFold(typed, "all") {
		typed = "1-" + strconv.Itoa(len(matches))
	}
	for _, part := range strings.FieldsFunc(norm.NFKC.String(typed), func(r rune) bool { return strings.ContainsRune(", 、", r) }) {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from) // What is no number is out of range.
		last, _ := strconv.Atoi(to)
		if first < 1 || last < first || last > len(matches) {
			return nil, usagef("%q is not among the numbers 1 to %d", part, len(matches))
		}
		for _, match := range matches[first-1 : last] {
			ids = append(ids, match.ID)
		}
	}
	if len(ids) == 0 {
		return nil, usagef("%q has no number", typed)
	}
	return ids, nil
}
