package autostart

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kardianos/service"
)

// verbatim is a template that prints the arguments as they are. We render the whole definition and pass it as the
// only argument, because the library's own templates neither start at login nor escape paths.
const verbatim = "{{range Arguments}}{{.}}{{end}}"

// native is a systemd unit, LaunchAgent or Windows service, managed through kardianos/service.
type native struct{ Installation }

func (n native) config() *service.Config {
	config := &service.Config{Name: n.Name, Executable: n.Binary}
	switch n.Kind {
	case SystemdUnit:
		config.Arguments = []string{systemdUnit(n.Installation)}
		config.Option = service.KeyValue{"UserService": true, "SystemdScript": verbatim}
	case LaunchAgent:
		config.Arguments = []string{launchdPlist(n.Installation)}
		config.Option = service.KeyValue{"UserService": true, "LaunchdConfig": verbatim}
	default:
		config.Arguments, config.EnvVars, config.Description = n.arguments(), n.Environment, n.description()
		config.Option = service.KeyValue{"OnFailure": "restart", "OnFailureDelayDuration": restartDelay.String()}
	}
	return config
}

func (n native) control(action func(service.Service) error) error {
	controller, err := service.New(nil, n.config())
	if err == nil {
		err = action(controller)
	}
	switch {
	case err == nil:
		return nil
	case n.Kind == SystemdUnit: // The library drops what systemctl said.
		return fmt.Errorf("%w; see: systemctl --user status %s", err, n.Name)
	case n.Kind == WindowsService && errors.Is(err, os.ErrPermission):
		return fmt.Errorf("%w; run this in a terminal opened as administrator", err)
	default:
		return err
	}
}

func (n native) check() error {
	if n.Kind == LaunchAgent {
		return checkXML(n.Installation)
	}
	return n.checkSystemd()
}

func hasSystemd() bool { return service.Platform() == "linux-systemd" }

// checkSystemd fails if the unit's systemd cannot be asked, which the library takes for "not running".
func (n native) checkSystemd() error {
	if n.Kind != SystemdUnit {
		return nil
	}
	if !hasSystemd() {
		return errors.New("this machine does not run systemd, so nothing here can start a user's service at login; " +
			"have your own start-up script, or a terminal, run: relic-sync run")
	}
	if err := runTool("systemctl", "--user", "show", "--property=Version"); err != nil {
		return fmt.Errorf("your user's systemd does not answer (%w); log in as this user, not through su or sudo. "+
			"This needs no systemd: relic-sync run", err)
	}
	return nil
}

func (n native) install() error { return n.control(service.Service.Install) }

func (n native) uninstall() error {
	if n.Kind != SystemdUnit || hasSystemd() {
		if err := n.stop(); err != nil {
			return err
		}
		if n.exists() {
			return n.control(service.Service.Uninstall)
		}
	}
	if n.Kind != SystemdUnit {
		return nil
	}
	// What is left of a unit that was deleted by hand, or whose systemd is gone.
	link := filepath.Join(filepath.Dir(n.Definition), "default.target.wants", filepath.Base(n.Definition))
	return errors.Join(removeFile(link), removeFile(n.Definition))
}

func (n native) exists() bool {
	if n.Kind == WindowsService {
		_, err := n.status()
		return !errors.Is(err, service.ErrNotInstalled)
	}
	_, err := os.Lstat(n.Definition)
	return err == nil
}

func (n native) status() (status service.Status, err error) {
	err = n.control(func(s service.Service) (err error) {
		status, err = s.Status()
		return err
	})
	return status, err
}

func (n native) running() bool {
	status, _ := n.status()
	return status == service.StatusRunning
}

func (n native) start() error {
	if err := n.checkSystemd(); err != nil {
		return err
	}
	// systemd calls a unit that is waiting to restart "running", and takes a second start well.
	if n.Kind != SystemdUnit && n.running() {
		return nil
	}
	if n.Kind == LaunchAgent {
		_ = n.stop() // launchd refuses to load an agent that is loaded but down.
	}
	return n.control(service.Service.Start)
}

func (n native) stop() error {
	if err := n.checkSystemd(); err != nil {
		return err
	}
	// The OS may call it an error to stop what is stopped.
	if err := n.control(service.Service.Stop); err != nil && n.running() {
		return err
	}
	return nil
}

// runTool runs a program of the OS, and makes what it says part of the error.
func runTool(name string, arguments ...string) error {
	output, err := exec.Command(name, arguments...).CombinedOutput()
	if said := strings.Join(strings.Fields(string(output)), " "); err != nil && said != "" {
		return fmt.Errorf("%s: %s", name, said)
	}
	return err
}
