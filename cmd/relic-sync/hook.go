package main

import (
	"errors"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/agenthook"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/spf13/cobra"
)

func newHookCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "hook claude-code|gemini",
		GroupID: groupSetup,
		Short:   "Answer an agent's hook event (the host runs this; see connect)",
		Long: `Read one of the host's events, in JSON, on standard input, and answer in JSON.

Before a write, it refuses one that the guard would reject, and gives the legal way.
At the start of a session, it syncs and says what was rejected since the last one.
What it cannot judge it lets through. It never exits 2, which hosts take for a refusal.`,
		Example:   `  echo '{"hook_event_name":"SessionStart"}' | relic-sync hook claude-code`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: agenthook.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			host, hostErr := agenthook.Named(args[0])
			home, homeErr := state.DefaultHome()
			brain, err := a.namedBrain()
			if err := errors.Join(hostErr, homeErr, err); err != nil {
				return err
			}
			hook := agenthook.Hook{Host: host, Home: home, Brain: brain}
			return printJSON(a.out, hook.Answer(command.Context(), a.in))
		},
	}
}

// mayBeHook reports whether the caller may be a host, which takes exit code 2 for a refusal. A bad flag before the
// word "hook" swallows it, and then no command is found.
func mayBeHook(found *cobra.Command, commandLine []string) bool {
	return found.Name() == "hook" || !found.HasParent() && slices.Contains(commandLine, "hook")
}
