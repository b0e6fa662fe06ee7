package autostart

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/kardianos/service"
)

// Run calls serve, and ends its context when Windows' service manager or a logon task's supervisor says to stop.
// systemd and launchd send SIGTERM, which is the caller's to handle.
func Run(ctx context.Context, serve func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if runtime.GOOS == "windows" && !service.Interactive() {
		return runManaged(ctx, stop, serve)
	}
	if os.Getenv(supervisedVariable) != "" {
		return runSupervised(ctx, serve)
	}
	return serve(ctx)
}

var errSupervisorDied = errors.New("the supervisor has died")

// runTask is a variable because tests have no Task Scheduler.
var runTask = func(name string) error { return logonTask{Installation: Installation{Name: name}}.start() }

// runSupervised starts the task again if its supervisor dies. The scheduler would not: conhost hides the exit code.
func runSupervised(ctx context.Context, serve func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		if said, _ := io.Copy(io.Discard, os.Stdin); said == 0 {
			stop(errSupervisorDied)
		}
		stop(nil)
	}()
	err := serve(ctx)
	if task := os.Getenv(taskVariable); task != "" && errors.Is(context.Cause(ctx), errSupervisorDied) {
		return errors.Join(err, runTask(task))
	}
	return err
}

// runManaged answers the service manager while serve runs. If serve ends by itself the manager is told nothing,
// so it takes the exit for a crash and restarts us.
func runManaged(ctx context.Context, stop context.CancelFunc, serve func(context.Context) error) error {
	program := managed{stop: stop, served: make(chan struct{})}
	// A process that hosts one service need not know its name.
	controller, err := service.New(program, &service.Config{Name: "relic-sync"})
	if err != nil {
		return err
	}
	reported := make(chan error, 1)
	go func() { reported <- controller.Run() }()
	err = serve(ctx)
	close(program.served)
	if ctx.Err() != nil {
		select {
		case <-reported:
		case <-time.After(stopTimeout):
		}
	}
	return err
}

type managed struct {
	stop   context.CancelFunc
	served chan struct{}
}

func (managed) Start(service.Service) error { return nil }

func (m managed) Stop(service.Service) error {
	m.stop()
	<-m.served
	return nil
}
