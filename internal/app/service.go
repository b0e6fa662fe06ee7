package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/platform/logfile"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/relic-sync/relic-sync/service"
)

const (
	// startPatience is how long a service that was just started is waited for.
	startPatience = 15 * time.Second
	// brainPatience is how long one that answers is given for its next brain.
	brainPatience = 2 * time.Second
)

// Serve guards, commits and syncs the brain in folder until ctx ends or the OS says to stop. It adopts the folder if need be.
func Serve(ctx context.Context, folder string, log io.Writer) error {
	return history.Advise(autostart.Run(ctx, func(ctx context.Context) error {
		return service.Run(ctx, service.Options{Brain: folder, Output: log})
	}))
}

// ServeAll is Serve for every brain that is set up on this laptop, now or later. It takes up new memory, as setup was told to.
func (l Laptop) ServeAll(ctx context.Context, log io.Writer) error {
	return autostart.Run(ctx, func(ctx context.Context) error {
		ctx, stop := context.WithCancel(ctx)
		var looking sync.WaitGroup
		defer looking.Wait()
		defer stop()
		looking.Go(func() { l.takeUpAlways(ctx, log) })
		return service.RunAll(ctx, service.Options{Home: l.home.Path, Output: log})
	})
}

// Served reports whether a service answers for the brain, however it was started.
func (b Brain) Served() bool { return control.Answers(b.store) }

// Served reports whether the service for all brains answers, however it was started.
func (l Laptop) Served() bool { return control.Answers(l.home.Service()) }

// Service is what `service status --json` prints, so its fields are a promise.
type Service struct {
	Installed bool           `json:"installed"`
	Running   bool           `json:"running"`
	Kind      autostart.Kind `json:"kind,omitempty"`
	Name      string         `json:"name,omitempty"`
	Binary    string         `json:"binary,omitempty"`
	Version   string         `json:"version,omitempty"`
	Log       string         `json:"log"`
	Problem   string         `json:"problem,omitempty"`
	// Brain is the brain that this is about. If none was chosen, Brains has the same for each.
	Brain  string    `json:"brain,omitempty"`
	Brains []Service `json:"brains,omitempty"`
	// Starting is set while it answers, but does not watch the folder yet.
	Starting bool `json:"-"`
}

func serviceOf(store state.Store, in autostart.Installation, installed bool) Service {
	live, answered := control.Ask(store)
	found := Service{
		Installed: installed, Running: live.Watching, Kind: in.Kind, Name: in.Name, Binary: in.Binary, Version: live.Version,
		Log: store.LogPath(), Brain: store.Brain, Starting: answered && !live.Watching,
	}
	if installed {
		found.Problem = in.Problem(store.Brain)
	}
	return found
}

// Service says whether a service is installed and running for the brain.
func (b Brain) Service() Service {
	in, installed := b.store.Installation()
	found := serviceOf(b.store, in, installed)
	if !found.Running && !found.Starting && b.store.Exemption() == state.NotExempt && control.Answers(b.store.Home().Service()) {
		found.Problem = cmp.Or(found.Problem, notServed(b.store))
	}
	return found
}

func notServed(store state.Store) string {
	if store.Brain == "" {
		return "the service runs, but cannot read " + store.ConfigPath() + "; to see why: relic-sync status --all"
	}
	return "the service runs, but not for this brain; to see why: relic-sync --brain " + plain.Quote(store.Brain) + " service logs"
}

// Services are the services that a command is about: the laptop's, and those that an earlier release installed for
// single brains. If a brain is chosen, the latter are only its own.
type Services struct {
	laptop Laptop
	// Brains are those that the command is about: the chosen one, or else all.
	Brains []Brain
	chosen bool
}

// Services chooses a brain as Brain does, but needs none.
func (l Laptop) Services() (Services, error) {
	if !l.Several() {
		b, err := l.Brain()
		if err == nil || l.options.Brain != "" {
			return Services{l, []Brain{b}, true}, err
		}
	}
	return l.AllServices()
}

// AllServices is Services with no brain chosen.
func (l Laptop) AllServices() (Services, error) {
	brains, err := l.everyBrain()
	return Services{l, brains, false}, err
}

// Status is the chosen brain's Service, or else the laptop's. Services for single brains count if every brain has one.
func (s Services) Status() Service {
	if s.chosen {
		return s.Brains[0].Service()
	}
	own := s.laptop.home.Service()
	in, installed := autostart.Inspect(own.Paths())
	found := serviceOf(own, in, installed)
	for _, b := range s.Brains {
		found.Brains = append(found.Brains, b.Service())
	}
	if len(found.Brains) > 0 {
		found.Installed = installed || !slices.ContainsFunc(found.Brains, func(one Service) bool { return !one.Installed })
		found.Running = found.Running || !slices.ContainsFunc(found.Brains, func(one Service) bool { return !one.Running })
	}
	return found
}

