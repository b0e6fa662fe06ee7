package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

// afterArrivals measures what the files that a sync displaces go on costing.
func afterArrivals(l *lab) {
	const notes, lines = 5000, 15
	a, talker := l.laptop("a").filled(0), rig.NewTalker(1, 1)
	for n := range notes {
		rig.Write(filepath.Join(a.Brain, "PROJECTS", "old", fmt.Sprint(n, ".md")), talker.Words(1000)+"\n")
	}
	rig.Write(filepath.Join(a.Brain, session), string(talk(1, 1<<20)))
	b, _, _ := l.pair(a, "a")
	a.Serve()
	service := b.Serve()

	var most float64
	for n := range lines {
		arrivalOf(fmt.Sprintln("line", n), session, a.Brain, b.Brain)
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
