package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"iter"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/relic-sync/relic-sync/internal/store/history"
)

// read runs a command that only prints what is in the history. It needs neither the folder nor the writer,
// and stops at once when interrupted.
func (a *app) read(report func(out io.Writer, view *history.View) error) error {
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	view, err := a.view()
	if err != nil {
		return err
	}
	defer view.Close()
	if isTerminal(a.out) {
		return report(a.out, view)
	}
	out := bufio.NewWriter(a.out)
	return cmp.Or(report(out, view), out.Flush())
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
