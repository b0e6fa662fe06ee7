package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/rig"
	"github.com/relic-sync/relic-sync/internal/engine"
)

type laptop struct{ rig.Laptop }

func (l *lab) laptop(name string) laptop { return laptop{l.Laptop(name)} }

func (p laptop) filled(logs int) laptop {
	writeBrain(p.Brain, logs)
	return p
}

// cost is what one command took: milliseconds, and MiB at its peak.
type cost struct{ time, memory float64 }

func (p laptop) do(args ...string) (c cost) {
	command := p.Command(args...)
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	c.time = timed(func() {
		rig.Check(command.Start())
		done := make(chan error)
		go func() { done <- command.Wait() }()
		// The peak that wait4 reports would include this process's own, from before the exec.
		for tick := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-tick:
				c.memory = max(c.memory, procField(command, "status", "VmHWM:")/1024)
			case err := <-done:
				if err != nil {
					rig.Check(fmt.Errorf("%s: %w\n%s", command, err, &output))
				}
				return
			}
		}
	})
	return c
}

// untilCommit returns the time from the start of a write until the service moves the branch, which follows the fsyncs.
func (p laptop) untilCommit(write func()) float64 {
	branch := filepath.Join(p.Store().Repository(), gitstore.Branch)
	before, start := rig.Must(os.ReadFile(branch)), time.Now()
	write()
	rig.Await("a commit", func() bool { return !bytes.Equal(before, rig.Must(os.ReadFile(branch))) })
	return since(start)
}

func (p laptop) commit(text string) float64 {
	return p.untilCommit(func() { rig.Append(filepath.Join(p.Brain, memory), entry(text)) })
}

func (p laptop) saveToCommit() float64 {
	return median(func(n int) float64 {
		time.Sleep(300 * time.Millisecond)
		return p.commit(fmt.Sprint("commit ", n))
	})
}

// editToCommit overwrites a skill with one of its lines changed.
func (p laptop) editToCommit() float64 {
	return median(func(n int) float64 {
		time.Sleep(300 * time.Millisecond)
		text := fmt.Sprintf("# Skill 0\n\nKnead for %d minutes.\n\nThen bake.\n", n)
		return p.untilCommit(func() { rig.Write(filepath.Join(p.Brain, "SKILLS/skill-0/README.md"), text) })
	})
}

func (p laptop) saveTo(other laptop) float64 {
	return median(func(n int) float64 { return arrival(p.Brain, other.Brain, n) })
}

// age commits appends, in turn to the ledger and a log, as the service would but without waiting for each to settle.
// It packs after every packEvery of them, or never for 0.
func (p laptop) age(appends, packEvery int) {
	r := rig.Must(engine.Open(p.Store(), time.Now))
	defer r.Close()
	talk := rig.NewTalker(1, uint64(rig.Must(os.Stat(filepath.Join(p.Brain, session))).Size())) // So that a second call says other things.
	for n := 1; n <= appends; n++ {
		name := []string{memory, session}[n%2]
		rig.Append(filepath.Join(p.Brain, name), entry(fmt.Sprint(n, " ", talk.Words(8))))
		rig.Check(r.Notice([]string{name}))
		if packEvery > 0 && n%packEvery == 0 {
			rig.Check(r.Pack(context.Background()))
		}
	}
}
