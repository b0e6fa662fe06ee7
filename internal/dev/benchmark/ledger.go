package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/relic-sync/relic-sync/internal/dev/largetest"
	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

// largeLedger measures the peak memory of a sync with a 20 MB ledger of short entries, which cost the most.
// Each row is the worst of its cases.
func largeLedger(l *lab) {
	const entries, timesTheFile = 329_000, 10
	read := func(p laptop) string { return string(rig.Must(os.ReadFile(filepath.Join(p.Brain, memory)))) }
	save := func(p laptop, text string) float64 {
		rig.Write(filepath.Join(p.Brain, memory), text)
		return p.do("sync").memory
	}
	a := l.laptop("a").filled(0)
	rig.Write(filepath.Join(a.Brain, memory), largetest.Ledger(entries))
	b, _, _ := l.pair(a, "a")
	size := len(read(a))
	report := func(what string, peak float64) {
		bound(fmt.Sprintf("Peak memory, %s a ledger of %.0f MB", what, float64(size)/1e6), "MiB", peak, float64(timesTheFile*size>>20))
	}

	report("adding to", max(save(a, read(a)+entry("Appended")), save(a, largetest.Inserted(read(a), 2, "Inserted")), b.do("sync").memory))

	save(b, largetest.Inserted(read(b), 3, "On the other laptop"))
	report("merging", max(save(a, largetest.Inserted(read(a), 1, "On this laptop")), b.do("sync").memory))

	whole := read(a)
	save(a, largetest.Inserted(whole, 1, "Missed"))
	peak := save(a, largetest.Inserted(whole, 3, "From a stale copy"))
	whole = read(a)
	line := strings.Split(whole, "\n")[entries/2] + "\n"
	for _, bad := range []string{"oops\n", whole[:len(whole)/2], strings.Replace(whole, line, "", 1), strings.Replace(whole, line, "- We"+line[1:], 1)} {
		if peak = max(peak, save(a, bad)); read(a) != whole {
			rig.Check(fmt.Errorf("a write of %d bytes was not put back", len(bad)))
		}
	}
	report("putting back", peak)
}
