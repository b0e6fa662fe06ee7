package autostart

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
)

const (
	restartDelay = 2 * time.Second
	// stopTimeout is how long the service gets to finish before it is killed.
	stopTimeout = 20 * time.Second

	// supervisedVariable tells the service to stop when its stdin closes: Windows has no SIGTERM, and the pipe
	// closes even when the supervisor is killed.
	supervisedVariable = "RELIC_SYNC_SUPERVISED"
	// taskVariable names the task. It also promises that the supervisor writes to that pipe before it closes it on purpose.
	taskVariable = "RELIC_SYNC_TASK"
	stopFile     = "supervisor.stop"
	lookEvery    = time.Second
)

func supervisorLock(paths Paths) *flock.Flock {
	return flock.New(filepath.Join(paths.State, "supervisor.lock"))
}

// Supervise is what a logon task runs: it keeps the installed service running until ctx ends or Stop is called.
// It returns at once if there is a supervisor already.
func Supervise(ctx context.Context, paths Paths) error {
	in, recorded := readRecord(paths)
	if !recorded {
		return ErrNotInstalled
	}
	lock := supervisorLock(paths)
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer lock.Close()
	request := filepath.Join(paths.State, stopFile)
	if err := removeFile(request); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		for pause.For(ctx, lookEvery) == nil {
			if _, err := os.Stat(request); err == nil {
				return
			}
		}
	}()
	for ctx.Err() == nil {
		runChild(ctx, in)
		_ = pause.For(ctx, restartDelay)
	}
	return nil
}

// runChild runs the service once. However that ends, the answer is to run it again; it logs its own errors.
func runChild(ctx context.Context, in Installation) {
	child := exec.CommandContext(ctx, in.Binary, in.arguments()...)
	child.Env = append(os.Environ(), supervisedVariable+"=1", taskVariable+"="+in.Name)
	for name, value := range in.Environment {
		child.Env = append(child.Env, name+"="+value)
	}
	if stdin, err := child.StdinPipe(); err == nil {
		child.Cancel = func() error {
			_, _ = fmt.Fprintln(stdin, "stop")
			return stdin.Close()
		}
		child.WaitDelay = stopTimeout
		_ = child.Run()
	}
}

// stopSupervisor returns once no supervisor is left, and with it no service.
func stopSupervisor(paths Paths) error {
	lock, request := supervisorLock(paths), filepath.Join(paths.State, stopFile)
	defer lock.Close()
	for deadline := time.Now().Add(2 * stopTimeout); time.Now().Before(deadline); time.Sleep(lookEvery / 10) {
		if locked, err := lock.TryLock(); locked || err != nil {
			return errors.Join(err, removeFile(request))
		}
		if err := os.WriteFile(request, nil, 0o600); err != nil {
			return err
		}
	}
	return errors.New("it does not answer; end relic-sync.exe in the Task Manager")
}
