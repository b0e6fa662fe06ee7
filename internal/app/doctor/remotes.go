package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/app/deadline"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

var probeTimeout = 15 * time.Second

var errSilent = errors.New("it did not answer in time: check the network and any VPN or proxy, or the disk that it is on")

// probe is how a remote answered.
type probe struct {
	public bool
	// unchecked is why it is not known whether it is public.
	unchecked, err error
}

// Probes lets the brains of one remote share one try of it. Its zero value is ready.
type Probes struct{ byAttempt sync.Map }

// attempt is all that a probe's answer depends on.
type attempt struct {
	config      gitstore.RemoteConfig
	environment string
}

func (e *exam) checkRemotes(ctx context.Context, progress brain.Progress) {
	if len(e.config.Remotes) == 0 {
		e.add(Remotes, Advice, "none, so the brain is on this laptop only", "add one with: relic-sync remote add NAME ADDRESS")
		return
	}
	progress.Report("Trying the remotes", 0, 0)
	notes := e.live.Notes
	if !e.running {
		notes = e.store.Notes()
	}
	restore := func() {}
	if e.installed {
		restore = useEnvironment(serviceEnvironment(runtime.GOOS, os.Environ(), e.installation.Environment))
	}
	asService := e.probeAll(ctx)
	restore()
	inTerminal := asService
	if e.installed && slices.ContainsFunc(asService, func(p probe) bool { return p.err != nil && !errors.Is(p.err, errSilent) }) {
		inTerminal = e.probeAll(ctx)
	}
	for i, remote := range e.config.Remotes {
		e.judgeRemote(remote, asService[i].err, inTerminal[i].err, notes.Remotes[remote.Name])
		if public := asService[i].public || inTerminal[i].public; public && remote.Encrypted() {
			e.add(Remotes, Advice, remote.Name+" is public: it is encrypted, but anyone can see when the brain changes and by how much",
				"make the repository private")
		} else if public {
			e.add(Remotes, Exposure, fmt.Sprintf("%s is PUBLIC: anyone can read the whole brain at %s without credentials", remote.Name, remote.URL),
				"make the repository private now, and treat what it holds as published")
		} else if p := inTerminal[i]; p.err == nil && p.unchecked != nil {
			e.add(Remotes, Advice, "it was not checked whether "+remote.Name+" is public, because "+p.unchecked.Error(),
				"see for yourself that the repository is private")
		}
	}
}

func (e *exam) judgeRemote(remote state.Remote, asService, inTerminal error, last state.RemoteNotes) {
	name := fmt.Sprintf("%s (%s)", remote.Name, remote.URL)
	// The OS may give a service more than we know of, so the word of one that is running counts for more.
	serviceSyncs := e.running && last.Error == "" && !last.LastSync.IsZero()
	switch {
	case asService != nil && inTerminal != nil:
		e.add(Remotes, Fault, name+": "+asService.Error(), "")
	case asService != nil && !serviceSyncs:
		e.add(Remotes, Fault, name+" works in this terminal, but not for the service: "+asService.Error(), e.environmentFix())
	case last.Error != "" && e.running:
		e.add(Remotes, Fault, name+" answers, but the service cannot sync with it: "+last.Error, retryFix)
	case last.Kind == brain.RemoteRefused || last.Kind == brain.NeedsCredentials:
		// A probe only reads the remote's tip, so its answer does not show that a push or a fetch would now work.
		e.add(Remotes, Fault, name+" answers, but the last sync with it failed: "+last.Error, retryFix)
	case last.Error != "":
		e.add(Remotes, Advice, name+" answers, but the last sync with it failed: "+last.Error, "try again with: relic-sync sync")
	default:
		e.add(Remotes, Sound, name+" answers", "")
	}
}

const retryFix = "if that is mended, run relic-sync sync, which tries again at once unless the server has asked for a wait"

func (e *exam) environmentFix() string {
	fix := "run relic-sync service install in this terminal, which passes on its PATH, proxy and certificates; " +
		"keep ssh settings and IdentityAgent in ~/.ssh/config, and give a token with relic-sync remote add --token-file"
	if withheld := e.installation.Withheld; len(withheld) > 0 {
		fix += ". The service is never given " + strings.Join(withheld, " or ")
	}
	return fix
}

func (e *exam) probeAll(ctx context.Context) []probe {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	probes := make([]probe, len(e.config.Remotes))
	var group sync.WaitGroup
	for i, remote := range e.config.Remotes {
		group.Go(func() { probes[i] = e.probe(ctx, remote) })
	}
	group.Wait()
	return probes
}

func (e *exam) probe(ctx context.Context, remote state.Remote) probe {
	token, _, err := e.store.Credentials(remote)
	if err != nil {
		return probe{err: err}
	}
	config := gitstore.RemoteConfig{URL: remote.URL, Token: token, Folder: e.store.CloneFolder(remote)}
	key := attempt{config, strings.Join(slices.Sorted(slices.Values(os.Environ())), "\x00")}
	if known, tried := e.probes.byAttempt.Load(key); tried {
		return known.(probe)
	}
	// The extra second lets ssh be stopped.
	found, err := deadline.Within(context.WithoutCancel(ctx), probeTimeout+time.Second, func() (found probe, err error) {
		err = gitstore.Reach(ctx, e.store.System, config)
		found.public, found.unchecked = gitstore.CheckPublic(ctx, config)
		return found, err
	})
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, deadline.ErrLate) {
		err = errSilent
	}
	found.err = err
	e.probes.byAttempt.Store(key, found)
	return found
}

// loginVariables are those that systemd and launchd give every service of a user.
var loginVariables = []string{"HOME", "USER", "LOGNAME", "SHELL", "LANG", "TMPDIR", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"}

// serviceEnvironment is the terminal's environment less what only a shell sets, plus what was installed.
func serviceEnvironment(goos string, terminal []string, installed map[string]string) map[string]string {
	environment := variables(terminal)
	maps.DeleteFunc(environment, func(name, _ string) bool {
		// On Windows a user's variables are kept by the OS, not by a shell.
		return goos != "windows" && !slices.Contains(loginVariables, name) && (goos != "darwin" || name != "SSH_AUTH_SOCK")
	})
	maps.Copy(environment, installed)
	return environment
}

func variables(entries []string) map[string]string {
	environment := map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		environment[name] = value
	}
	return environment
}

// useEnvironment changes the whole process, because that is where ssh, git and the HTTP client all look.
func useEnvironment(environment map[string]string) (restore func()) {
	previous := variables(os.Environ())
	os.Clearenv()
	for name, value := range environment {
		_ = os.Setenv(name, value) // It refuses only a name that no program could look up.
	}
	return func() { useEnvironment(previous) }
}
