package rig

import (
	"context"
	"os"
	"os/exec"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Laptop is a brain and a home of its own, driven through the lab's binary.
type Laptop struct {
	*Lab
	Name, Brain, Home string
}

// Laptop names a laptop's folders, and makes none.
func (l *Lab) Laptop(name string) Laptop {
	return Laptop{l, name, l.Path(name), l.Path(name + "-state")}
}

// Command prepares a call of relic-sync on this laptop.
func (p Laptop) Command(args ...string) *exec.Cmd {
	command := exec.Command(p.Binary, append([]string{"--brain", p.Brain}, args...)...)
	command.Env = append(os.Environ(), "RELIC_SYNC_HOME="+p.Home)
	return command
}

// Store returns the state folder of a brain that is set up.
func (p Laptop) Store() state.Store {
	return Must(state.Home{System: disk.OS, Path: p.Home}.Find(p.Brain))
}

// Serve starts the service, and returns once it has looked at the whole folder.
func (p Laptop) Serve() *exec.Cmd {
	store, service := p.Store(), p.Start(p.Command("run"))
	Await("the service", func() bool {
		live, _ := control.Ask(store)
		return live.Watching
	})
	Check(control.Do(context.Background(), store, control.Request{Op: control.Capture}, control.Observer{}))
	return service
}
