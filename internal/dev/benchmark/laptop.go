package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// laptop is a brain and a state folder, driven through the built binary.
type laptop struct {
	*lab
	brain, home string
}

func (l *lab) laptop(name string) laptop { return laptop{l, l.path(name), l.path(name + "-state")} }

func (p laptop) filled(logs int) laptop {
	writeBrain(p.brain, logs)
	return p
}

func (p laptop) command(args ...string) *exec.Cmd {
	command := exec.Command(p.binary, append([]string{"--brain", p.brain}, args...)...)
	command.Env = append(os.Environ(), "RELIC_SYNC_HOME="+p.home)
	return command
}

// cost is what one command took: milliseconds, and MiB at its peak.
type cost struct{ time, memory float64 }

func (p laptop) do(args ...string) (c cost) {
	command := p.command(args...)
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	c.time = timed(func() {
		check(command.Start())
		done := make(chan error)
		go func() { done <- command.Wait() }()
		// The peak that wait4 reports would include this process's own, from before the exec.
		for tick := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-tick:
				c.memory = max(c.memory, procField(command, "status", "VmHWM:")/1024)
			case err := <-done:
				if err != nil {
					check(fmt.Errorf("%s: %w\n%s", command, err, &output))
				}
				return
			}
		}
	})
	return c
}

func (p laptop) store() state.Store {
	return must(state.Home{System: disk.OS, Path: p.home}.Find(p.brain))
}

// serve starts the service, and returns once it has looked at the whole folder.
func (p laptop) serve() *exec.Cmd {
	store, service := p.store(), p.start(p.command("run"))
	await("the service", func() bool {
		live, _ := control.Ask(store)
		return live.Watching
	})
	check(control.Do(context.Background(), store, control.Request{Op: control.Capture}, control.Observer{}))
	return service
}

// saveToCommit is the median time from an append to the moment that the branch moves, which follows the fsyncs.
func (p laptop) saveToCommit() float64 {
	branch := filepath.Join(p.store().Repository(), gitstore.Branch)
	return median(func(n int) float64 {
		time.Sleep(300 * time.Millisecond)
		before, start := must(os.ReadFile(branch)), time.Now()
		appendTo(filepath.Join(p.brain, memory), entry(fmt.Sprint("commit ", n)))
		await("a commit", func() bool { return !bytes.Equal(before, must(os.ReadFile(branch))) })
		return since(start)
	})
}

func (p laptop) saveTo(other laptop) float64 {
	return median(func(n int) float64 { return arrival(p.brain, other.brain, n) })
}

// age commits appends, in turn to the ledger and a log, as the service would but without waiting for each to settle.
// It packs after every packEvery of them, or never for 0.
func (p laptop) age(appends, packEvery int) {
	r := must(engine.Open(p.store(), time.Now))
	defer r.Close()
	talk := newTalker()
	for n := 1; n <= appends; n++ {
		name := []string{memory, session}[n%2]
		appendTo(filepath.Join(p.brain, name), entry(fmt.Sprint(n, " ", talk.words(8))))
		check(r.Notice([]string{name}))
		if packEvery > 0 && n%packEvery == 0 {
			check(r.Pack(context.Background()))
		}
	}
}
