package main

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/spf13/cobra"
)

func newConnectCommand(c *cli) *cobra.Command {
	var remove bool
	var declined declinedOffers
	command := &cobra.Command{
		Use:   "connect HOST",
		Short: "Have an agent ask the guard before it writes, and hear what was put back",
		Long: `Add relic-sync's hooks and its MCP server to a host's settings, for every brain
on this machine. HOST is one of: ` + strings.Join(hosts.Names(), ", ") + `.

It then offers to let the agent reach a brain outside its project, and to plant
the anchor that has it read a Relic brain. It shows each change and asks first,
and keeps every other setting and comment. Run it again after you move the program.`,
		Example:   "  relic-sync connect claude-code\n  relic-sync connect codex --yes --no-anchor\n  relic-sync connect gemini --remove",
		Args:      cobra.ExactArgs(1),
		ValidArgs: hosts.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			host, err := hosts.Named(args[0])
			if err != nil {
				return usagef("%v", err)
			}
			laptop, err := c.laptop()
			if err != nil {
				return err
			}
			makePlan := laptop.PlanConnect
			if remove {
				makePlan = laptop.PlanDisconnect
			}
			plan, err := makePlan(host)
			return c.carryOut(command.Context(), declined.from(plan), err)
		},
	}
	command.Flags().BoolVar(&remove, "remove", false, "take out again what connect added")
	declined.addTo(command)
	return command
}

// declinedOffers are the flags that answer no beforehand.
type declinedOffers struct{ access, anchor bool }

func (d *declinedOffers) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&d.access, "no-access", false, "give the agent no access to a brain outside its project")
	command.Flags().BoolVar(&d.anchor, "no-anchor", false, "leave the host's instructions as they are")
}

func (d declinedOffers) from(plan app.Plan) app.Plan {
	plan.Offers = slices.DeleteFunc(plan.Offers, func(offer app.Offer) bool {
		return offer.Kind == app.AccessOffer && d.access || offer.Kind == app.AnchorOffer && d.anchor
	})
	return plan
}
