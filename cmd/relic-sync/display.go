package main

import (
	"fmt"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/schollz/progressbar/v3"
)

const (
	// quickWork is over before anyone wants to know how far it is.
	quickWork = 400 * time.Millisecond
	// progressLineGap spaces the lines that stand in for a bar where there is no terminal.
	progressLineGap = 2 * time.Second
	redrawGap       = 50 * time.Millisecond
)

// display prints events as results, and progress beside them on stderr.
type display struct {
	cli *cli

	mu sync.Mutex
	// quietUntil is when progress may next be shown.
	quietUntil time.Time
	// begun is when each step first reported.
	begun map[string]time.Time
	step  string
	bar   *progressbar.ProgressBar
}

// observe shows one piece of work, until done is called.
func (c *cli) observe() (observer app.Observer, done func()) {
	d := &display{cli: c, quietUntil: time.Now().Add(quickWork), begun: map[string]time.Time{}}
	return app.Observer{Event: d.event, Progress: d.progress}, d.close
}

func (d *display) event(event app.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.clear()
	switch event.Kind {
	case app.WarningEvent, app.ProblemEvent:
		if _, again := d.cli.warned.LoadOrStore(event.String(), true); !again {
			fmt.Fprintln(d.cli.errOut, event)
		}
	case app.HeldEvent:
		if _, again := d.cli.warned.LoadOrStore(event.String(), true); !again {
			fmt.Fprintln(d.cli.out, d.cli.paint(yellow, event.String()))
		}
	case app.RejectedEvent, app.ConflictEvent:
		fmt.Fprintln(d.cli.out, d.cli.paint(yellow, event.String()))
	default:
		fmt.Fprintln(d.cli.out, event)
	}
}

func (d *display) progress(step string, done, total int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, known := d.begun[step]; !known {
		d.begun[step] = time.Now()
	}
	// A quick step after a slow connection is still quick. One with no total may report only once.
	if time.Now().Before(d.quietUntil) || total > 0 && time.Since(d.begun[step]) < quickWork {
		return
	}
	if !isTerminal(d.cli.errOut) {
		d.quietUntil = time.Now().Add(progressLineGap)
		if total > 0 {
			step += fmt.Sprintf(": %d of %d", done, total)
		}
		fmt.Fprintln(d.cli.errOut, step)
		return
	}
	d.quietUntil = time.Now().Add(redrawGap)
	if total == 0 {
		total = -1 // A spinner.
	}
	if d.bar == nil || step != d.step {
		d.clear()
		d.step = step
		d.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(d.cli.errOut), progressbar.OptionSetDescription(step),
			progressbar.OptionShowCount(), progressbar.OptionSetWidth(20), progressbar.OptionSetSpinnerChangeInterval(0))
	} else if total > 0 && total != d.bar.GetMax() {
		d.bar.ChangeMax(total)
	}
	_ = d.bar.Set(done)
}

func (d *display) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
		d.bar = nil
	}
}

func (d *display) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.clear()
}
