package doctor

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/platform/version"
)

func (e *exam) checkService() {
	const install = "run: relic-sync service install"
	if e.installed {
		if problem := e.installation.Problem(e.store.Brain); problem != "" {
			e.add(Service, Fault, problem, "")
			return
		}
	}
	switch {
	case !e.running && e.installed:
		e.add(Service, Fault, "installed but not running, so nothing guards or syncs the brain",
			"run: relic-sync service start; if it stops again, see: relic-sync service logs")
	case !e.running:
		e.add(Service, Advice, "not running, so the brain is guarded and synced only when you run relic-sync sync", install)
	case e.live.Version != version.String():
		e.add(Service, Advice, fmt.Sprintf("it runs version %s, and this is %s", e.live.Version, version.String()), install)
	case !e.installed:
		e.add(Service, Advice, "running, but it will not start at the next login", install)
	default:
		e.add(Service, Sound, "running, and starts at login", "")
	}
}
