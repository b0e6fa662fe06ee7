package main

import (
	"fmt"
	"io"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/spf13/cobra"
)

func newShowCommand(c *cli) *cobra.Command {
	var at string
	command := &cobra.Command{
		Use:   "show PATH",
		Short: "Print a file as it is or was, or list a folder",
		Long: `Print a file from the history, or list the files of a folder.

Into a pipe or a file go the exact bytes, unless the file is held back for a credential.
Then, and on a terminal, credentials are masked. On a terminal, control characters are escaped too.`,
		Example:           "  relic-sync show MEMORY.md --at yesterday\n  relic-sync show SOUL.md --at 1a2b3c4 > old-soul.md",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.completePaths,
		RunE: c.read(func(out io.Writer, b app.Brain, args []string) error {
			contents, err := b.Show(args[0], at)
			if err != nil {
				return err
			}
			if contents.Masked {
				fmt.Fprintln(c.errOut, plain.Line(contents.Path), "is held back, so its credentials are masked here; the file in the brain has them.")
			}
			for _, name := range contents.Files {
				fmt.Fprintln(out, plain.Line(name))
			}
			return c.printData(out, contents.Path, contents.Data)
		}),
	}
	c.addWhenFlag(command, &at, "at", "as it was at `WHEN`")
	return command
}

func (c *cli) printData(out io.Writer, path string, data []byte) error {
	if isTerminal(c.out) {
		if text.IsBinary(data) {
			return fmt.Errorf("%s is not text; send it to a file with >", path)
		}
		data = []byte(plain.Text(text.Of(data)))
	}
	_, err := out.Write(data)
	return err
}
