package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// stopTime is how long a process may take to stop before it is killed.
const stopTime = 20 * time.Second

// Lab is a scratch folder and the background processes that work in it.
type Lab struct {
	Root, Binary string
	running      []*exec.Cmd
}

// Build builds relic-sync from the current folder into dir, and returns its path.
func Build(dir string) string {
	Output(exec.Command("go", "build", "-o", dir, "./cmd/relic-sync"))
	return Must(exec.LookPath(filepath.Join(dir, "relic-sync")))
}

// Output runs a command that must succeed, and returns its standard output.
func Output(command *exec.Cmd) []byte {
	output, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%s: %w\n%s%s", command, err, output, exit.Stderr)
	}
	return Must(output, err)
}

// Path returns where name is in the scratch folder.
func (l *Lab) Path(name string) string { return filepath.Join(l.Root, name) }

// Start runs a command until StopAll.
func (l *Lab) Start(command *exec.Cmd) *exec.Cmd {
	Check(command.Start())
	l.running = append(l.running, command)
	return command
}

// StopAll returns once all that was started has ended.
func (l *Lab) StopAll() {
	for _, command := range l.running {
		// Windows has no interrupt.
		if command.Process.Signal(os.Interrupt) != nil {
			_ = command.Process.Kill()
		}
		kill := time.AfterFunc(stopTime, func() { _ = command.Process.Kill() })
		_ = command.Wait()
		kill.Stop()
	}
	l.running = nil
}

// Write makes a file and its folders.
func Write(name, text string) {
	Check(os.MkdirAll(filepath.Dir(name), 0o755))
	Check(os.WriteFile(name, []byte(text), 0o644))
}

// Append does what a shell's >> does to a file that exists.
func Append(name, text string) {
	file := Must(os.OpenFile(name, os.O_APPEND|os.O_WRONLY, 0))
	Must(file.WriteString(text))
	Check(file.Close())
}
