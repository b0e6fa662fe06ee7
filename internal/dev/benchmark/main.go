// Command benchmark measures relic-sync beside the git CLI, and Syncthing where it is installed, in one run.
// It needs Linux. From the project's root: go run ./internal/dev/benchmark
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

var (
	fileCount   = flag.Int("files", 10_000, "conversation logs in the brain, of about 7 KB each")
	commitCount = flag.Int("commits", 20_000, "appends that make the long history")
	brainCount  = flag.Int("brains", 30, "small brains that one service runs")
)

var parts = map[string]func(*lab){
	"arrivals": afterArrivals, "bigfiles": bigFiles, "brains": manyBrains, "git": besideGit, "history": longHistory,
	"large": tenTimesTheFiles, "ledger": largeLedger, "network": overTheNetwork, "page": pageScreens, "syncthing": besideSyncthing,
}

func main() {
	names := slices.Sorted(maps.Keys(parts))
	only := flag.String("only", strings.Join(names, ","), "the parts to run")
	flag.Parse()
	if err := rig.Try(func() { measure(strings.Split(*only, ",")) }); err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func measure(names []string) {
	root := rig.Must(os.MkdirTemp("", "relic-benchmark-"))
	defer os.RemoveAll(root)
	binary := rig.Build(root)
	fmt.Print("| Measure | relic-sync | Against | Ratio | Target |\n|---|---|---|---|---|\n")
	for _, name := range names {
		if parts[name] == nil {
			rig.Check(fmt.Errorf("there is no part %q; see -help", name))
		}
		runPart(parts[name], &lab{&rig.Lab{Root: filepath.Join(root, name), Binary: binary}})
	}
}

func runPart(part func(*lab), l *lab) {
	defer os.RemoveAll(l.Root)
	defer l.StopAll()
	rig.Check(os.Mkdir(l.Root, 0o700))
	part(l)
}

// compare prints one row. A target of 0 is none.
func compare(what, unit string, ours, theirs float64, against string, target float64) {
	goal := ""
	if target > 0 {
		goal = verdict(fmt.Sprintf("%g×", target), ours/theirs <= target)
	}
	fmt.Printf("| %s | %s %s | %s %s, %s | %.2f× | %s |\n", what, round(ours), unit, round(theirs), unit, against, ours/theirs, goal)
}

// bound prints a row that has a fixed limit.
func bound(what, unit string, ours, limit float64) {
	fmt.Printf("| %s | %s %s | | | %s |\n", what, round(ours), unit, verdict(fmt.Sprintf("%g %s", limit, unit), ours <= limit))
}

func verdict(goal string, met bool) string {
	if met {
		return goal
	}
	return goal + ", missed"
}

func round(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
