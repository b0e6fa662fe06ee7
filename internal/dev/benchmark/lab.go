package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

// lab is where one part runs.
type lab struct{ *rig.Lab }

func (l *lab) hub(name string) string {
	git(l.Root, "init", "-q", "--bare", "-b", "main", name)
	return l.Path(name)
}

func run(dir, program string, args ...string) {
	command := exec.Command(program, args...)
	command.Dir = dir
	if program == "git" {
		command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	}
	rig.Output(command)
}

func git(dir string, args ...string) {
	run(dir, "git", append([]string{"-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"}, args...)...)
}

// timed returns milliseconds. It first lets the disk catch up, so that no step pays for the one before.
func timed(action func()) float64 {
	run("", "sync")
	start := time.Now()
	action()
	return since(start)
}

func since(start time.Time) float64 { return float64(time.Since(start).Microseconds()) / 1000 }

// samples is how many measurements each median is taken from.
const samples = 15

func median(measure func(n int) float64) float64 {
	values := make([]float64, samples)
	for n := range values {
		values[n] = measure(n)
	}
	slices.Sort(values)
	return values[samples/2]
}

func entry(text string) string { return "- " + text + " [Bench] | Importance: low\n" }

const (
	memory  = "MEMORY.md"
	session = "SESSIONS/today.md"
)

// writeBrain makes a brain of 11 files and this many conversation logs, 400 to a month.
func writeBrain(root string, logs int) {
	write := func(name, text string) { rig.Write(filepath.Join(root, name), text) }
	write("SOUL.md", "# Soul\n\n## Name\n\nBench\n")
	write("USER.md", "# User\n\n## Preferred Name\n\nIda\n")
	write(memory, "# Memory\n\n## Events\n\n"+entry("The first"))
	write(session, "# Today\n")
	for n := range 7 {
		write(fmt.Sprintf("SKILLS/skill-%d/README.md", n), fmt.Sprintf("# Skill %d\n", n))
	}
	talk := rig.NewTalker(1, 1)
	for n := range logs {
		var log strings.Builder
		for range 30 {
			log.WriteString("**Ida**: " + talk.Words(35) + "\n")
		}
		write(fmt.Sprintf("SESSIONS/%d-%02d/%d.md", 2000+n/4800, n/400%12+1, n), log.String())
	}
}

// arrival appends an entry in one folder, and returns the milliseconds until the other has it.
func arrival(from, to string, n int) float64 {
	time.Sleep(300 * time.Millisecond)
	return arrivalOf(entry(fmt.Sprint("save ", n, " at ", time.Now().UnixNano())), memory, from, to)
}

func arrivalOf(line, file, from, to string) float64 {
	start := time.Now()
	rig.Append(filepath.Join(from, file), line)
	rig.Await("a line to arrive", func() bool {
		data, _ := os.ReadFile(filepath.Join(to, file))
		return bytes.HasSuffix(data, []byte(line))
	})
	return since(start)
}

func sizeInMiB(root string) float64 {
	var size int64
	rig.Check(filepath.WalkDir(root, func(_ string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			size += rig.Must(file.Info()).Size()
		}
		return err
	}))
	return float64(size) / (1 << 20)
}

// procField returns the number after a label in a file of /proc/PID, or 0 once the process is gone.
func procField(command *exec.Cmd, file, label string) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", command.Process.Pid, file))
	_, rest, _ := strings.Cut(string(text), label)
	if fields := strings.Fields(rest); len(fields) > 0 {
		return rig.Must(strconv.ParseFloat(fields[0], 64))
	}
	return 0
}

// cpuSeconds adds the user and system time of /proc/PID/stat, which counts in hundredths.
func cpuSeconds(command *exec.Cmd) float64 {
	_, rest, _ := strings.Cut(string(rig.Must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", command.Process.Pid)))), ") ")
	fields := strings.Fields(rest)
	return float64(rig.Must(strconv.Atoi(fields[11]))+rig.Must(strconv.Atoi(fields[12]))) / 100
}
