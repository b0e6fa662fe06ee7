package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

const peakLimit = 150

// pair sets up two laptops on a path remote, and returns what the import and the join cost.
func (l *lab) pair(a laptop, name string) (b laptop, imported, joined cost) {
	b, hub := l.laptop(name+"-2"), l.hub(name+".git")
	imported = a.do("init")
	a.do("remote", "add", "origin", hub)
	return b, imported, b.do("init", "--remote", hub)
}

func besideGit(l *lab) {
	plain, other, hub := l.Path("plain"), l.Path("other"), l.hub("plain.git")
	writeBrain(plain, *fileCount)
	git(plain, "init", "-q", "-b", "main")
	gitImport := timed(func() { git(plain, "add", "-A"); git(plain, "commit", "-qm", "import") })
	git(plain, "push", "-q", hub, "main")
	gitClone := timed(func() { git(l.Root, "clone", "-q", "file://"+hub, other) })
	commit := func(n int) float64 {
		rig.Append(filepath.Join(plain, memory), entry(fmt.Sprint(n)))
		return timed(func() { git(plain, "add", memory); git(plain, "commit", "-qm", "save") })
	}
	gitCommit := median(commit)
	gitArrival := median(func(n int) float64 {
		return commit(n) + timed(func() { git(plain, "push", "-q", hub, "main"); git(other, "pull", "-q") })
	})

	a := l.laptop("a").filled(*fileCount)
	b, imported, joined := l.pair(a, "a")
	compare("First import", "ms", imported.time, gitImport, "`git add -A && git commit`", 0.75)
	compare("A second laptop joins", "ms", joined.time, gitClone, "`git clone`", 1.5)
	service := a.Serve()
	b.Serve()
	appended := a.saveToCommit()
	compare("Save to durable commit", "ms", appended, gitCommit, "`git add FILE && git commit`", 1)
	compare("A finished edit to its commit", "ms", a.editToCommit(), appended, "an append", 2)
	arrived := a.saveTo(b)
	compare("Save to the other laptop", "ms", arrived, gitArrival, "git commit, push and pull", 1)

	const idle = time.Minute
	time.Sleep(5 * time.Second)
	cpu, written := cpuSeconds(service), procField(service, "io", "\nwrite_bytes:")
	time.Sleep(idle)
	bound("Idle, share of a core", "%", (cpuSeconds(service)-cpu)/idle.Seconds()*100, 0.5)
	bound("Idle, memory", "MiB", procField(service, "status", "VmRSS:")/1024, 24)
	bound("Idle, written to disk", "bytes", procField(service, "io", "\nwrite_bytes:")-written, 0)
	l.StopAll()

	c := l.laptop("c").filled(0)
	d, _, _ := l.pair(c, "c")
	c.Serve()
	d.Serve()
	compare("Save to the other laptop", "ms", arrived, c.saveTo(d), "an 11-file brain", 1.5)
}

// routine is what the everyday operations cost on one pair of laptops, in milliseconds.
type routine struct{ start, status, merge, commit, arrival float64 }

func measureRoutine(a, b laptop) (r routine) {
	r.status = median(func(int) float64 { return a.do("status").time })
	r.merge = median(func(n int) float64 {
		rig.Append(filepath.Join(a.Brain, memory), entry(fmt.Sprint("a ", n)))
		rig.Append(filepath.Join(b.Brain, memory), entry(fmt.Sprint("b ", n)))
		b.do("sync")
		return a.do("sync").time
	})
	r.start = median(func(int) float64 {
		defer a.StopAll()
		return timed(func() { a.Serve() })
	})
	defer a.StopAll()
	a.Serve()
	b.Serve()
	r.commit, r.arrival = a.saveToCommit(), a.saveTo(b)
	return r
}

func longHistory(l *lab) {
	old := l.laptop("old").filled(*fileCount)
	old.do("init")
	old.age(*commitCount, 100)
	after := fmt.Sprintf(" after %d commits", *commitCount)
	repository, collected := old.Store().Repository(), l.Path("collected.git")
	rig.Check(os.CopyFS(collected, os.DirFS(repository)))
	git(collected, "gc", "-q")
	compare("Repository size"+after, "MiB", sizeInMiB(repository), sizeInMiB(collected), "after `git gc`", 1.5)

	// The fresh history has the same files, so that only the number of commits differs.
	fresh := l.laptop("fresh")
	rig.Check(os.CopyFS(fresh.Brain, os.DirFS(old.Brain)))
	rig.Check(os.RemoveAll(filepath.Join(fresh.Brain, ".relic-sync")))
	freshPeer, _, freshJoin := l.pair(fresh, "fresh")
	oldPeer, _, oldJoin := l.pair(old, "old")
	young, aged := measureRoutine(fresh, freshPeer), measureRoutine(old, oldPeer)
	const against = "a fresh history"
	compare("Save to durable commit"+after, "ms", aged.commit, young.commit, against, 1.5)
	compare("Save to the other laptop"+after, "ms", aged.arrival, young.arrival, against, 1.5)
	compare("Start-up"+after, "ms", aged.start, young.start, against, 1.5)
	compare("`status`"+after, "ms", aged.status, young.status, against, 1.5)
	compare("`sync` with a two-sided merge"+after, "ms", aged.merge, young.merge, against, 1.5)
	compare("A second laptop joins"+after, "ms", oldJoin.time, freshJoin.time, against, 0)
	gitClone := timed(func() { git(l.Root, "clone", "-q", "file://"+l.Path("old.git"), "cloned") })
	compare("A second laptop joins"+after, "ms", oldJoin.time, gitClone, "`git clone`", 1.5)
	bound("Peak memory, joining"+after, "MiB", oldJoin.memory, peakLimit)
}

func tenTimesTheFiles(l *lab) {
	var imports, scans, saves [2]float64
	for i, files := range []int{*fileCount, 10 * *fileCount} {
		name, at := fmt.Sprint("brain-", i), fmt.Sprintf(" at %d files", files)
		a := l.laptop(name).filled(files)
		b, imported, joined := l.pair(a, name)
		bound("Peak memory, import"+at, "MiB", imported.memory, peakLimit)
		bound("Peak memory, joining"+at, "MiB", joined.memory, peakLimit)
		a.age(1000, 0)
		bound("Peak memory, a `sync` that packs 1000 commits"+at, "MiB", a.do("sync").memory, peakLimit)
		b.do("sync")
		imports[i], scans[i] = imported.time, median(func(int) float64 { return a.do("sync").time })
		a.Serve()
		b.Serve()
		saves[i] = a.saveTo(b)
		l.StopAll()
	}
	at, against := fmt.Sprintf(" at %d files", 10**fileCount), fmt.Sprintf("%d files", *fileCount)
	compare("Save to the other laptop"+at, "ms", saves[1], saves[0], against, 2)
	compare("First import"+at, "ms", imports[1], imports[0], against, 12)
	compare("A `sync` that only scans"+at, "ms", scans[1], scans[0], against, 12)
}
