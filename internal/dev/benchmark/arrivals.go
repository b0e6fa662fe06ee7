package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

// afterArrivals measures what the files that a sync displaces go on costing.
func afterArrivals(l *lab) {
	const notes, lines = 5000, 15
	a, talk := l.laptop("a").filled(0), rig.NewTalker(1, 1)
	for n := range notes {
		rig.Write(filepath.Join(a.Brain, "PROJECTS", "old", fmt.Sprint(n, ".md")), talk.Words(1000)+"\n")
	}
	var log strings.Builder
	for log.Len() < 1<<20 {
		log.WriteString(talk.Words(35) + "\n")
	}
	rig.Write(filepath.Join(a.Brain, session), log.String())
	b, _, _ := l.pair(a, "a")
	a.Serve()
	service := b.Serve()

	var most float64
	for n := range lines {
		line := fmt.Sprintln("line", n)
		rig.Append(filepath.Join(a.Brain, session), line)
		rig.Await("a line to arrive", func() bool {
			data, _ := os.ReadFile(filepath.Join(b.Brain, session))
			return bytes.HasSuffix(data, []byte(line))
		})
		time.Sleep(300 * time.Millisecond)
		most = max(most, sizeInMiB(filepath.Join(b.Brain, ".relic-sync")))
	}
	bound(fmt.Sprintf("In `.relic-sync` while %d lines arrive in a 1 MiB log", lines), "MiB", most, 5)

	a.do("rm", "PROJECTS/old", "--yes")
	rig.Await("the deletions to arrive", func() bool {
		_, err := os.Stat(filepath.Join(b.Brain, "PROJECTS", "old"))
		return err != nil
	})
	const idle = 30 * time.Second
	time.Sleep(2 * time.Second)
	cpu := cpuSeconds(service)
	time.Sleep(idle)
	bound(fmt.Sprintf("Idle after receiving %d deletions, share of a core", notes), "%", (cpuSeconds(service)-cpu)/idle.Seconds()*100, 0.5)
}