// Log reads the service's own messages, and what was committed, received and rejected: in the chosen brain, or else in all.
func (s Services) Log() *logfile.Merged {
	return logfile.Merge(func() map[string]string {
		labels := map[string]string{s.laptop.home.Service().LogPath(): ""}
		if s.chosen {
			labels[s.Brains[0].store.LogPath()] = ""
			return labels
		}
		brains, _ := s.laptop.everyBrain() // It has been listed once.
		for _, b := range brains {
			labels[b.store.LogPath()] = plain.Line(b.store.Label())
		}
		return labels
	})
}

// each acts on every one of the services. If there is none, its error is autostart.ErrNotInstalled.
func (s Services) each(act func(autostart.Paths) error) error {
	all := []autostart.Paths{s.laptop.home.Service().Paths()}
	for _, b := range s.Brains {
		all = append(all, b.store.Paths())
	}
	var outcomes []error
	for _, paths := range all {
		if err := act(paths); !errors.Is(err, autostart.ErrNotInstalled) {
			outcomes = append(outcomes, err)
		}
	}
	if len(outcomes) == 0 {
		return autostart.ErrNotInstalled
	}
	return errors.Join(outcomes...)
}

// Shared counts the brains that the laptop's service is installed for.
func (s Services) Shared() int {
	if _, installed := autostart.Inspect(s.laptop.home.Service().Paths()); !installed {
		return 0
	}
	brains, _ := s.laptop.everyBrain() // It has been listed once.
	return len(brains)
}

// Spares counts the other brains for which the laptop's service goes on, if it is stopped or removed for the chosen one.
func (s Services) Spares() (others int) {
	if !s.chosen || s.Shared() == 0 {
		return 0
	}
	brains, _ := s.laptop.everyBrain() // It has been listed once.
	for _, b := range brains {
		if b.store.ID != s.Brains[0].store.ID && b.store.Exemption() != state.Uninstalled {
			others++
		}
	}
	return others
}

// Start starts the installed services.
func (s Services) Start() error {
	for _, b := range s.Brains {
		if _, installed := b.store.Installation(); s.chosen && !installed {
			return autostart.ErrNotInstalled
		}
		if err := b.store.EndStop(); err != nil {
			return err
		}
	}
	return s.each(autostart.Start)
}

// Stop stops the installed services until they are started, or until the next login.
func (s Services) Stop(ctx context.Context) error { return s.end(ctx, autostart.Stop, state.Stopped) }

// Uninstall stops and removes the services.
func (s Services) Uninstall(ctx context.Context) error {
	if err := s.end(ctx, autostart.Uninstall, state.Uninstalled); err != nil || s.Shared() > 0 {
		return err
	}
	// With no service left, there is nothing to be exempt from.
	all, err := s.laptop.AllServices()
	return cmp.Or(err, all.Include())
}

// end acts on the services, but only exempts the chosen brain from one that others need.
func (s Services) end(ctx context.Context, act func(autostart.Paths) error, exemption state.Exemption) error {
	if s.Spares() == 0 {
		return s.each(act)
	}
	store := s.Brains[0].store
	if _, installed := store.Installation(); !installed {
		return autostart.ErrNotInstalled
	}
	if err := store.Exempt(exemption); err != nil {
		return err
	}
	if err := act(store.Paths()); err != nil && !errors.Is(err, autostart.ErrNotInstalled) {
		return err
	}
	return control.Interrupt(ctx, store)
}

// Include ends any exemption of the brains.
func (s Services) Include() (err error) {
	for _, b := range s.Brains {
		err = errors.Join(err, b.store.Exempt(state.NotExempt))
	}
	return err
}

// Served reports whether a service answers for any of the brains.
func (s Services) Served() bool { return slices.ContainsFunc(s.Brains, Brain.Served) }

// Await waits a while for a service that was just started to watch the brains, and returns those that it does not.
// It believes only the service's own answer, since the OS calls one that crashes in a loop "running".
func (s Services) Await(ctx context.Context) (unwatched []Brain, err error) {
	// The service does not watch what is not set up, or cannot be read.
	var never []Brain
	for _, b := range s.Brains {
		if config, err := b.store.Config(); err == nil && config.Adopted && b.store.Exemption() == state.NotExempt {
			unwatched = append(unwatched, b)
		} else {
			never = append(never, b)
		}
	}
	var progressed time.Time
	err = awaitAnswer(ctx, func() bool {
		unwatched = slices.DeleteFunc(unwatched, func(b Brain) bool {
			live, answered := control.Ask(b.store)
			if answered {
				progressed = time.Now()
			}
			return live.Watching
		})
		if progressed.IsZero() && s.laptop.Served() {
			progressed = time.Now()
		}
		return !progressed.IsZero() && (len(unwatched) == 0 || time.Since(progressed) > brainPatience)
	})
	if !progressed.IsZero() {
		err = ctx.Err()
	}
	return append(unwatched, never...), err
}

func awaitAnswer(ctx context.Context, answered func() bool) error {
	for deadline := time.Now().Add(startPatience); !answered(); {
		if time.Now().After(deadline) {
			return brain.NewProblem(brain.ServiceFault, "", "the service was started but does not answer",
				"to see why: relic-sync service logs, or relic-sync run --all")
		}
		if err := pause.For(ctx, control.LockPoll); err != nil {
			return err
		}
	}
	return nil
}
