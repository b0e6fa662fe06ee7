package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/relic-sync/relic-sync/internal/app"
)

// read runs a command that only prints what is in the history. It needs neither the folder nor the writer,
// and stops at once when interrupted.
func (c *cli) read(report func(out io.Writer, b app.Brain, args []string) error) runE {
	return c.onBrain(func(_ context.Context, b app.Brain, args []string) error {
		signal.Reset(os.Interrupt, syscall.SIGTERM)
		if isTerminal(c.out) {
			return report(c.out, b, args)
		}
		out := bufio.NewWriter(c.out)
		return cmp.Or(report(out, b, args), out.Flush())
	})
}

func checkLimit(limit int, things string) error {
	if limit < 0 {
		return usagef("--limit takes a number of %s, not %d", things, limit)
	}
	return nil
}

// printJSONList writes a list as it is read.
func printJSONList[T any](out io.Writer, list func(each func(T) error) error) error {
	opening, closing := "[\n", "[]\n"
	err := list(func(item T) error {
		var text bytes.Buffer
		if err := printJSON(&text, item); err != nil {
			return err
		}
		_, err := fmt.Fprintf(out, "%s%s", opening, bytes.TrimSpace(text.Bytes()))
		opening, closing = ",\n", "\n]\n"
		return err
	})
	if err == nil {
		_, err = io.WriteString(out, closing)
	}
	return err
}
