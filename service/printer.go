package service

import (
	"fmt"
	"io"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/event"
)

// printer writes events from a goroutine of its own, so that a full pipe or a paused terminal never stops the guard.
// What it has to drop is still in the log.
type printer struct {
	lines      chan string
	stop, done chan struct{}
}

func newPrinter(output io.Writer) *printer {
	if output == nil {
		output = io.Discard
	}
	p := &printer{lines: make(chan string, 1024), stop: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(p.done)
		for {
			select {
			case line := <-p.lines:
				fmt.Fprintln(output, line)
			case <-p.stop:
				for len(p.lines) > 0 {
					fmt.Fprintln(output, <-p.lines)
				}
				return
			}
		}
	}()
	return p
}

func (p *printer) print(e event.Event) {
	if e.Text == "" {
		return
	}
	select {
	case p.lines <- e.Stamped(time.Now().Format(time.TimeOnly)):
	default:
	}
}

func (p *printer) close() {
	close(p.stop)
	select {
	case <-p.done:
	case <-time.After(time.Second):
	}
}
