package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// canAsk reports whether a person is there to answer.
func (c *cli) canAsk() bool { return isTerminal(c.in) && isTerminal(c.errOut) }

// ask returns the line that the person types.
func (c *cli) ask(ctx context.Context, question string) (string, error) {
	return c.await(ctx, question, func() (line []byte) {
		// Byte by byte, so that nothing meant for an editor or the next question is read ahead.
		for next := make([]byte, 1); ; line = append(line, next[0]) {
			n, _ := c.in.Read(next)
			if n == 0 {
				fmt.Fprintln(c.errOut) // Ctrl-D ends no line.
			}
			if n == 0 || next[0] == '\n' {
				return line
			}
		}
	})
}

// askHidden is ask without an echo.
func (c *cli) askHidden(ctx context.Context, question string) (string, error) {
	terminal := int(c.in.Fd())
	echoing, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	// After Ctrl-C, ReadPassword is still waiting and has not turned the echo back on.
	defer func() { _ = term.Restore(terminal, echoing) }()
	return c.await(ctx, question, func() []byte {
		line, _ := term.ReadPassword(terminal) // An error is no answer.
		fmt.Fprintln(c.errOut)
		return line
	})
}

// await puts the question, and takes Ctrl-C for a no.
func (c *cli) await(ctx context.Context, question string, readLine func() []byte) (string, error) {
	fmt.Fprint(c.errOut, question+" ")
	answer := make(chan []byte, 1)
	go func() { answer <- readLine() }()
	select {
	case line := <-answer:
		return strings.TrimSpace(string(line)), nil
	case <-ctx.Done():
		fmt.Fprintln(c.errOut)
		return "", errDeclined
	}
}

var errDeclined = errors.New("nothing was changed")

// confirm fails unless --yes was given or a person agrees. The caller has shown what will be done.
func (c *cli) confirm(ctx context.Context, question string) error {
	if c.yes {
		return nil
	}
	if !c.canAsk() {
		return fmt.Errorf("%w, because there is no terminal to ask on; add --yes to go ahead", errDeclined)
	}
	answer, err := c.ask(ctx, question+" [y/N]")
	if answer = strings.ToLower(answer); err == nil && answer != "y" && answer != "yes" {
		return errDeclined
	}
	return err
}

// colour is an ANSI style.
type colour string

const (
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

// paint colours text if the output is a terminal that wants it.
func (c *cli) paint(style colour, text string) string {
	if os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !isTerminal(c.out) || !understandsColour(c.out) {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// printJSON writes one document. Lists must not be nil, so that an empty one is [].
func printJSON[T any](out io.Writer, document T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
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
