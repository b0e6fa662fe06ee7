package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/relic-sync/relic-sync/internal/history"
)

// read runs a command that only prints what is in the history. It needs neither the folder nor the writer,
// stops at once when interrupted, and ends quietly when its reader, such as head or a pager, has had enough.
func (a *app) read(report func(out io.Writer, view *history.View) error) error {
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	signal.Ignore(syscall.SIGPIPE)
	view, err := a.view()
	if err != nil {
		return err
	}
	defer view.Close()
	if isTerminal(a.out) {
		return report(a.out, view)
	}
	out := bufio.NewWriter(a.out)
	if err := cmp.Or(report(out, view), out.Flush()); !isClosedPipe(err) {
		return err
	}
	return nil
}

func isClosedPipe(err error) bool {
	const brokenPipe, pipeClosing = syscall.Errno(109), syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, pipeClosing))
}

// stamp writes a time as --at reads it.
func stamp(moment time.Time) string { return moment.Local().Format(time.DateTime) }

// atMost ends a list after limit items; 0 is no limit.
func atMost[T any](limit int, items iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		count := 0
		for item, err := range items {
			if count++; !yield(item, err) || count == limit {
				return
			}
		}
	}
}

// printJSONList writes a list as it is read.
func printJSONList[T any](out io.Writer, items iter.Seq2[T, error]) error {
	opening, closing := "[\n", "[]\n"
	for item, err := range items {
		if err != nil {
			return err
		}
		var text bytes.Buffer
		if err := printJSON(&text, item); err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%s%s", opening, bytes.TrimSpace(text.Bytes())); err != nil {
			return err
		}
		opening, closing = ",\n", "\n]\n"
	}
	_, err := io.WriteString(out, closing)
	return err
}
