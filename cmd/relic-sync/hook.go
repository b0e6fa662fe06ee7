package main

import (
	"errors"
	"runtime/debug"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/relic-sync/relic-sync/internal/front/hook"
	"github.com/spf13/cobra"
)

func newHookCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "hook HOST",
		Short: "Answer an agent's hook event (the host runs this; see connect)",
		Long: `Read one of the host's events, in JSON, on standard input, and answer in JSON.

Before a write, it refuses one that the guard would reject, and gives the legal way.
After a shell command or an edit, it has the guard judge, and says what was put back.
At the start of a session, it syncs and says what was rejected since the last one.
What it cannot judge it lets through. It never exits 2, which hosts take for a refusal.`,
		Example:   `  echo '{"hook_event_name":"SessionStart"}' | relic-sync hook claude-code`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: hosts.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			// Otherwise the runtime ends a crash with exit code 2.
			debug.SetTraceback("crash")
			host, hostErr := hosts.Named(args[0])
			laptop, laptopErr := c.laptop()
			_, err := laptop.NamedFolder()
			if err := errors.Join(hostErr, laptopErr, err); err != nil {
				return err
			}
			return printJSON(c.out, hook.Hook{Host: host, Laptop: laptop}.Answer(command.Context(), c.in))
		},
	}
}

// mayBeHook reports whether the caller may be a host, which takes exit code 2 for a refusal. A bad flag before the
// word "hook" swallows it, and then no command is found.
func mayBeHook(found *cobra.Command, commandLine []string) bool {
	return found.Name() == "hook" || !found.HasParent() && slices.Contains(commandLine, "hook")
}
