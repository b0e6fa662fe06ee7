package main

import (
	"cmp"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

func newLaptopsCommand(c *cli) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "laptops",
		Short: "List the laptops that share the brain, and which may be behind",
		Long: `List the laptops that share the brain: when each was last seen, its version, and how far it had received by then.

A laptop tells this only when it saves a change, so one that only reads may be further on, and one that has
never saved is not listed. To hear the latest first: relic-sync sync`,
		Example: "  relic-sync laptops\n  relic-sync laptops --json",
		Args:    cobra.NoArgs,
		RunE: c.read(func(b app.Brain, _ []string) error {
			laptops, err := b.Laptops()
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(c.out, laptops)
			}
			for _, laptop := range laptops {
				c.printLaptop(laptop)
			}
			fmt.Fprintln(c.out, c.paint(dim, "\nAnother laptop is seen only when it saves a change. It may have received more since, and one that never saved is not listed."))
			return nil
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (c *cli) printLaptop(laptop app.KnownLaptop) {
	name, version := c.paint(bold, plain.Line(laptop.Machine)), "relic-sync "+cmp.Or(laptop.Version, "of the first release")
	if laptop.IsThis {
		fmt.Fprintf(c.out, "%s  this laptop, %s\n", name, version)
		return
	}
	fmt.Fprintf(c.out, "%s  last seen %s, %s\n", name, when.Format(laptop.LastSeen), version)
	if laptop.Behind == 0 {
		fmt.Fprintln(c.out, " ", c.paint(green, "has all that this laptop has"))
		return
	}
	fmt.Fprintln(c.out, " ", c.paint(yellow, fmt.Sprintf("has all from before %s; may lack %s since",
		when.Format(laptop.ReceivedUpTo), plain.Count(laptop.Behind, "change", "changes"))))
}
