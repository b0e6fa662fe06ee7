package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

// A writer is one agent at one file of one laptop. It finishes the line that it is on when the time is up.
type writer struct {
	rig.Talker
	*target
	file  file
	name  string
	until context.Context
	lines []string
}

// write runs all the writers, and returns the lines that they wrote, by path.
func write(ctx context.Context, laptops []rig.Laptop) map[string][]string {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	until, stop := context.WithTimeout(ctx, *duration)
	defer stop()
	var writers []*writer
	var running sync.WaitGroup
	for _, laptop := range laptops {
		for _, f := range files {
			shared := &target{path: filepath.Join(laptop.Brain, f.path)}
			for _, work := range f.writers {
				n := len(writers)
				w := &writer{Talker: rig.NewTalker(*seed, uint64(n)), target: shared, file: f, name: fmt.Sprint(laptop.Name, n), until: until}
				writers = append(writers, w)
				running.Go(func() {
					if err := rig.Try(func() { work(w) }); err != nil {
						fail(err)
					}
				})
			}
		}
	}
	running.Wait()
	rig.Check(context.Cause(ctx))
	written := map[string][]string{}
	for _, w := range writers {
		written[w.file.path] = append(written[w.file.path], w.lines...)
	}
	return written
}

// between draws a time, as often short as long by ratio.
func (w *writer) between(least, most time.Duration) time.Duration {
	return time.Duration(float64(least) * math.Pow(float64(most)/float64(least), w.Float64()))
}

// rest reports whether there is still time to write after it.
func (w *writer) rest(least, most time.Duration) bool {
	select {
	case <-time.After(w.between(least, most)):
		return true
	case <-w.until.Done():
		return false
	}
}

// nextLine has a mark that no other line has. One in three is like many others but for that.
func (w *writer) nextLine() string {
	words := "the step is done and the checks pass"
	if w.IntN(3) > 0 {
		words = w.Words(3 + w.IntN(8))
	}
	line := fmt.Sprintf(w.file.form, words, fmt.Sprint(w.name, "-", len(w.lines)))
	w.lines = append(w.lines, line)
	return line + "\n"
}

func (w *writer) appendSteadily() {
	for w.rest(300*time.Millisecond, 3*time.Second) {
		w.append(w.nextLine())
	}
}

// think reads the file, waits, and writes it back with a line added. One buffer in three serves several writes.
func (w *writer) think() {
	for {
		buffer, writes := w.read(), 1
		if w.IntN(3) == 0 {
			writes = 2 + w.IntN(3)
		}
		for range writes {
			if !w.rest(100*time.Millisecond, 20*time.Second) {
				return
			}
			buffer = w.withLine(buffer)
			w.overwrite(buffer, []saver{byTruncating, byRenaming, tailFirst(w.between(time.Millisecond, 100*time.Millisecond))}[w.IntN(3)])
		}
	}
}

// withLine adds a line at the end, or as the first under a heading.
func (w *writer) withLine(buffer string) string {
	if n := w.IntN(len(w.file.headings) + 1); n < len(w.file.headings) {
		heading := w.file.headings[n] + "\n\n"
		if before, after, found := strings.Cut(buffer, heading); found {
			return before + heading + w.nextLine() + after
		}
	}
	return buffer + w.nextLine()
}

func (w *writer) streamByAppending() { w.stream(w.append) }

func (w *writer) streamKeepingOpen() {
	log := rig.Must(os.OpenFile(w.path, os.O_APPEND|os.O_WRONLY, 0))
	defer log.Close()
	w.stream(func(piece string) { rig.Must(log.WriteString(piece)) })
}

// stream writes each line in pieces, with pauses on both sides of the 10 ms after which an append is read.
func (w *writer) stream(put func(piece string)) {
	for w.rest(300*time.Millisecond, 3*time.Second) {
		for rest := w.nextLine(); rest != ""; time.Sleep(w.between(2*time.Millisecond, 200*time.Millisecond)) {
			n := min(1+w.IntN(30), len(rest))
			put(rest[:n])
			rest = rest[n:]
		}
	}
}
